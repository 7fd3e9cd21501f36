package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/local"
)

func (a *app) statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "stats [OWNER/REPO ...]", Short: "Show what the gate caught, held up and cost",
		Long: `Show the gate's own record, from our comments on pull requests: was it right, was
it in the way, what did it cost, and what should we teach it? It needs no model
and no checkout. With no name, it reads the repository of origin.

A pull request is counted if its last run was in the period, and is then
counted whole, with its earlier runs.

The token is GH_TOKEN, or else GITHUB_TOKEN, and the API is at GITHUB_API_URL.
What cannot be read is named, and the rest is reported. It exits 0 unless
nothing could be read.`,
		Example: `  council-action stats
  council-action stats acme/shop acme/api --since 4w
  council-action stats --org acme --since 2026-01-01 --until 2026-02-01 --format csv > gate.csv`,
	}
	var survey local.Survey
	cmd.Flags().StringSliceVar(&survey.Organisations, "org", nil, "read every repository of the organisation with this `name`")
	cmd.Flags().StringVar(&survey.Since, "since", local.UsualPeriod, "`start` of the period: 12h, 30d, 4w, 6mo, or a date")
	cmd.Flags().StringVar(&survey.Until, "until", "", "`end` of the period, in the same forms, if not now; a date is not part of it")
	cmd.Flags().StringSliceVar(&survey.Logins, "login", nil, "`name` of an app or user whose comments are ours, besides github-actions[bot]")
	format := addFormat(cmd, "text", "markdown", "json", "csv")

	cmd.Run = a.runE(func(ctx context.Context, args []string) (bool, error) {
		survey.Repositories = args
		return true, a.Stats(ctx, survey, *format)
	})
	return cmd
}
