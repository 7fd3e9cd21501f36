package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/local"
)

func (a *app) findingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "findings --pull-request N", Short: "Print the findings that CI holds on a pull request", Args: cobra.NoArgs,
		Long: `Print the findings that CI holds on a pull request, from the ledger in our
comment. It calls no model, needs no Codex, and exits as the gate did. A head
that has no recorded review does not pass.

A number means a pull request of origin's repository. A URL needs no checkout.
The token is GH_TOKEN, then GITHUB_TOKEN, and the address is GITHUB_API_URL.

The formats are those of "review". The format prompt is for a coding agent.`,
		Example: `  council-action findings --pull-request 412
  council-action findings --pull-request 412 --format prompt > findings.md
  council-action findings --pull-request https://github.com/acme/shop/pull/412 --format json`,
	}
	var lookup local.Lookup
	cmd.Flags().StringVar(&lookup.PullRequest, "pull-request", "", "`number` or URL of the pull request")
	_ = cmd.MarkFlagRequired("pull-request") // the flag exists
	cmd.Flags().StringSliceVar(&lookup.Logins, "login", nil, "`account` that the workflow comments as, if not github-actions[bot]")
	lookup.Given = addSettings(cmd, "name workflow")
	cmd.Flags().Lookup("workflow").Usage = "`file` of the review's workflow, whose jobs stand in for a fork's check (default council.yml)"
	format := addFormat(cmd, reportFormats...)
	cmd.Run = a.runE(func(ctx context.Context, _ []string) (bool, error) {
		return a.Findings(ctx, lookup, *format)
	})
	return cmd
}
