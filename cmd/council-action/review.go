package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/local"
)

// reviewFlags are all the settings but those that only mean something on GitHub.
const reviewFlags = `base-url key-header model effort config extends personas fail-on fail-on-gap exclude paths base head question
	timeout concurrency max-tokens max-cost context-window intent guidelines second-opinion name out-dir cache-dir shard collect`

var reportFormats = []string{"text", "json", "markdown", "sarif", "line", "rdjson", "prompt"}

// addChange gives cmd the flags that say what to review.
func addChange(cmd *cobra.Command) *local.Change {
	c := &local.Change{Given: addSettings(cmd, reviewFlags+" pull-request")}
	cmd.Flags().BoolVar(&c.Staged, "staged", false, "review what is staged, against HEAD")
	cmd.Flags().BoolVar(&c.Scan, "scan", false, "review every file as it stands, not a change")
	return c
}

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "review", Short: "Review a local checkout", Args: cobra.NoArgs,
		Long: `Review a local checkout, without calling GitHub's API.

The change is the working tree, untracked files too, against its merge base with
the default branch. If nothing differs, it is the last commit. --staged reviews
the index instead, and --pull-request fetches one from origin with git.
That asks the model afresh: "findings" prints what CI found on it.

The key comes from OPENAI_API_KEY, CODEX_API_KEY or an earlier "codex login".
OPENAI_BASE_URL stands in for --base-url.

The formats line (for editors) and rdjson (for reviewdog) list open findings,
with paths from the current folder. Gaps and the verdict go to standard error.
The format prompt is for a coding agent.`,
		Example: `  council-action review
  council-action review --staged --fix
  council-action review --pull-request 412
  council-action review --base v1.4.0 --fail-on high --format json
  council-action review --format rdjson | reviewdog -f=rdjson -reporter=gitlab-mr-discussion
  council-action review --scan --paths 'src/auth/**' --question 'Can a session be fixed?'
  council-action review --base-url http://localhost:11434/v1 --model gpt-oss:20b`,
	}
	change := addChange(cmd)
	cmd.Flags().BoolVar(&change.Fix, "fix", false, "apply the open findings' suggestions to the working tree")
	format := addFormat(cmd, reportFormats...)
	cmd.Run = a.runE(func(ctx context.Context, _ []string) (bool, error) {
		return a.Review(ctx, *change, *format)
	})
	return cmd
}
