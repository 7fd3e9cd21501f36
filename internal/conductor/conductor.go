// Package conductor is the flow of a review, one call for each step. It knows nothing of GitHub or of how a report looks.
package conductor

import (
	"cmp"
	"context"
	"slices"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/checks"
	"github.com/council-action/council-action/internal/dispatch"
	"github.com/council-action/council-action/internal/history"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/opinion"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/report"
	"github.com/council-action/council-action/internal/task"
	"github.com/council-action/council-action/internal/workspace"
)

// codex is what a review needs of a delegate.Runner.
type codex struct {
	version func() string
	session func(delegate.Workspace) dispatch.Delegator
}

// Review carries out a plan. Whatever goes wrong with a delegation, cancellation included, is a gap in the report.
func Review(ctx context.Context, s Subject, p *plan.Plan, opt Options) (Result, error) {
	session := func(w delegate.Workspace) dispatch.Delegator {
		return opt.Runner.Session(w, s.Settings.Model, s.Settings.Effort)
	}
	return review(ctx, s, p, opt, codex{opt.Runner.CodexVersion, session})
}

func review(ctx context.Context, s Subject, p *plan.Plan, opt Options, codex codex) (Result, error) {
	contents := workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets, Paths: s.Settings.Paths}
	w, err := workspace.New(ctx, contents)
	if err != nil {
		return Result{}, err
	}
	thread, gate, head := opt.Thread, s.Settings.Gate(), opt.Thread.head(s.Change.Commits.Head)
	writer := task.Writer{InForce: s.InForce, Plan: p, Workspace: w, Scan: s.Change.Commits.Base == ""}

	// What earlier runs left.
	earlier := thread.open(opt.Key, s.Settings)
	var shapes []ledger.File
	if earlier.creditKey.Exists() {
		shapes = writer.Shapes(opt.Version, codex.version(), thread.Epoch)
	}
	credited := earlier.Credit.Earned(shapes, earlier.creditKey)
	past := history.New(ctx, w, contents, s.Settings.Excludes, earlier.Head)
	waivers := earlier.Waivers(report.Waivers(s.Policy.Waivers, thread.Waivers))
	carried := make(chan []ledger.Finding, 1) // it may have to fetch, which need not hold up the reviews
	go func() { carried <- earlier.Carry(past, gate, credited, waivers) }()

	// The reviews.
	store := dispatch.OpenStore(ctx, storeConfig(s, w, opt, codex, earlier.Fixes()))
	dispatcher := dispatch.Dispatcher{
		Delegator: codex.session(w), Store: store, Budget: cmp.Or(opt.Budget, budget.New(s.Settings.Budget())), Concurrency: s.Settings.Concurrency, Progress: opt.Progress,
	}
	own := checks.Run(p.Loaded, w, s.InForce)
	batches := p.BatchesWithout(credited)
	intent, intentNotices := writer.Intent(ctx, thread.Description, s.Change)
	reviews := dispatcher.Run(ctx, "reviews", writer.Reviews(batches, intent))
	coverage := report.Cover(p, credited, reviews)
	found := writer.Findings(reviews, head)
	findings := ledger.Join(<-carried, found, gate)

	// Second opinions and rechecks.
	questions := opinion.Questions(findings, opinion.Rules{
		Gate: gate, Waivers: waivers, SecondOpinions: s.Settings.SecondOpinion, Carried: s.Settings.Shard <= 1 && !p.SkipAuthor,
		Queued: head != s.Change.Commits.Head, Since: past.Since,
	})
	answers := dispatcher.Run(ctx, "second opinions and rechecks", writer.Questions(questions, batches))
	findings = opinion.Apply(findings, questions, task.Answers(answers), w, head)
	findings = append(earlier.CarryOwn(own.Findings, checks.Looks(s.Settings)), ledger.Settle(findings, gate, coverage.Reviewed)...)

	// The report, and the ledger.
	storeNotices, err := store.Close()
	r, decisions := report.Make(report.Run{
		Commits: s.Change.Commits, InForce: s.InForce, PullRequest: thread.PullRequest, Coverage: coverage, Findings: findings,
		Results: slices.Concat(reviews, answers), Gaps: slices.Concat(p.Gaps(), earlier.gaps), Waivers: waivers, GapsAccepted: thread.GapsAccepted,
		Notices: slices.Concat(earlier.notices, own.Notices, intentNotices, storeNotices, opt.Notices),
	})
	credit := ledger.NewCredit(shapes, ledger.Earning(credited, coverage.Reviewed, findings, r.Gaps), earlier.creditKey)
	update := thread.record(ledger.Record{Credit: credit, Findings: findings, Waivers: waivers}, earlier, r, ctx.Err() != nil)
	return Result{r, decisions, update, report.WithReused(slices.Concat(reviews, answers), s.Settings.Prices)}, err
}

func storeConfig(s Subject, w *workspace.Workspace, opt Options, codex codex, fixes map[string]string) dispatch.StoreConfig {
	c := s.Change
	return dispatch.StoreConfig{
		Settings: s.Settings, TrackedIn: c.Repo.TrackedIn, Change: c.Commits.Base + ".." + c.Commits.Tree,
		Head: c.Head, Base: c.OldBlobs(), ChangeList: w.ChangeList(),
		Version: opt.Version, CodexVersion: codex.version, Key: opt.Key, Epoch: opt.Thread.Epoch, Fixes: fixes, ShardDir: opt.ShardDir,
	}
}

// Ask delegates one request about the head, with the same personas, masking and sandbox as a review.
func Ask(ctx context.Context, s Subject, p *plan.Plan, request delegate.Request, opt Options) (delegate.Outcome, error) {
	w, err := workspace.New(ctx, workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets, Named: task.Files(request)})
	if err != nil {
		return delegate.Outcome{}, err
	}
	t, err := task.Writer{InForce: s.InForce, Plan: p, Workspace: w}.Request(request, s.Change.Head)
	if err != nil {
		return delegate.Outcome{}, err
	}
	return opt.Runner.Session(w, s.Settings.Model, s.Settings.Effort).Run(ctx, t), nil
}
