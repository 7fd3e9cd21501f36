package review

import (
	"fmt"
	"slices"
	"time"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// Options are what a review needs beside its subject and plan.
type Options struct {
	Runner *delegate.Runner
	// Version is ours. A response is reused only by the version that got it.
	Version string
	// Run goes in the report, with its duration.
	Run scorecard.Run
	// Secrets are our own credentials, masked wherever they turn up.
	Secrets []string
	// Key seals the cache.
	Key seal.Key
	// Budget is one that several reviews share. If nil, the review has its own.
	Budget *budget.Budget
	// PullRequest is empty where there is none.
	PullRequest PullRequestState
	// Scanned is set where a scan of every file is to keep a ledger.
	Scanned *Branch
	// Notices go in the report.
	Notices []string
	// ResponsesDir is where a job saves the responses that another is to collect.
	ResponsesDir string
	// Progress gets one line at a time.
	Progress func(line string)
}

// PullRequestState is a pull request, and what its comments hold.
type PullRequestState struct {
	PullRequest *scorecard.PullRequest
	// Description is its title and text.
	Description  string
	Waivers      []ledger.Waiver
	GapsAccepted *scorecard.Waiver
	// AcceptedIn identifies the comment that gave GapsAccepted.
	AcceptedIn string
	Pleas      []ledger.Plea
	Epoch      ledger.Epoch

	// HasLedger is false for a review of part of it. Prior is then empty.
	HasLedger bool
	Prior     ledger.Prior
	// Run is the workflow run, if it is the pull request's own job, and Push the event that started it.
	Run  int64
	Push ledger.Push
	// JobID is random. It tells this job from every other in the history.
	JobID string
	// Keyless says that the job has no key for the model, and GoesByLedger that it may take the ledger's word for a review of this very commit.
	Keyless, GoesByLedger bool
	// GapAdvice is a notice for a report that has gaps.
	GapAdvice string

	acceptance ledger.Acceptance
}

// against returns the state for the change from base to head, without an acceptance of gaps that was for another base.
// A merge group's base is always another, but only a pull request that passed on its own gets there.
func (s PullRequestState) against(base, head string) (_ PullRequestState, notices []string) {
	if s.AcceptedIn == "" || s.head(head) != head {
		return s, nil
	}
	var covers bool
	s.acceptance, covers = s.Prior.Accepted.After(s.AcceptedIn, base)
	if !covers {
		notices = []string{fmt.Sprintf("`%s` accepted this commit's gaps when the pull request had another base. Any gaps that it has now need a new comment.", s.GapsAccepted.By)}
		s.GapsAccepted = nil
	}
	return s, notices
}

// masked returns the state with the reasons in its commands fit to be shown and sent.
func (s PullRequestState) masked(mask func(string) string) PullRequestState {
	s.Waivers, s.Pleas = slices.Clone(s.Waivers), slices.Clone(s.Pleas)
	for i, waiver := range s.Waivers {
		s.Waivers[i].Reason = bounded(waiver.Reason, mask)
	}
	for i, plea := range s.Pleas {
		s.Pleas[i].Reason = bounded(plea.Reason, mask)
	}
	if s.GapsAccepted != nil {
		accepted := *s.GapsAccepted
		accepted.Reason = bounded(accepted.Reason, mask)
		s.GapsAccepted = &accepted
	}
	return s
}

// head is the commit that findings are recorded at: in the merge queue, still the pull request's.
func (s PullRequestState) head(reviewed string) string {
	if s.PullRequest != nil && s.PullRequest.Head != "" {
		return s.PullRequest.Head
	}
	return reviewed
}

// Unfinished is the record of a run on the commit reviewed that came to no report.
func (s PullRequestState) Unfinished(reviewed string) ledger.Record {
	r := ledger.Record{Prior: s.Prior, Head: s.head(reviewed), Run: s.Run, Push: s.Push, Epoch: s.Epoch, Partial: true, Gate: scorecard.Gate{FailOn: scorecard.Never}}
	r.This = ledger.NewRun(s.JobID, time.Now())
	r.Accepted = s.acceptance
	if r.Head != reviewed {
		r.Queued = reviewed
	}
	return r
}
