package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/plan"
)

// local is a change in the checkout that holds the current folder.
type local struct {
	given policy.Values
	// selection holds what the flags that are no settings say.
	selection change.Selection
	fix       bool
	say       func(line string)
}

// useBaseURLVariable lets OPENAI_BASE_URL stand in for the flag, in each command that has it.
func useBaseURLVariable(cmd *cobra.Command, _ []string) error {
	flag, value := cmd.Flags().Lookup("base-url"), os.Getenv("OPENAI_BASE_URL")
	if flag == nil || strings.TrimSpace(flag.Value.String()) != "" {
		return nil
	}
	if _, err := policy.Resolve(policy.Values{flag.Name: value}); err != nil {
		return fmt.Errorf("OPENAI_BASE_URL stands in for %w", err)
	}
	return flag.Value.Set(value)
}

// contradiction names two flags that cannot both hold.
func (l *local) contradiction(s policy.Settings) error {
	given := map[string]bool{
		"scan": l.selection.Scan, "staged": l.selection.Staged, "fix": l.fix,
		"base": s.Base != "", "head": s.Head != "", "pull-request": s.PullRequest > 0, "shard": s.Shards > 0,
	}
	for _, rule := range []struct{ flag, does, others string }{
		{"scan", "reviews every file", "base"},
		{"staged", "reviews the index against HEAD", "base head scan pull-request"},
		{"pull-request", "reviews that pull request's change and leaves the checkout as it is", "head scan fix"},
		{"shard", "gives no findings of its own", "fix"},
	} {
		for other := range strings.FieldsSeq(rule.others) {
			if given[rule.flag] && given[other] {
				return fmt.Errorf("--%s %s, so it takes no --%s", rule.flag, rule.does, other)
			}
		}
	}
	return nil
}

func localAccess() delegate.Config {
	return delegate.Config{APIKey: cmp.Or(os.Getenv("OPENAI_API_KEY"), os.Getenv("CODEX_API_KEY"))}
}

func localPolicy(given policy.Values) policy.Request {
	return policy.Request{Given: given, OnDisk: strings.TrimSpace(given["config"])}
}

// withPlan runs body with the change and its plan, and closes the repository.
func (l *local) withPlan(ctx context.Context, body func(review.Subject, *plan.Plan) (exitCode, error)) (exitCode, error) {
	settings, err := policy.Resolve(l.given)
	if err == nil {
		err = l.contradiction(settings)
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
	selection.Base = settings.Base
	selection.Head = settings.Head
	selection.PullRequest = settings.PullRequest
	selected, err := repo.Select(ctx, selection)
	if err != nil {
		return 0, err
	}
	if selected.Note != "" {
		l.say(selected.Note)
	}
	subject, err := review.Read(ctx, repo, selected.Commits, localPolicy(l.given))
	if err != nil {
		return 0, err
	}
	subject.Notices = slices.Concat(selected.Warnings, change.Unmatched(subject.Change, settings.Paths), subject.Notices)
	p, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{FirstCommit: selected.Base == "" && !selection.Scan})
	if err != nil {
		return 0, err
	}
	return body(subject, p)
}

// withResources is withPlan for a command that delegates.
func (l *local) withResources(ctx context.Context, body func(review.Subject, *plan.Plan, *resources) (exitCode, error)) (exitCode, error) {
	return l.withPlan(ctx, func(s review.Subject, p *plan.Plan) (exitCode, error) {
		res, err := openResources(ctx, s.Change.Repo, s.Settings, localAccess(), l.say)
		if err != nil {
			return 0, err
		}
		defer res.close()
		return body(s, p, res)
	})
}
