package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write the workflows and a policy to start from", Args: cobra.NoArgs,
		Long: `Write two workflows and a short policy below .github at the repository's root,
and list the steps that remain. The workflows use this version of the action.
A file that is already there is left as it is.`,
		Run: a.runE(func(ctx context.Context, _ []string) (bool, error) { return true, a.Init(ctx) }),
	}
}
