// Package backtest is the flow of a review over a branch's past changes, and the summary of what the gate would have done.
package backtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/forecast"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const (
	// Most changes make two delegations, so several are reviewed at once to use `concurrency`.
	delegationsEach = 2
	// mostAtOnce bounds the changes that are in memory, and the copies of the tree on disk.
	mostAtOnce = 4
	titleBytes = 72
)

// Request says which changes to review.
type Request struct {
	// Head is a ref whose history is used. If empty, it is the default branch.
	Head string
	Last int
	// Bugs takes only changes that a later commit blames.
	Bugs   bool
	Policy policy.Request
}

// Backtest is the changes to review, and today's policy.
type Backtest struct {
	Settings policy.Settings

	root, branch, policyTip string
	request                 policy.Request
	steps                   []change.Landed
	notices                 []string

	// With Request.Bugs, bugs is set, and fixes holds those of each step.
	bugs  *Bugs
	fixes [][]change.Fix
}

// Prepare fails if today's policy is broken, so that no change need find that out.
func Prepare(ctx context.Context, repo *change.Repo, r Request) (b *Backtest, err error) {
	branch := repo.Default(ctx)
	b = &Backtest{root: repo.Root, policyTip: branch.Tip, request: r.Policy}
	b.request.Fetch = fetchOnce(review.FetchFrom(ctx, repo, r.Policy.Token))
	today, err := review.Read(ctx, repo, change.Commits{Base: branch.Tip, Head: branch.Tip, Tree: branch.Tip, Policy: branch.Tip}, b.request)
	if err != nil {
		return nil, err
	}
	b.Settings, b.notices = today.Settings, slices.Concat(change.Unmatched(today.Change, today.Settings.Paths), today.Notices)

	if r.Head != "" {
		branch.Name = r.Head
		branch.Tip, err = repo.Commit(ctx, r.Head)
		if err != nil {
			return nil, err
		}
	} else if branch.Name == "" {
		branch.Name = "HEAD"
		b.notices = append(b.notices, "No default branch was found, so this is the history of HEAD. Name a branch in `--head`, or run `git remote set-head origin --auto`.")
	}
	b.branch = branch.Name
	title := func(title string) string { return text.Clip(today.Rules.Mask(title), titleBytes) }
	if r.Bugs {
		err = b.findBugs(ctx, repo, branch.Tip, r.Last, title)
	} else {
		err = b.findLast(ctx, repo, branch.Tip, r.Last)
	}
	if err != nil {
		return nil, fmt.Errorf("the history of %s cannot be read: %w", b.branch, err)
	}
	for i, step := range b.steps {
		b.steps[i].Title = title(step.Title)
	}
	return b, nil
}

// findLast takes as steps the newest changes.
func (b *Backtest) findLast(ctx context.Context, repo *change.Repo, tip string, last int) (err error) {
	if tip != "" {
		b.steps, err = repo.History(ctx, tip, last)
	}
	if len(b.steps) < last {
		why := "the history has no more after its first commit."
		if repo.Shallow(ctx) {
			why = "this is a shallow clone. `git fetch --unshallow` gets the rest."
		}
		b.notices = slices.Insert(b.notices, 0, fmt.Sprintf("Of the %s asked for, %d could be used: %s", text.Count(last, "change"), len(b.steps), why))
	}
	return err
}

// fetchOnce gives every change the organisation's policy as it was when the run began.
func fetchOnce(fetch policy.Fetch) policy.Fetch {
	var mu sync.Mutex
	fetched := map[policy.Parent]map[string]string{}
	return func(parent policy.Parent, wanted func(string) bool) (map[string]string, error) {
		mu.Lock()
		defer mu.Unlock()
		if fetched[parent] == nil {
			files, err := fetch(parent, wanted)
			if err != nil {
				return nil, err
			}
			fetched[parent] = files
		}
		return fetched[parent], nil
	}
}

// Reviewer does for one change what the review command does.
type Reviewer interface {
	Review(context.Context, review.Subject, *plan.Plan, *budget.Budget) (review.Result, error)
}

// Run gives progress the estimate, and then a line for each change. It fails only if ctx ends.
func (b *Backtest) Run(ctx context.Context, reviewer Reviewer, progress func(line string)) (*Result, error) {
	planned := make([][]forecast.Delegation, len(b.steps))
	b.each(ctx, func(i int, s review.Subject, p *plan.Plan) (err error) {
		planned[i], err = forecast.Delegations(ctx, s.Change, s.InForce, p)
		return err
	}, func(int, error) {}) // the review meets the same error
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(b.steps) > 0 {
		progress(b.announce(forecast.Sum(slices.Concat(planned...), b.Settings.Budget())))
	}

	changes := make([]Change, len(b.steps))
	shared := budget.New(b.Settings.Budget())
	done := 0
	b.each(ctx, func(i int, s review.Subject, p *plan.Plan) error {
		s.Settings.Concurrency /= b.atOnce()
		result, err := reviewer.Review(ctx, s, p, shared)
		if err == nil {
			changes[i] = reviewed(b.steps[i], result)
		}
		return err
	}, func(i int, err error) {
		if err != nil {
			changes[i] = unreadable(b.steps[i], err)
		}
		done++
		progress(fmt.Sprintf("[%d/%d] %.7s %-10s %s", done, len(changes), changes[i].Commit, changes[i].Verdict, changes[i].Title))
	})

	if b.bugs != nil {
		changes = b.compare(ctx, changes)
	} else {
		changes = b.follow(ctx, changes)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return b.summarise(changes), nil
}

func (b *Backtest) atOnce() int {
	return max(min(b.Settings.Concurrency/delegationsEach, mostAtOnce), 1)
}

// each plans every change, newest first, and runs body on it. finish is called for one at a time.
func (b *Backtest) each(ctx context.Context, body func(int, review.Subject, *plan.Plan) error, finish func(int, error)) {
	var group errgroup.Group
	var mu sync.Mutex
	group.SetLimit(b.atOnce())
	for i, step := range b.steps {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			err := b.withPlan(ctx, step, func(s review.Subject, p *plan.Plan) error { return body(i, s, p) })
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() == nil {
				finish(i, err)
			}
			return nil
		})
	}
	_ = group.Wait() // no function fails
}

// withPlan opens the checkout anew, so that nothing of one change, its failure included, is kept for the next.
func (b *Backtest) withPlan(ctx context.Context, step change.Landed, body func(review.Subject, *plan.Plan) error) error {
	repo, err := change.Open(ctx, b.root)
	if err != nil {
		return err
	}
	defer repo.Close()
	s, err := review.Read(ctx, repo, change.Commits{Base: step.Parent, Head: step.Commit, Tree: step.Commit, Policy: b.policyTip}, b.request)
	if err != nil {
		return err
	}
	p, err := plan.New(ctx, s.Change, s.InForce, plan.Options{})
	if err != nil {
		return err
	}
	return body(s, p)
}

func (b *Backtest) announce(total forecast.Total) string {
	estimate := Cost{Tokens: total.Tokens}
	if total.Tokens > 0 {
		estimate.Dollars = total.Cost
	}
	limit := Cost{Tokens: b.Settings.MaxTokens, Dollars: scorecard.Cost{Dollars: b.Settings.MaxCost, Known: b.Settings.MaxCost > 0}}
	lines := []string{
		fmt.Sprintf("Reviewing %s on %s.", text.Count(len(b.steps), "change"), b.branch),
		fmt.Sprintf("Estimate: %s, before reuse and the model's own reading. Budget: %s.", estimate, limit),
	}
	if len(total.OverBudget) > 0 {
		flags := "--" + strings.Join(total.OverBudget, " and --")
		lines = append(lines, fmt.Sprintf("Unless responses are reused, the oldest changes will be incomplete, as over_budget. Raise %s, or run again to continue.", flags))
	}
	return strings.Join(lines, "\n")
}
