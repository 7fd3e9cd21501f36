// Package conductor plans a review, runs or reuses its delegations, and hands
// the scorecards to the Chair. It knows nothing of GitHub or of how a report looks.
package conductor

import (
	"context"
	"encoding/json"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/scorecard"
)

// Options are what a review needs beside its plan.
type Options struct {
	Runner *delegate.Runner
	// Version is ours. A response is reused only by the version that got it.
	Version string
	// Secrets are our own credentials, masked wherever they turn up.
	Secrets []string
	// Waivers and GapsAccepted come from a pull request's comments.
	Waivers      []scorecard.Waiver
	GapsAccepted *scorecard.Waiver
	// ShardDir is where a shard saves its responses.
	ShardDir string
	// Progress gets one line at a time.
	Progress func(line string)
}

// Review carries out a plan, and returns the report and the hooks' records.
// Whatever goes wrong with a delegation, cancellation included, is a gap in the report.
func Review(ctx context.Context, plan *Plan, opt Options) (*scorecard.Report, []json.RawMessage, error) {
	head, err := newHead(ctx, plan, opt.Secrets)
	if err != nil {
		return nil, nil, err
	}
	dispatcher := newDispatcher(ctx, plan, head, opt)
	cards := newCards(plan, opt.Waivers)

	cards.addOwn(ownFindings(plan, head))

	reviews := plan.reviews(head)
	dispatcher.run(ctx, reviews)
	findings := cards.addReviews(reviews, head)

	opinions := plan.secondOpinions(findings, head, cards.waived)
	dispatcher.run(ctx, opinions.calls)
	cards.addOpinions(opinions, head)

	report := cards.toChair(opt.GapsAccepted)
	err = dispatcher.finish(report)
	return report, dispatcher.decisions, err
}
