package ledger

import (
	"slices"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/scorecard"
)

// trails follows each finding that is to be followed. Where copies of a line each have a finding that fails the gate,
// and one copy is deleted, the others do not stand in for it: it would be shown twice, and could not be fixed.
func (l Ledger) trails(code Code, gate scorecard.Gate) []Trail {
	type quote struct{ path, code string }
	trails, copies := make([]Trail, len(l.Findings)), map[quote][]int{}
	for i, f := range l.Findings {
		if !f.followed() {
			continue
		}
		trails[i] = code.Follow(f)
		if len(trails[i].Places) > 0 && f.NeedsRecheck(gate) && !f.Removed {
			q := quote{trails[i].Path, evidence.Squeeze(f.SearchQuote())}
			copies[q] = append(copies[q], i)
		}
	}
	for _, group := range copies {
		places, ids := trails[group[0]].Places, map[string]bool{}
		for _, i := range group {
			ids[l.Findings[i].ID] = true
		}
		if len(ids) <= len(places) {
			continue
		}
		free, holders := slices.Clone(places), map[string][]evidence.Match{}
		for _, i := range group {
			f := l.Findings[i]
			if f.Status != scorecard.Open && f.Fix == nil {
				continue // it had no place
			}
			now, kept := code.Kept(f.Path, f.StartLine)
			own := func(m evidence.Match) bool { return kept && m.Path == now.Path && m.StartLine == now.StartLine }
			if n := slices.IndexFunc(places, own); n >= 0 {
				holders[f.ID], free = places[n:n+1], slices.DeleteFunc(free, own)
			}
		}
		for _, i := range group {
			trails[i].Places = holders[l.Findings[i].ID]
			if trails[i].Places == nil {
				trails[i].Places = free
			}
		}
	}
	return trails
}
