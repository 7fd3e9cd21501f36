package action

import (
	"context"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
)

// answer acts on the commands in a comment.
func (j *job) answer(ctx context.Context) {
	ci.Answerer{
		Runner: j.runner, Client: j.client, Name: j.place().Name,
		Rules: func() (ci.WaiveRules, error) { return j.readWaiveRules(ctx) },
		Peek:  func(text string) ci.Recorded { return ci.Recorded(ledger.Peek(text)) },
	}.Answer(ctx, j.event)
}

// readWaiveRules reads the policy as the review of an empty change would.
func (j *job) readWaiveRules(ctx context.Context) (ci.WaiveRules, error) {
	repo, err := j.openRepo(ctx)
	if err != nil {
		return ci.WaiveRules{}, err
	}
	tip, err := j.event.DefaultTip(ctx, repo)
	if err != nil {
		return ci.WaiveRules{}, err
	}
	subject, err := j.subject(ctx, repo, ci.Range{Base: tip, Head: tip}, tip)
	return waiveRules(subject.Settings), err
}

func waiveRules(s policy.Settings) ci.WaiveRules {
	return ci.WaiveRules{By: s.WaiveBy, SelfWaive: s.SelfWaive, Who: s.WhoMayWaive()}
}
