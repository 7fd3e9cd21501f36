package delegate

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/internal/codex/relay"
	"github.com/council-action/council-action/internal/codex/shell"
	"github.com/council-action/council-action/scorecard"
)

// codexRun is one run of Codex, as Codex, the hooks and the relay saw it.
type codexRun struct {
	// Result is masked.
	codex.Result
	cause   codex.Cause
	hooks   hook.Observed
	traffic relay.Report
}

// callRelayed runs Codex once through the relay. The error is a *fault if we stopped it ourselves.
func (s *Session) callRelayed(ctx context.Context, d *delegation, schema string) (codexRun, error) {
	route, _ := s.runner.route() // the preflight has passed
	mask := s.newConversationMask()
	lease := route.relay.Lease(relay.Terms{
		CacheKey: d.cacheKey(),
		Admit:    d.admit,
		Left:     d.clock.left,
		Ready:    func(ctx context.Context) error { return s.waitForCopy(ctx, d) },

		MaskResult: mask.result,
	})
	provider := codex.Provider{RelayURL: route.relay.URL(), Token: lease.Token}
	run, err := s.runCodex(ctx, d, schema, provider, mask, func() bool { return lease.Report().Commentary })
	lease.Close()
	run.traffic = lease.Report()
	run.traffic.Model = cmp.Or(run.traffic.Model, d.Model)
	if f := run.traffic.Failure; f != nil { // the provider's own words say more than Codex's
		run.Failure, run.cause = s.maskDiagnostic(f.Message), f.Cause
	}
	return run, cmp.Or(err, run.traffic.Stopped)
}

// admit asks the budget, if there is one. Its error is a *fault.
func (d *delegation) admit(ctx context.Context, model string, estimatedTokens int) (func(Spent), error) {
	if d.Budget == nil {
		return func(Spent) {}, nil
	}
	defer d.clock.hold()()
	settle, err := d.Budget.Admit(ctx, model, estimatedTokens)
	if err != nil {
		return nil, cmp.Or(cancelled(ctx), &fault{class: scorecard.OverBudget, cause: err.Error()})
	}
	return settle, nil
}

// waitForCopy's error is a *fault.
func (s *Session) waitForCopy(ctx context.Context, d *delegation) error {
	defer d.clock.hold()()
	if f := s.copy.wait(ctx); f != nil {
		return f
	}
	return nil
}

// wire serves handler on a socket in dir, and returns the hooks that lead there.
func (r *Runner) wire(ctx context.Context, handler *hook.Handler, dir string) (hooks codex.Hooks, stop func(), err error) {
	socket := filepath.Join(dir, "hook")
	stop, err = handler.Serve(ctx, socket)
	command := shell.Quote(r.cfg.Program) + " hook " + shell.Quote(socket)
	return codex.NewHooks(command, hook.Timeout, hook.PreToolUse, hook.PostToolUse, hook.Stop), stop, err
}

// runCodex runs it in a home of its own.
func (s *Session) runCodex(ctx context.Context, d *delegation, schema string, provider codex.Provider, mask conversationMask, commentary func() bool) (codexRun, error) {
	scratch, err := s.runner.scratch()
	if err != nil {
		return codexRun{}, err
	}
	defer os.RemoveAll(scratch)
	handler := &hook.Handler{
		Delegation: d.Response.DelegationID, Shape: d.shape(), Dir: s.copy.dir, Holds: d.Holds, Commentary: commentary,
		Mask: mask.code, Meet: mask.Meet, Relayed: provider.RelayURL != "",
	}
	hooks, stop, err := s.runner.wire(ctx, handler, scratch)
	if err != nil {
		return codexRun{}, err
	}
	// The preflight has passed, so these cannot fail.
	install, _ := s.runner.install()
	flags, _ := s.runner.flags()
	result, err := install.Exec(ctx, filepath.Join(scratch, "home"), codex.Call{
		Setup: codex.Setup{
			Provider: provider, Model: d.Model, Effort: d.Effort, Instructions: instructions(s.copy.hasBase),
			Dir: s.copy.dir, Private: s.runner.cfg.Private, Hooks: hooks,
		},
		Flags: flags, Prompt: s.runner.ownKeys.inCode.Mask(d.prompt(s.copy.hasBase)), Schema: schema,
	})
	stop()
	for _, said := range []*string{&result.Failure, &result.Garbled, &result.Stderr} {
		*said = s.maskDiagnostic(*said)
	}
	return codexRun{Result: result, hooks: handler.Observed()}, err
}
