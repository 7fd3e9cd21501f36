package conductor

import (
	"encoding/json"
	"fmt"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/scorecard"
)

// Options are what a review needs beside its subject and plan.
type Options struct {
	Runner *delegate.Runner
	// Version is ours. A response is reused only by the version that got it.
	Version string
	// Secrets are our own credentials, masked wherever they turn up.
	Secrets []string
	// Key seals the ledger and the cache.
	Key seal.Key
	// Budget is one that several reviews share. If nil, the review has its own.
	Budget *budget.Budget
	// Thread is empty where there is no pull request.
	Thread Thread
	// Notices go in the report.
	Notices []string
	// ShardDir is where a shard saves its responses.
	ShardDir string
	// Progress gets one line at a time.
	Progress func(line string)
}

// Thread is a pull request, and what its comments hold.
type Thread struct {
	PullRequest *scorecard.PullRequest
	// Description is its title and text.
	Description  string
	Waivers      []ledger.Waiver
	GapsAccepted *scorecard.Waiver
	// Epoch identifies the last order to review everything again.
	Epoch string

	// Owner names the repository, pull request and review whose ledger this is. It is empty for a scan, which has none.
	Owner  string
	Ledger string
	// Unread says why the ledger could not be had.
	Unread error
	// Run is the workflow run, if it is the pull request's own job.
	Run int64
}

// Result is what a review leaves.
type Result struct {
	Report *scorecard.Report
	// Decisions are the hooks' records.
	Decisions []json.RawMessage
	// Ledger is nil where there is none to keep.
	Ledger ledger.Update
	// WithReused is the report's usage, with each reused response counted as it was first paid.
	WithReused scorecard.Usage
}

// earlier is the ledger as a run finds it.
type earlier struct {
	ledger.Ledger
	key seal.Key
	// creditKey is the zero Key for a run that deals in no credit: the job that collects shards has no key, and must plan as they did.
	creditKey seal.Key
	gaps      []scorecard.Gap
	notices   []string
}

func (t Thread) open(modelKey seal.Key, s policy.Settings) (e earlier) {
	if t.Owner == "" {
		return e
	}
	if e.key = modelKey.For(t.Owner); s.Shards == 0 && s.Collect == "" {
		e.creditKey = e.key
	}
	var notice, lost string
	if e.Ledger, notice = ledger.Open(t.Ledger, e.key); notice != "" {
		e.notices = []string{notice}
	}
	if !s.Reuses() {
		e.Credit = nil
	}
	if t.Unread != nil {
		lost = fmt.Sprintf("GitHub did not give the pull request's comments, so the findings of earlier runs are unknown: %v.", t.Unread)
	} else if e.Overflow {
		lost = "The last run had more findings that fail the gate than its comment could hold, so some of them are forgotten."
	}
	if lost != "" {
		e.gaps = []scorecard.Gap{{Class: scorecard.LedgerUnread, Message: scorecard.LedgerUnread.Message(lost), Files: []string{}}}
	}
	return e
}

// head is the commit that findings are recorded at: in the merge queue, still the pull request's.
func (t Thread) head(reviewed string) string {
	if t.PullRequest != nil && t.PullRequest.Head != "" {
		return t.PullRequest.Head
	}
	return reviewed
}

// record completes what a run has to tell the next. It returns nil if there is no ledger.
func (t Thread) record(r ledger.Record, e earlier, report *scorecard.Report, cancelled bool) ledger.Update {
	if t.Owner == "" {
		return nil
	}
	r.Read, r.Head, r.Job, r.Key, r.Gate = t.Ledger, t.head(report.Head), e.Job, e.key, report.Gate
	if t.Run != 0 {
		r.Job = ledger.Job{Run: t.Run, Head: r.Head}
	}
	if r.Head != report.Head {
		r.Queued = report.Head
	}
	r.Partial = cancelled || t.Unread != nil || t.PullRequest.Head != report.Head
	return r.Update()
}
