package review

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/report"
	"github.com/council-action/council-action/scorecard"
)

// concluder makes the report, and the record for the next run.
type concluder struct {
	commits    change.Commits
	inForce    policy.InForce
	pull       PullRequestState
	planGaps   []scorecard.Gap
	notices    []string
	closeStore func() (notices []string, err error)
}

// Result is what a review leaves.
type Result struct {
	Report *scorecard.Report
	// Decisions are the hooks' records.
	Decisions []json.RawMessage
	// WithReused is the report's usage, with each reused response counted as it was first paid.
	WithReused scorecard.Usage

	run    report.Run
	record ledger.Record
}

func (c concluder) conclude(ctx context.Context, recalled recalled, found found, judged judged) (Result, error) {
	storeNotices, err := c.closeStore()
	run := report.Run{
		Commits: c.commits, InForce: c.inForce, PullRequest: c.pull.PullRequest,
		Coverage: found.coverage, Findings: ledger.Shown(judged.findings), Results: slices.Concat(found.reviews, judged.answers),
		Gaps: slices.Concat(c.planGaps, c.pull.Prior.Gaps()), Waivers: recalled.waivers, GapsAccepted: c.pull.GapsAccepted,
		Notices: slices.Concat(c.pull.Prior.Notices, found.notices, storeNotices, c.notices),
	}
	made, decisions := report.Make(run)

	record := c.pull.Unfinished(c.commits.Head)
	record.Findings, record.Waivers = judged.findings, recalled.waivers
	record.Gate = made.Gate
	earning := ledger.Earning(recalled.credited, found.coverage.Reviewed, judged.findings, made.Gaps)
	record.Credit = ledger.NewCredit(recalled.files, earning, c.pull.Prior.Key())
	record.Partial = ctx.Err() != nil || c.pull.PullRequest != nil && c.pull.PullRequest.Head != c.commits.Head
	return Result{Report: made, Decisions: decisions, WithReused: report.WithReused(run.Results, c.inForce.Settings.Prices), run: run, record: record}, err
}

// Next returns the ledger that is to replace the pull request's current one, and the report to publish with it.
// That counts what other runs recorded meanwhile, so that no run passes over a blocker that it writes down.
func (r Result) Next(now ledger.Current) (text string, _ *scorecard.Report) {
	next := r.record.Next(now)
	if len(next.Joined) == 0 && next.Forgotten == 0 {
		return next.Text, r.Report
	}
	run := r.run
	run.Findings, run.Gaps = slices.Clip(run.Findings), slices.Clip(run.Gaps)
	unchecked := 0
	for _, f := range next.Joined {
		switch {
		case f.CheckedAt == r.record.Head && !f.Gone:
			f.Target = f.Ref()
			run.Findings = append(run.Findings, f)
		case !f.Static && run.Waivers.Of(f.Checked) == nil:
			unchecked++
		}
	}
	if unchecked > 0 {
		run.Gaps = append(run.Gaps, ledger.Gap("While this run was under way, the review of another commit recorded a finding that fails the gate. This run has not checked it."))
	}
	if next.Forgotten > 0 {
		run.Notices = append(slices.Clip(run.Notices), fmt.Sprintf("This comment's ledger is full, so %d of the findings that fail the gate are not carried to the next run. "+
			"That run has the gap `%s`, until someone accepts it.", next.Forgotten, scorecard.LedgerUnread))
	}
	made, _ := report.Make(run)
	return next.Text, made
}
