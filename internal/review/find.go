package review

import (
	"context"
	"slices"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/report"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/checks"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
)

// asker gets each call its result. kind names the calls in the progress.
type asker interface {
	Run(ctx context.Context, kind string, calls []dispatch.Call) []dispatch.Result
}

// finder makes the checks that need no model, and has the personas review the files that have no credit.
type finder struct {
	plan       *plan.Plan
	check      func() checks.Result
	builder    calls.Builder
	dispatcher asker
	intent     string
	head       string
}

type found struct {
	findings []ledger.Finding
	batches  []plan.Batch
	reviews  []dispatch.Result
	coverage report.Coverage
	notices  []string
}

func (f finder) find(ctx context.Context, recalled recalled) found {
	static := f.check()
	batches := f.plan.BatchesWithout(recalled.credited)
	reviews := f.dispatcher.Run(ctx, "reviews", f.builder.Reviews(batches, f.intent))
	return found{
		findings: slices.Concat(static.Findings, f.builder.Findings(reviews, f.head)),
		batches:  batches,
		reviews:  reviews,
		coverage: report.Cover(f.plan, recalled.credited, reviews),
		notices:  static.Notices,
	}
}
