package action

import (
	"context"
	"io"
	"os"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
)

// answerer acts on the commands in a comment.
func (j *job) answerer(ctx context.Context) ci.Answerer {
	place := j.place()
	return ci.Answerer{
		Runner: j.runner, Client: j.client, Name: place.Name, Workflow: place.Workflow, HasKey: j.hasKey(),
		Rules:   func() (ci.WaiveRules, error) { return j.readWaiveRules(ctx) },
		Peek:    func(text string) ci.Recorded { return ci.Recorded(ledger.Peek(text)) },
		Review:  func(ctx context.Context, e ci.Event) error { return j.reviewFor(ctx, e, false) },
		Refresh: func(ctx context.Context, e ci.Event) error { return j.reviewFor(ctx, e, true) },
	}
}

// reviewFor reviews in a comment's job. Its verdict is not that job's: the pull request's own gives it next.
func (j *job) reviewFor(ctx context.Context, e ci.Event, onlyRefresh bool) error {
	j.event = e
	_, err := (&reviewJob{job: j, onlyRefresh: onlyRefresh}).run(ctx)
	return err
}

// WillReview reports whether the event is a comment whose job will call a model, and so needs Codex. It posts nothing.
func WillReview(ctx context.Context) bool {
	j := &job{runner: ci.NewRunner(os.Getenv, io.Discard)}
	defer j.close()
	if j.connect() != nil {
		return false // Run says why
	}
	return j.task() == ci.AnswerComment && j.answerer(ctx).WillReview(ctx, j.event)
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
	return ci.WaiveRules{By: s.WaiveBy, SelfWaive: s.SelfWaive, Who: s.WhoMayWaive(), NoDisputes: !s.SecondOpinion}
}
