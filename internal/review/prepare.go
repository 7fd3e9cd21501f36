package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/history"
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
	settings, pull := s.Settings, opt.PullRequest
	role := dispatch.RoleOf(settings)
	contents := workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets, Paths: settings.Paths}
	files, err := workspace.New(ctx, contents)
	if err != nil {
		return steps{}, err
	}
	past := history.New(ctx, files.Present(ctx, contents), history.Scope{Excludes: settings.Excludes, Checks: checks.Made(settings.Personas)}, pull.Prior.Head)
	builder := calls.NewBuilder(s.Change, s.InForce, p, files, opt.Version)
	store := dispatch.OpenStore(ctx, storeConfig(s, files, opt, codex))
	dispatcher := dispatch.Dispatcher{
		Delegator: codex.session(files), Store: store, Concurrency: settings.Concurrency, Progress: opt.Progress,
		Budget: cmp.Or(opt.Budget, budget.New(settings.Budget())),
	}
	head := pull.head(s.Change.Commits.Head)
	intent, intentNotices := builder.Intent(ctx, pull.Description)

	recall := recaller{code: past, gate: settings.Gate(), waivers: waiversInForce(s.Policy.Waivers, pull.Waivers), spendsCredit: settings.Reuses()}
	if pull.Prior.Key().Exists() && role.Alone() && !pull.GoesByLedger {
		recall.files = builder.Credits(codex.version(), pull.Epoch.Began)
	}
	var reviewed ledger.Reviewed
	if pull.PullRequest != nil {
		compared := s.Comparable()
		compared["rules and personas"] = builder.Briefing()
		reviewed = ledger.NewReviewed(s.Change.Commits.Base, compared)
	}
	if pull.GoesByLedger {
		recall.vouch, recall.reviewable = pull.Prior.Vouch(s.Change.Commits.Head, reviewed), reviewable(p.Files())
	}
	return steps{
		recaller: recall,
		finder: finder{
			plan: p, role: role, builder: builder, dispatcher: dispatcher, gate: settings.Gate(), intent: intent, head: head,
			check: func() checks.Result { return checks.Run(p.Loaded, files, settings.Personas, s.Invalid) },
		},
		judger: judger{builder: builder, dispatcher: dispatcher, code: files, head: head, rules: opinion.Rules{
			Gate: settings.Gate(), SecondOpinions: settings.SecondOpinion, Carried: role.Rechecks() && !p.SkipAuthor,
			Queued: head != s.Change.Commits.Head, Since: past.Since,
		}},
		concluder: concluder{known: knownParts(s, p, pull, slices.Concat(intentNotices, opt.Notices)), pull: pull, reviewed: reviewed, closeStore: store.Close},
	}, nil
}

func knownParts(s Subject, p *plan.Plan, pull PullRequestState, notices []string) reportParts {
	gate := s.Settings.Gate()
	gate.GapsAccepted = pull.GapsAccepted
	if pull.PullRequest != nil {
		gate.WhoMayWaive = s.Settings.WhoMayWaive()
	}
	return reportParts{
		commits: s.Change.Commits, pullRequest: pull.PullRequest, gate: gate, prices: s.Settings.Prices, gaps: p.Gaps(),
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
