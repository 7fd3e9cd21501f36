package backtest

import (
	"fmt"
	"slices"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

func (v view) bugsAnswer() string {
	return fmt.Sprintf("%d of %s may have been caught (%d blocked, %d passed, %d incomplete)",
		v.Bugs.Caught, text.Count(len(v.Changes), "blamed change"), v.Blocked, v.Passed, v.Incomplete)
}

// Search says how much was searched, and how much of what it found was used.
func (v view) Search() string {
	searched := "Searched the messages of " + text.Count(v.Bugs.Searched, "commit")
	switch {
	case v.Bugs.Blamed == 0:
		return searched + "."
	case v.Bugs.Blamed > len(v.Changes):
		return fmt.Sprintf("%s, and took the newest %s of %s.", searched, text.Number(len(v.Changes)), text.Count(v.Bugs.Blamed, "blamed change"))
	default:
		return fmt.Sprintf("%s, and found %s.", searched, text.Count(v.Bugs.Blamed, "blamed change"))
	}
}

// Outcome says what the review of a blamed change amounts to.
func (v view) Outcome(c Change) string {
	onlyReverted := !slices.ContainsFunc(c.Fixes, func(f Fix) bool { return !f.Revert })
	switch {
	case slices.ContainsFunc(c.Fixes, func(f Fix) bool { return f.Caught && !f.Revert }):
		return "May have been caught: a finding lies on or near lines that were mended."
	case c.Caught:
		return "May have been caught: it was blocked, and later reverted."
	case c.Verdict == scorecard.Incomplete:
		return "Unknown: the review is incomplete."
	case slices.ContainsFunc(c.Fixes, func(f Fix) bool { return f.Error != "" }):
		return "Unknown: its findings could not be compared with the later commit."
	case c.Usage.Delegations == 0 && !c.seen && len(c.Findings) == 0:
		return "No sign of a catch: under today's policy it has no file for a model to review."
	case onlyReverted:
		return "No sign of a catch: for a revert, only a block counts."
	case slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Status == scorecard.Open }):
		return "No sign of a catch: its findings lie elsewhere."
	default:
		return "No sign of a catch: it had no open finding."
	}
}

// Hits returns the findings that are behind a hint of a catch.
func (v view) Hits(c Change) []Finding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool { return f.LaterChangedBy == nil })
}

// Relation introduces a later commit.
func (v view) Relation(c Change, f Fix) string {
	verb := "fixed by"
	if f.Revert {
		verb = "reverted by"
	}
	if f.Names != c.Commit {
		return fmt.Sprintf("its commit %s was %s", short(f.Names), verb)
	}
	return verb
}
