package ledger

import (
	"fmt"
	"slices"

	"github.com/council-action/council-action/scorecard"
)

// Waiver is a waiver in a comment, or with no Comment one in the policy.
type Waiver struct {
	scorecard.Waiver
	// Comment identifies the comment.
	Comment string
}

func (w Waiver) key() string { return w.Comment + " " + w.ID }

// Waivers are those that hold in a run.
type Waivers struct {
	byID   map[string][]Waiver
	limits map[string]scorecard.Severity
}

// Waivers limits each waiver in a comment to the severity that the ledger had for its finding when the
// comment was first seen, or to none if it had no record. That is what its author could have read.
func (l Ledger) Waivers(all []Waiver) Waivers {
	w := Waivers{map[string][]Waiver{}, map[string]scorecard.Severity{}}
	for key, limit := range l.Limits {
		if limit != scorecard.Blocker { // it must outlast a run in which its comment does not count
			w.limits[key] = limit
		}
	}
	recorded := worst[string]{}
	for _, f := range l.Findings {
		recorded.note(f.ID, f.Severity)
		recorded.note(f.FormerID, f.Severity)
	}
	for _, waiver := range all {
		if w.byID[waiver.ID] = append(w.byID[waiver.ID], waiver); waiver.Comment == "" {
			continue
		}
		limit, known := l.Limits[waiver.key()]
		if !known {
			if limit, known = recorded[waiver.ID]; !known {
				limit = scorecard.Blocker
			}
		}
		w.limits[waiver.key()] = limit
	}
	return w
}

// naming returns the waivers that name a finding, the one to show first.
func (w Waivers) naming(f scorecard.Checked) []Waiver {
	all := slices.Concat(w.byID[f.FormerID], w.byID[f.ID])
	slices.Reverse(all)
	return all
}

// Of returns the waiver that covers a finding, or nil.
func (w Waivers) Of(f scorecard.Checked) *scorecard.Waiver {
	for _, waiver := range w.naming(f) {
		if waiver.Comment == "" || !f.Severity.Above(w.limits[waiver.key()]) {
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
				named[0].By, f.ID, w.limits[named[0].key()], f.Severity))
		}
	}
	return notices
}
