package local

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/plan"
)

// Change says what to review in the checkout that holds the current folder.
type Change struct {
	Given        policy.Values
	Staged, Scan bool
	// Fix applies the suggestions to it.
	Fix bool
	// uncommitted takes the working tree, even if nothing in it differs.
	uncommitted bool
}

// contradiction names two flags that cannot both hold.
func (c Change) contradiction(s policy.Settings) error {
	given := map[string]bool{
		"scan": c.Scan, "staged": c.Staged, "fix": c.Fix,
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

// planned is a change with its plan. The caller must close Change.Repo.
type planned struct {
	review.Subject
	plan *plan.Plan
}

func (t Terminal) plan(ctx context.Context, c Change) (planned, error) {
	settings, err := policy.Resolve(c.Given)
	if err == nil {
		err = c.contradiction(settings)
	}
	if err != nil {
		return planned{}, policy.Usage(err)
	}
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return planned{}, err
	}
	p, err := t.planIn(ctx, repo, c, settings)
	if err != nil {
		repo.Close()
	}
	return p, err
}

func (t Terminal) planIn(ctx context.Context, repo *change.Repo, c Change, flags policy.Settings) (planned, error) {
	selected, err := repo.Select(ctx, change.Selection{
		Base: flags.Base, Head: flags.Head, PullRequest: flags.PullRequest, Staged: c.Staged, Scan: c.Scan, Uncommitted: c.uncommitted,
	})
	if err != nil {
		return planned{}, err
	}
	for _, note := range selected.Notes {
		t.Say(note)
	}
	subject, err := review.Read(ctx, repo, selected.Commits, policyRequest(c.Given))
	if err != nil {
		return planned{}, err
	}
	subject.Notices = slices.Concat(selected.Warnings, change.Unmatched(subject.Change, flags.Paths), subject.Notices)
	p, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{FirstCommit: selected.Scan() && !c.Scan})
	return planned{subject, p}, err
}
