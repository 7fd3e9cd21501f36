package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/checks"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/opinion"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/review/workspace"
)

// steps holds the four steps of a review, each with what it works with.
type steps struct {
	recaller
	finder
	judger
	concluder
}

// prepare searches the change for credentials, and gives each step its part of the subject, the plan and the options.
func prepare(ctx context.Context, s Subject, p *plan.Plan, opt Options, codex codexRunner) (steps, error) {
	settings, role := s.Settings, dispatch.RoleOf(s.Settings)
	contents := workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets, Paths: settings.Paths}
	files, err := workspace.New(ctx, contents)
	if err != nil {
		return steps{}, err
	}
	pull, baseNotices := opt.PullRequest.masked(files.Mask).against(s.Change.Commits.Base, s.Change.Commits.Head)
	head := pull.head(s.Change.Commits.Head)
	scope := track.Scope{Excludes: settings.Excludes, Checks: checks.Made(settings.Personas), FollowRule: s.FollowRule}
	if pull.Prior.IsScan() {
		scope.Seen = pull.Prior.Versions
	}
	past := track.New(ctx, files.Present(ctx, contents), scope, pull.Prior.Head)
	builder := calls.NewBuilder(s.Change, s.InForce, p, files, opt.Version)
	intent, intentNotices := builder.Intent(ctx, pull.Description)
	reviewed := howReviewed(s, builder, pull)
	store := dispatch.OpenStore(ctx, storeConfig(s, files, opt, codex))
	dispatcher := dispatch.Dispatcher{
		Delegator: codex.session(files), Store: store, Concurrency: settings.Concurrency, Progress: opt.Progress,
		Budget: cmp.Or(opt.Budget, budget.New(settings.Budget())),
	}

	held := pull.Prior.RecheckGate(settings.Gate())
	recall := recaller{code: past, gate: held, waivers: waiversInForce(s.Policy.Waivers, pull.Waivers), spendsCredit: settings.Reuses()}
	if pull.Prior.IsScan() {
		recall.scan = track.NewScan(past)
	}
	switch {
	case pull.GoesByLedger:
		recall.vouch, recall.reviewable = pull.Prior.Vouch(s.Change.Commits.Head, reviewed), reviewable(p.Files())
	case pull.Prior.Key().Exists() && role.Alone():
		recall.files = builder.Credits(codex.version(), pull.Epoch.Began)
	}
	find := finder{
		plan: p, role: role, builder: builder, dispatcher: dispatcher, intent: intent, head: head,
		check: func() checks.Result { return checks.Run(p.Loaded, files, settings.Personas, s.Invalid) },
	}
	judge := judger{
		builder: builder, dispatcher: dispatcher, pleas: pull.Pleas, heardBefore: pull.Prior.Disputes,
		rulings: opinion.Judge{Code: past, Rules: s.InForce, Head: head},
		terms: opinion.Terms{
			Gate: held, SecondOpinions: settings.SecondOpinion, Carried: role.Rechecks(),
			Queued: head != s.Change.Commits.Head, Since: past.Since, Rules: s.InForce, Scan: recall.scan,
		},
	}
	conclude := concluder{
		known:  knownParts(s, p, pull, slices.Concat(intentNotices, baseNotices, opt.Notices)),
		change: s.Change, pull: pull, reviewed: reviewed, closeStore: store.Close,
	}
	conclude.known.run = opt.Run
	return steps{recall, find, judge, conclude}, nil
}

// howReviewed is what a run with no key compares its own terms with. Only a pull request has such runs.
func howReviewed(s Subject, builder calls.Builder, pull PullRequestState) ledger.Reviewed {
	if pull.PullRequest == nil {
		return ledger.Reviewed{}
	}
	compared := s.Comparable()
	compared["rules and personas"] = builder.Briefing()
	return ledger.NewReviewed(s.Change.Commits.Base, compared)
}

func knownParts(s Subject, p *plan.Plan, pull PullRequestState, notices []string) reportParts {
	gate := s.Settings.Gate()
	gate.GapsAccepted = pull.GapsAccepted
	if pull.PullRequest != nil {
		gate.WhoMayWaive = s.Settings.WhoMayWaive()
	}
	return reportParts{
		commits: s.Change.Commits, pullRequest: pull.PullRequest, gate: gate, prices: s.Settings.Prices, gaps: p.Gaps(),
		hearsDisputes: pull.HasLedger && s.Settings.SecondOpinion, writeRule: s.RuleFile,
		policyWaivers: s.Policy.Waivers, policyNotices: s.Notices, notices: notices,
	}
}

func storeConfig(s Subject, files *workspace.Workspace, opt Options, codex codexRunner) dispatch.StoreConfig {
	c := s.Change
	return dispatch.StoreConfig{
		Role: dispatch.RoleOf(s.Settings), CacheDir: s.Settings.CacheDir, Reuses: s.Settings.Reuses(),
		TrackedIn: c.Repo.TrackedIn, Change: c.Commits.Base + ".." + c.Commits.Tree,
		Head: c.Head, Base: c.OldBlobs(), ChangeList: files.ChangeList(),
		CodexVersion: codex.version, Key: opt.Key, Epoch: opt.PullRequest.Epoch.Began, Fixes: opt.PullRequest.Prior.Fixes(), ShardDir: opt.ResponsesDir,
	}
}
