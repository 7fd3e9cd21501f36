package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/policy"
)

// local is a change in the checkout that holds the current folder.
type local struct {
	given policy.Values
	// selection holds what the flags that are no settings say.
	selection change.Selection
	say       func(line string)
}

func localAccess() delegate.Config {
	return delegate.Config{APIKey: cmp.Or(os.Getenv("OPENAI_API_KEY"), os.Getenv("CODEX_API_KEY"))}
}

func localPolicy(given policy.Values) policy.Request {
	return policy.Request{Given: given, OnDisk: strings.TrimSpace(given["config"])}
}

// withPlan runs body with the change and its plan, and closes the repository.
func (l *local) withPlan(ctx context.Context, body func(conductor.Subject, *plan.Plan) (exitCode, error)) (exitCode, error) {
	settings, err := policy.Resolve(l.given)
	if err == nil && l.selection.Scan && settings.Base != "" {
		err = errors.New("--scan reviews every file, so it takes no --base")
	}
	if err != nil {
		return 0, policy.Usage(err)
	}
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return 0, err
	}
	defer repo.Close()

	selection := l.selection
	selection.Base, selection.Head = settings.Base, settings.Head
	commits, note, err := repo.Select(ctx, selection)
	if err != nil {
		return 0, err
	}
	if note != "" {
		l.say(note)
	}
	subject, err := conductor.Read(ctx, repo, commits, localPolicy(l.given))
	if err != nil {
		return 0, err
	}
	p, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{})
	if err != nil {
		return 0, err
	}
	return body(subject, p)
}

// withResources is withPlan for a command that delegates.
func (l *local) withResources(ctx context.Context, body func(conductor.Subject, *plan.Plan, *resources) (exitCode, error)) (exitCode, error) {
	return l.withPlan(ctx, func(s conductor.Subject, p *plan.Plan) (exitCode, error) {
		res, err := openResources(ctx, s.Change.Repo, s.Settings, localAccess(), l.say)
		if err != nil {
			return 0, err
		}
		defer res.close()
		return body(s, p, res)
	})
}
