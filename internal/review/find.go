package review

import (
	"context"
	"slices"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/checks"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/scorecard"
)

// asker gets each call its result. kind names the calls in the progress.
type asker interface {
	Run(ctx context.Context, kind string, calls []dispatch.Call) []dispatch.Result
}

// finder makes the checks that need no model, and has the personas review the files that have no credit.
type finder struct {
	plan       *plan.Plan
	role       dispatch.Role
	check      func() checks.Result
	builder    calls.Builder
	dispatcher asker
	intent     string
	head       string
}

type found struct {
	findings []ledger.Finding
	// planned are the files that a model is to review whole, now or earlier.
	planned  []string
	batches  []plan.Batch
	reviews  []dispatch.Result
	coverage coverage
	notices  []string
}

func (f finder) find(ctx context.Context, recalled recalled) found {
	static := f.check()
	batches := f.role.Own(f.plan.BatchesWithout(recalled.credited))
	reviews := f.dispatcher.Run(ctx, "reviews", f.builder.Reviews(batches, f.intent))
	return found{
		findings: slices.Concat(static.Findings, f.builder.Findings(reviews, f.head)),
		planned:  reviewable(f.plan.Files()),
		batches:  batches,
		reviews:  reviews,
		coverage: cover(f.plan, recalled.credited, reviews),
		notices:  static.Notices,
	}
}

// coverage is what became of the changed files.
type coverage struct {
	files []scorecard.File
	// reviewed holds those that this run's reviews covered whole, and credited counts those that needed none.
	reviewed map[string]bool
	credited int
}

// cover gives each file of a plan the class of the first gap that cost it its review.
func cover(p *plan.Plan, credited map[string]bool, reviews []dispatch.Result) coverage {
	lost := map[string]scorecard.Class{}
	for _, review := range reviews {
		for _, gap := range review.Gaps() {
			for _, file := range gap.Files {
				if !gap.Recovered && lost[file] == "" {
					lost[file] = gap.Class
				}
			}
		}
	}
	c := coverage{files: p.Files(), reviewed: map[string]bool{}, credited: len(credited)}
	for i, f := range c.files {
		if class := lost[f.Path]; class != "" {
			c.files[i].Status, c.files[i].Reason = scorecard.FileGap, string(class)
		} else if f.Status == scorecard.FileReviewed && !credited[f.Path] {
			c.reviewed[f.Path] = true
		}
	}
	return c
}
