package ledger

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/scorecard"
)

// Record is what a run has to say to the next.
type Record struct {
	// Read is the ledger's text as the run found it.
	Read string
	// Head is the pull request's commit, and Queued the merge group's, if the run is of one.
	Head, Queued string

	Job      Job
	Credit   Credit
	Findings []Finding
	Waivers  Waivers
	// Partial says that the run cannot speak for the whole pull request, so it only adds the findings that fail the gate.
	Partial bool

	Gate scorecard.Gate
	Key  seal.Key
}

// Update returns the text that is to replace current, the ledger as it is just before it is written.
// late holds the waivers that were commented while the run was under way.
type Update func(current string, late []Waiver) string

// Update begins to write the ledger, which with a thousand findings takes as long as a call to GitHub.
func (r Record) Update() Update {
	ours := Ledger{Head: r.Head, Job: r.Job, Credit: r.Credit, Findings: slices.Clone(r.Findings), Limits: r.Waivers.limits, Replaced: r.Waivers.replaced(r.Findings)}
	for i, f := range ours.Findings {
		if f.Said = cmp.Or(f.Said, r.Head); f.Status != scorecard.Unverified { // or a misquote would read as code that has gone
			f.Since = cmp.Or(f.Since, r.Head)
		}
		if !f.carried {
			f.Queued = r.Queued
		}
		ours.Findings[i] = f
	}
	unchallenged := sync.OnceValue(func() string { return ours.Text(r.Key, r.Gate) })
	if !r.Partial {
		go unchallenged()
	}
	return func(current string, late []Waiver) string {
		if !r.Partial && current == r.Read && len(late) == 0 {
			return unchallenged()
		}
		theirs, _ := Open(current, r.Key)
		limits := theirs.Waivers(late).limits
		maps.Copy(limits, theirs.Limits)
		if r.Partial {
			maps.Insert(limits, maps.All(ours.Limits))
			added := r.lacking(theirs.Findings, ours.Findings)
			if len(added) == 0 && (current == "" || maps.Equal(limits, theirs.Limits)) {
				return current
			}
			theirs.Head, theirs.Limits, theirs.Findings = cmp.Or(theirs.Head, r.Head), limits, append(theirs.Findings, added...)
			return theirs.Text(r.Key, r.Gate)
		}
		// What we read and then dropped or fixed stays so. What another run added meanwhile is kept.
		read, _ := Open(r.Read, r.Key)
		merged := ours
		maps.Copy(limits, ours.Limits)
		merged.Limits, merged.Findings = limits, slices.Concat(ours.Findings, r.lacking(slices.Concat(read.Findings, ours.Findings), theirs.Findings))
		merged.Overflow = theirs.Overflow && current != r.Read
		return merged.Text(r.Key, r.Gate)
	}
}

// lacking returns those of from that fail the gate on a line where none of have does.
func (r Record) lacking(have, from []Finding) []Finding {
	held := worst[string]{}
	for _, f := range have {
		if f.stops(r.Gate) {
			held.note(f.ID, f.Severity)
		}
	}
	return slices.DeleteFunc(slices.Clone(from), func(f Finding) bool { return !f.stops(r.Gate) || held.reaches(f.ID, f.Severity) })
}
