// Package review is the flow of a review, one call for each step. It knows nothing of GitHub or of how a report looks.
package review

import (
	"context"
	"fmt"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/review/workspace"
)

// codexRunner is what a review needs of a delegate.Runner.
type codexRunner struct {
	version func() string
	session func(delegate.Workspace) dispatch.Delegator
}

// Run carries out a plan. Whatever goes wrong with a delegation, cancellation included, is a gap in the report.
func Run(ctx context.Context, s Subject, p *plan.Plan, opt Options) (Result, error) {
	session := func(w delegate.Workspace) dispatch.Delegator {
		return opt.Runner.Session(w, s.Settings.Model, s.Settings.Effort)
	}
	return carryOut(ctx, s, p, opt, codexRunner{opt.Runner.CodexVersion, session})
}

func carryOut(ctx context.Context, s Subject, p *plan.Plan, opt Options, codex codexRunner) (Result, error) {
	if remembers(s, opt) {
		return scan(ctx, s, p, opt, codex)
	}
	return run(ctx, s, p, opt, codex)
}

func run(ctx context.Context, s Subject, p *plan.Plan, opt Options, codex codexRunner) (Result, error) {
	steps, err := prepare(ctx, s, p, opt, codex)
	if err != nil {
		return Result{}, err
	}
	recalled := steps.recall(opt.PullRequest.Prior)
	found := steps.find(ctx, recalled)
	judged := steps.judge(ctx, recalled, found)
	return steps.conclude(ctx, recalled, found, judged)
}

// Ask delegates one request about the head, with the same personas, masking and sandbox as a review.
func Ask(ctx context.Context, s Subject, p *plan.Plan, request delegate.Request, opt Options) (delegate.Outcome, error) {
	w, err := workspace.New(ctx, workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets, Named: calls.RequestedFiles(request)})
	if err != nil {
		return delegate.Outcome{}, err
	}
	persona, err := s.Policy.Persona(request.Persona)
	if err != nil {
		return delegate.Outcome{}, policy.Usage(fmt.Errorf("persona: %w", err))
	}
	t, err := calls.NewBuilder(s.Change, s.InForce, p, w, opt.Version).Request(request, persona)
	if err != nil {
		return delegate.Outcome{}, err
	}
	return opt.Runner.Session(w, s.Settings.Model, s.Settings.Effort).Run(ctx, t), nil
}
