package main

import (
	"context"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
)

// answer acts on the commands in a comment.
func (a *action) answer(ctx context.Context) {
	ci.Answerer{
		Runner: a.runner, Client: a.client, Name: a.place().Name,
		Rules: func() (ci.WaiveRules, error) { return a.readWaiveRules(ctx) },
		Peek:  func(text string) ci.Recorded { return ci.Recorded(ledger.Peek(text)) },
	}.Answer(ctx, a.event)
}

// readWaiveRules reads the policy as the review of an empty change would.
func (a *action) readWaiveRules(ctx context.Context) (ci.WaiveRules, error) {
	repo, err := a.openRepo(ctx)
	if err != nil {
		return ci.WaiveRules{}, err
	}
	tip, err := a.event.DefaultTip(ctx, repo)
	if err != nil {
		return ci.WaiveRules{}, err
	}
	subject, err := a.subject(ctx, repo, ci.Range{Base: tip, Head: tip}, tip)
	return waiveRules(subject.Settings), err
}

func waiveRules(s policy.Settings) ci.WaiveRules {
	return ci.WaiveRules{By: s.WaiveBy, SelfWaive: s.SelfWaive, Who: s.WhoMayWaive()}
}
