package review

import (
	"context"
	"slices"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/scorecard"
)

// counted returns the record with the run as the pull request's history is to have it.
func counted(ctx context.Context, record ledger.Record, parts reportParts, report *scorecard.Report) ledger.Record {
	var unbilled []dispatch.Result
	for _, result := range parts.results {
		for _, r := range result.All() {
			r.Others = nil
			if !record.Prior.History.Billed(r.Origin) {
				unbilled = append(unbilled, r)
			}
			if r.Origin != "" && !slices.Contains(record.Bills, r.Origin) {
				record.Bills = append(record.Bills, r.Origin)
			}
		}
	}
	record.This = record.This.Paying(usage(unbilled, parts.prices)).Reporting(report, record.Head)
	if ctx.Err() != nil {
		record.This.Head, record.This.Verdict = "", ""
	}
	return record
}

// withSpending returns a report that also says what its pull request has taken.
func withSpending(report *scorecard.Report, h ledger.History) *scorecard.Report {
	total, shown := h.Total(), *report
	shown.Spending = scorecard.Spending{Runs: total.Runs, Tokens: total.Tokens, Dollars: total.Dollars, Unpriced: total.Unpriced, Late: h.Late}
	return &shown
}

// HistoryOnly returns the ledger for the comment of a review of part of a pull request. It says only what such reviews have spent.
func (r Result) HistoryOnly(now ledger.Current) string { return r.record.HistoryOnly(now) }
