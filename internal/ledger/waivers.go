package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/council-action/council-action/scorecard"
)

// Waiver is a waiver in a comment, or with no Comment one in the policy.
type Waiver struct {
	scorecard.Waiver
	// Comment identifies the comment.
	Comment string
	// AtMost, if it is set, is the worst severity that its author was shown, whatever the ledger had.
	AtMost scorecard.Severity
}

func (w Waiver) key() string { return w.Comment + " " + w.ID }

// Waivers are those that hold in a run.
type Waivers struct {
	byID   map[string][]Waiver
	limits map[string]scorecard.Severity
	// counted holds the last severity of each finding that counts, or that did until a review replaced it.
	counted worst[string]
}

// Waivers limits each waiver in a comment to the severity that the ledger had for its finding when the
// comment was first seen, or to none if it had no record. That is what its author could have read.
func (l Ledger) Waivers(all []Waiver) Waivers {
	w := Waivers{map[string][]Waiver{}, map[string]scorecard.Severity{}, worst[string]{}}
	for key, limit := range l.Limits {
		if limit != scorecard.Blocker { // it must outlast a run in which its comment does not count
			w.limits[key] = limit
		}
	}
	// A waiver is about what counts. A refuted or fixed blocker on the same line does not widen it.
	open, recorded := worst[string]{}, worst[string]{}
	for _, f := range l.Findings {
		for _, id := range []string{f.ID, cmp.Or(f.FormerID, f.ID)} {
			recorded.note(id, f.Severity)
			if f.counts() {
				open.note(id, f.Severity)
			}
		}
	}
	maps.Copy(w.counted, l.Replaced)
	maps.Copy(w.counted, open)
	for _, waiver := range all {
		w.byID[waiver.ID] = append(w.byID[waiver.ID], waiver)
		if waiver.Comment == "" {
			continue
		}
		w.limits[waiver.key()] = cmp.Or(l.Limits[waiver.key()], w.counted[waiver.ID], recorded[waiver.ID], l.Unlisted, scorecard.Blocker)
	}
	return w
}

// counts reports whether a finding is one that a person would waive: it is alive, or a gap.
func (f Finding) counts() bool {
	return f.alive() || f.Status == scorecard.Unverified && f.Judged && !f.Dismissed
}

// replaced returns the severity of each finding that once counted, and that findings no longer show.
func (w Waivers) replaced(findings []Finding) map[string]scorecard.Severity {
	left := maps.Clone(w.counted)
	maps.DeleteFunc(left, func(_ string, s scorecard.Severity) bool { return s == scorecard.Blocker })
	for _, f := range findings {
		if f.counts() || f.Status == scorecard.Fixed {
			delete(left, f.ID)
		}
	}
	return left
}

// naming returns the waivers that name a finding, the one to show first.
func (w Waivers) naming(f scorecard.Checked) []Waiver {
	all := slices.Concat(w.byID[f.FormerID], w.byID[f.ID])
	slices.Reverse(all)
	return all
}

// limit returns the worst severity that a waiver in a comment covers.
func (w Waivers) limit(waiver Waiver) scorecard.Severity {
	recorded := w.limits[waiver.key()]
	if waiver.AtMost != "" && recorded.Above(waiver.AtMost) {
		return waiver.AtMost
	}
	return recorded
}

// Of returns the waiver that covers a finding, or nil.
func (w Waivers) Of(f scorecard.Checked) *scorecard.Waiver {
	for _, waiver := range w.naming(f) {
		if waiver.Comment == "" || !f.Severity.Above(w.limit(waiver)) {
			return &waiver.Waiver
		}
	}
	return nil
}

// Outgrown says which open findings have a waiver that was given for something less.
func (w Waivers) Outgrown(open []scorecard.Checked) (notices []string) {
	for _, f := range open {
		if named := w.naming(f); len(named) > 0 {
			notices = append(notices, fmt.Sprintf("`%s` waived `%s` as %s. It is now %s, which needs a new waiver.",
				named[0].By, f.ID, w.limit(named[0]), f.Severity))
		}
	}
	return notices
}
