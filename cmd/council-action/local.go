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
	"github.com/council-action/council-action/internal/policy"
)

// local is a change in the checkout that holds the current folder.
type local struct {
	given policy.Values
	scan  bool
	// uncommitted makes HEAD the base, which needs no history.
	uncommitted bool
	say         func(line string)
}

func localAccess() delegate.Config {
	return delegate.Config{APIKey: cmp.Or(os.Getenv("OPENAI_API_KEY"), os.Getenv("CODEX_API_KEY"))}
}

// plan reads the change. The caller must close the repository.
func (l *local) plan(ctx context.Context) (*change.Repo, *conductor.Plan, error) {
	settings, err := policy.Resolve(l.given)
	if err == nil && l.scan && settings.Base != "" {
		err = errors.New("--scan reviews every file, so it takes no --base")
	}
	if err != nil {
		return nil, nil, conductor.Usage(err)
	}
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return nil, nil, err
	}
	plan, err := l.read(ctx, repo, settings)
	if err != nil {
		repo.Close()
	}
	return repo, plan, err
}

// work runs body with the plan and a workshop, and closes both.
func (l *local) work(ctx context.Context, body func(*conductor.Plan, *workshop) (exitCode, error)) (exitCode, error) {
	repo, plan, err := l.plan(ctx)
	if err != nil {
		return 0, err
	}
	defer repo.Close()
	w, err := openWorkshop(ctx, repo, plan.Settings, localAccess(), l.say)
	if err != nil {
		return 0, err
	}
	defer w.close()
	return body(plan, w)
}

func (l *local) read(ctx context.Context, repo *change.Repo, settings policy.Settings) (*conductor.Plan, error) {
	commits, err := l.commits(ctx, repo, settings)
	if err != nil {
		return nil, err
	}
	subject, err := conductor.Read(ctx, repo, commits, l.given, strings.TrimSpace(l.given["config"]))
	if err != nil {
		return nil, err
	}
	return conductor.NewPlan(ctx, subject)
}

func (l *local) commits(ctx context.Context, repo *change.Repo, s policy.Settings) (c conductor.Commits, err error) {
	c.Policy = repo.DefaultBranch(ctx)
	if s.Head != "" {
		c.Head, err = repo.Commit(ctx, s.Head)
		c.Files = c.Head
	} else {
		c.Head, _ = repo.Commit(ctx, "HEAD") // there is none before the first commit
		if c.Files, err = repo.WorkingTree(ctx); err == nil && c.Head != "" && repo.Same(ctx, c.Head, c.Files) {
			c.Files = c.Head
		}
	}
	if err != nil || l.scan || c.Head == "" && s.Base == "" {
		return c, err
	}
	if l.uncommitted {
		c.Base = c.Head
		return c, nil
	}

	base := c.Policy
	if s.Base != "" {
		if base, err = repo.Commit(ctx, s.Base); err != nil {
			return c, err
		}
	}
	if c.Base, err = repo.MergeBase(ctx, base, c.Head); err != nil || s.Base != "" || !repo.Same(ctx, c.Base, c.Files) {
		return c, err
	}
	l.say("Nothing differs from the default branch, so the change is the last commit. Use --base to go further back.")
	c.Base = ""
	if parents := repo.Parents(ctx, c.Head); len(parents) > 0 {
		if c.Base, err = repo.Commit(ctx, parents[0]); err != nil {
			return c, errors.New("this shallow checkout lacks the last commit's parent: run `git fetch --deepen=1`, or use --scan")
		}
	}
	return c, nil
}
