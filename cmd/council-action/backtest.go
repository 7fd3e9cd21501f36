package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/local"
)

func (a *app) backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backtest", Short: "Show what the gate would have done on past merges, and at what cost", Args: cobra.NoArgs,
		Long: `Review the default branch's last changes, each as its own pull request under
today's policy. A change is a merge, a squash or a commit made on the branch.

It says how many would have been blocked or incomplete, what a review costs, each
blocker, and how the count moves with fail-on. It exits 0 whatever it finds.

With --bugs, it reviews the newest changes that a later commit blames by its id:
"This reverts commit X", "Fixes: X", "a regression in X", "introduced in X". A
finding within three lines of the fix, or a block of a reverted change, is a hint
of a catch. Run it with two policies to compare models or rules.

--max-tokens and --max-cost hold for the whole run. Responses are reused, so a
second or an interrupted run pays nothing twice. The key is found as for review.`,
		Example: `  council-action backtest
  council-action backtest --last 50 --format markdown > backtest.md
  council-action backtest --bugs                          # what would it have caught?
  council-action backtest --config .github/council.yml    # try a policy before it is merged`,
	}
	last := cmd.Flags().String("last", "", fmt.Sprintf("`number` of changes to review (default %d)", local.UsualChanges))
	bugs := cmd.Flags().Bool("bugs", false, "review only changes that a later commit reverts or blames")
	format := addFormat(cmd, "text", "json", "markdown")
	forOneChange := strings.Fields("base question name shard collect")
	given := addSettings(cmd, strings.Join(slices.DeleteFunc(strings.Fields(reviewFlags), func(name string) bool { return slices.Contains(forOneChange, name) }), " "))
	cmd.Flag("head").Usage = "`ref` whose history to review, in place of the default branch"

	cmd.Run = a.runE(func(ctx context.Context, _ []string) (bool, error) {
		return true, a.Backtest(ctx, given, *last, *bugs, *format)
	})
	return cmd
}
