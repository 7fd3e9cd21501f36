package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "plan", Short: "Show what review would delegate and skip, without calling a model", Args: cobra.NoArgs,
		Example: `  council-action plan
  council-action plan --config .github/council.yml    # check a policy before it is merged`,
	}
	change := addChange(cmd)
	format := addFormat(cmd, "text", "json")
	cmd.Run = a.runE(func(ctx context.Context, _ []string) (bool, error) {
		return true, a.Plan(ctx, *change, *format)
	})
	return cmd
}
