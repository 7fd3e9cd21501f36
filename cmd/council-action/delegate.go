package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) delegateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delegate", Short: "Delegate one request about the working tree", Args: cobra.NoArgs,
		Long: `Read one request as JSON on stdin, and write one response on stdout.

Exit codes: 0 the response is ok, 1 it failed, 2 the request is malformed.`,
		Example: `  echo '{"persona": "security-reviewer", "target": "src/login.ts:20-60",
         "question": "Can this be bypassed?", "context_files": []}' | council-action delegate`,
	}
	given := addSettings(cmd, "base-url key-header model effort config out-dir")
	cmd.Run = a.runE(func(ctx context.Context, _ []string) (bool, error) {
		return a.Delegate(ctx, given)
	})
	return cmd
}
