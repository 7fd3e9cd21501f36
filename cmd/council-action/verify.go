package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/runfolder"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify RUN_DIR", Short: "Replay a saved run offline", Args: cobra.ExactArgs(1),
		Long: `Replay a saved run's hook decisions and verdict, without Codex or a network.

The result is verified (exit 0), mismatch (exit 1) or unverifiable (exit 1).`,
		Example: "  council-action verify .council/20270104-093000-1234567890",
		Run: a.does(func(_ context.Context, args []string) (exitCode, error) {
			if info, err := os.Stat(args[0]); err != nil || !info.IsDir() {
				return 0, policy.Usage(fmt.Errorf("%s is not a folder: name one of the run folders in .council", args[0]))
			}
			result, reason := runfolder.Folder(args[0]).Verify()
			_, err := fmt.Fprintf(a.out, "%s: %s\n", result, annotate.Printable(reason))
			return exitUnless(result == runfolder.Verified), err
		}),
	}
}
