package scorecard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Chair merges the scorecards into a report and gives the verdict. gaps holds
// one gap for each failure on the scorecards, and any others. The Chair adds
// the UnverifiedFinding gaps. The caller fills in what was reviewed and at what cost.
func Chair(cards []Scorecard, gaps []Gap, gate Gate) *Report {
	r := &Report{
		Version:    ReportVersion,
		Gate:       gate,
		Scorecards: append([]Scorecard{}, cards...),
		Findings:   merge(cards),
		Gaps:       append([]Gap{}, gaps...),
		Files:      []File{},
	}
	for _, f := range r.Findings {
		if f.Status == Unverified && gate.Stops(f.Severity) && unsettled(f, gaps) {
			cause := fmt.Sprintf("Finding `%s` (%s) quotes code that is not in its file: %s", f.ID, f.Severity, f.AllClaims()[0].Claim)
			if f.Since != "" {
				cause = fmt.Sprintf("The code that finding `%s` (%s) quoted is gone, but it is not shown to be fixed: %s", f.ID, f.Severity, f.AllClaims()[0].Claim)
			}
			for _, persona := range f.Personas {
				r.Gaps = append(r.Gaps, Gap{
					Class: UnverifiedFinding, Persona: persona, Message: UnverifiedFinding.Message(cause), Files: []string{f.Path},
				})
			}
		}
	}
	r.Verdict = r.verdict()
	return r
}

// unsettled reports whether an unverified finding needs a gap of its own. It does not if a second
// opinion dismissed it, or if it is an earlier run's, and its recheck's failure is a gap already.
func unsettled(f Checked, gaps []Gap) bool {
	unchecked := f.Since != "" && f.Opinion == nil && slices.ContainsFunc(gaps, func(g Gap) bool { return !g.Recovered && slices.Contains(g.Files, f.Path) })
	return !f.Dismissed && !unchecked
}

func (r *Report) verdict() Verdict {
	failed := func(card Scorecard) bool {
		return slices.ContainsFunc(card.Failures, func(f Failure) bool { return !f.Recovered })
	}
	switch {
	case slices.ContainsFunc(r.Open(), func(f Checked) bool { return r.Gate.Stops(f.Severity) }):
		return Blocked
	case r.LostCoverage(), slices.ContainsFunc(r.Scorecards, failed):
		return Incomplete
	default:
		return Pass
	}
}

// merge makes one finding of all that share an id and a status. The worst one
// gives it its place, quote and suggestion.
func merge(cards []Scorecard) []Checked {
	var all []Checked
	for _, card := range cards {
		for _, f := range card.Findings {
			f.Personas = []string{card.Persona}
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b Checked) int {
		return cmp.Or(a.Severity.rank()-b.Severity.rank(), strings.Compare(a.Path, b.Path), a.StartLine-b.StartLine)
	})

	type key struct {
		id     string
		status Status
	}
	merged, index := []Checked{}, map[key]int{}
	for _, f := range all {
		i, seen := index[key{f.ID, f.Status}]
		if !seen {
			index[key{f.ID, f.Status}] = len(merged)
			merged = append(merged, f)
			continue
		}
		m := &merged[i]
		m.Personas = slices.Compact(slices.Sorted(slices.Values(append(m.Personas, f.Personas...))))
		m.Since, m.Dismissed = cmp.Or(m.Since, f.Since), m.Dismissed && (f.Dismissed || m.Severity.Above(f.Severity))
		m.Disputable = m.Disputable || f.Disputable
		if len(m.Disputes) == 0 { // one that needs no model has none
			m.Disputes = f.Disputes
		}
		if !strings.Contains(m.Claim, f.Claim) {
			m.Claims = append(slices.Clone(m.AllClaims()), Claim{f.Claim, f.Ask, f.Severity})
		}
		m.Claim = addSentence(m.Claim, f.Claim)
		switch {
		case f.Status == Fixed && f.Category == Credential: // of all that was asked, only its revoking is left to do
			m.Category, m.Ask = f.Category, f.Ask
		case f.Status != Fixed || m.Category != Credential:
			m.Ask = addSentence(m.Ask, f.Ask)
		}
	}
	return merged
}

func addSentence(text, sentence string) string {
	if strings.Contains(text, sentence) {
		return text
	}
	return strings.TrimSpace(text + " " + sentence)
}
