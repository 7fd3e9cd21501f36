package review

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/scorecard"
)

// concluder makes the report, and the record for the next run.
type concluder struct {
	// known holds the parts of the report that no step changes.
	known      reportParts
	change     *change.Change
	pull       PullRequestState
	reviewed   ledger.Reviewed
	closeStore func() (notices []string, err error)
}

// Result is what a review leaves.
type Result struct {
	Report *scorecard.Report
	// Decisions are the hooks' records.
	Decisions []json.RawMessage
	// WithReused is the report's usage, with each reused response counted as it was first paid.
	WithReused scorecard.Usage
	// WentByLedger says that the run took the ledger's word for a review of this commit.
	WentByLedger bool
	// Remembered says that a scan saved its ledger in cache-dir.
	Remembered bool

	parts  reportParts
	record ledger.Record
}

func (c concluder) conclude(ctx context.Context, recalled recalled, found found, judged judged) (Result, error) {
	storeNotices, err := c.closeStore()
	prior, parts := c.pull.Prior, c.known
	parts.run.Seconds = time.Since(parts.run.Started).Round(time.Millisecond).Seconds()
	parts.coverage = found.coverage
	parts.findings = ledger.Shown(judged.findings)
	parts.results = slices.Concat(found.reviews, judged.answers)
	parts.waivers = recalled.waivers
	parts.disputes = prior.Disputes.With(judged.heard)
	parts.gaps = slices.Concat(parts.gaps, prior.Gaps())
	parts.notices = slices.Concat(prior.Notices, found.notices, judged.notices, storeNotices, parts.notices)
	report, decisions := parts.assemble()
	if report.LostCoverage() {
		advice := slices.DeleteFunc([]string{recalled.vouch.Refusal, c.pull.GapAdvice}, func(notice string) bool {
			return notice == "" || slices.ContainsFunc(report.Gaps, func(g scorecard.Gap) bool { return g.Remedy() == notice })
		})
		report.Notices = slices.Concat(report.Notices, advice)
		parts.notices = slices.Concat(parts.notices, advice)
	}

	record := counted(ctx, c.record(report, recalled, found, judged), parts, report)
	record.Partial = ctx.Err() != nil || c.pull.PullRequest != nil && c.pull.PullRequest.Head != report.Head
	if prior.IsScan() {
		record = scanRecord(record, c.change, recalled, found)
	}
	return Result{
		Report: report, Decisions: decisions, WithReused: usageWithReused(parts.results, parts.prices), WentByLedger: recalled.vouch.Holds(),
		parts: parts, record: record,
	}, err
}

func (c concluder) record(report *scorecard.Report, recalled recalled, found found, judged judged) ledger.Record {
	record := c.pull.Unfinished(report.Head)
	record.Findings = judged.findings
	record.Waivers = recalled.waivers
	record.Heard = judged.heard
	record.Gate = report.Gate
	record.Outcome = ledger.NewOutcome(report)
	record.Vouch = recalled.vouch
	record.Keyless = c.pull.Keyless && report.LostCoverage()
	earning := ledger.Earning(recalled.credited, found.coverage.reviewed, judged.findings, report.Gaps)
	record.Credit = ledger.NewCredit(recalled.files, earning, c.pull.Prior.Key())
	if !c.pull.Keyless {
		reviewed := c.reviewed
		reviewed.Whole = !slices.ContainsFunc(found.planned, func(path string) bool { return !earning[path] })
		record.Reviewed = &reviewed
	}
	return record
}

// Next returns the ledger that is to replace the pull request's current one, and the report to publish with it.
// That counts what other runs recorded meanwhile, so that no run passes over a blocker that it writes down.
func (r Result) Next(now ledger.Current) (ledger.Next, *scorecard.Report) {
	next := r.record.Next(now)
	if len(next.Joined) == 0 && next.Forgotten == 0 {
		return next, withSpending(r.Report, next.History)
	}
	parts := r.parts
	parts.findings, parts.gaps = slices.Clip(parts.findings), slices.Clip(parts.gaps)
	unchecked := 0
	for _, f := range next.Joined {
		switch {
		case f.CheckedAt == r.record.Head && !f.Gone:
			f.Target = f.Ref()
			parts.findings = append(parts.findings, f)
		case !f.Static && parts.waivers.Of(f.Checked) == nil:
			unchecked++
		}
	}
	if unchecked > 0 {
		parts.gaps = append(parts.gaps, ledger.Gap("While this run was under way, the review of another commit recorded a finding that fails the gate. This run has not checked it."))
	}
	if next.Forgotten > 0 {
		parts.notices = append(slices.Clip(parts.notices), fmt.Sprintf("This comment's ledger is full, so %d of the findings that fail the gate are not carried to the next run. "+
			"That run has the gap `%s`, until someone accepts it.", next.Forgotten, scorecard.LedgerUnread))
	}
	report, _ := parts.assemble()
	if record := r.record; len(next.Joined) > 0 && record.This.Verdict != "" {
		record.This = record.This.Reporting(report, record.Head)
		next = record.Next(now)
	}
	return next, withSpending(report, next.History)
}
