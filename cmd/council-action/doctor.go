package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Test Codex, the sign-in, the sandbox and the hooks", Args: cobra.NoArgs,
		Long: `Test everything that a review needs, then make one tiny real delegation with
the call that reviews make, for each model that the policy uses. Each costs a
few thousand tokens.`,
		Example: `  council-action doctor
  council-action doctor --base-url http://localhost:11434/v1 --model gpt-oss:20b`,
	}
	given := addSettings(cmd, "base-url key-header model effort config extends")
	cmd.Run = a.runE(func(ctx context.Context, _ []string) (bool, error) {
		return a.Doctor(ctx, given)
	})
	return cmd
}
