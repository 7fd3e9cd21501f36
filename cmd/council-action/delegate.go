package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/plan"
)

func (a *app) delegateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delegate", Short: "Delegate one request about the working tree", Args: cobra.NoArgs,
		Long: `Read one request as JSON on stdin, and write one response on stdout.

Exit codes: 0 the response is ok, 1 it failed, 2 the request is malformed.`,
		Example: `  echo '{"persona": "security-reviewer", "target": "src/login.ts:20-60",
         "question": "Can this be bypassed?", "context_files": []}' | council-action delegate`,
	}
	l := &local{given: addSettings(cmd, "base-url model effort config out-dir"), selection: change.Selection{Uncommitted: true}, say: a.say}
	cmd.Run = a.does(func(ctx context.Context, _ []string) (exitCode, error) {
		request, err := a.readRequest(ctx)
		if err != nil {
			return 0, policy.Usage(fmt.Errorf("malformed request: %w. Send one JSON object with persona, target and question, "+
				"and optionally context_files, sandbox and timeout_seconds", err))
		}
		return l.withResources(ctx, func(s review.Subject, p *plan.Plan, res *resources) (exitCode, error) {
			outcome, err := review.Ask(ctx, s, p, request, res.Options)
			if err == nil {
				err = res.folder.WriteDecisions(outcome.Decisions)
			}
			if err != nil {
				return 0, err
			}
			return exitUnless(outcome.Response.Status == delegate.OK), writeJSON(a.out, outcome.Response)
		})
	})
	return cmd
}

// readRequest gives up on Ctrl-C, which a read from a terminal would not.
func (a *app) readRequest(ctx context.Context) (delegate.Request, error) {
	var request delegate.Request
	done := make(chan error, 1)
	go func() {
		var err error
		request, err = delegate.ReadRequest(a.in)
		done <- err
	}()
	select {
	case err := <-done:
		return request, err
	case <-ctx.Done():
		return delegate.Request{}, ctx.Err()
	}
}
