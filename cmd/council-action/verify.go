package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify RUN_DIR", Short: "Replay a saved run offline", Args: cobra.ExactArgs(1),
		Long: `Replay a saved run's hook decisions and verdict, without Codex or a network.

The result is verified (exit 0), mismatch (exit 1) or unverifiable (exit 1).`,
		Example: "  council-action verify .council/20270104-093000-1234567890",
		Run:     a.runE(func(_ context.Context, args []string) (bool, error) { return a.Verify(args[0]) }),
	}
}
