package main

import (
	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/action"
)

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "action", Short: "Review and publish in a GitHub workflow (what action.yml runs)", Args: cobra.NoArgs,
		Long: "Read the workflow's event and the INPUT_<NAME> variables, review the change, and publish the result.",
		Run: func(cmd *cobra.Command, _ []string) {
			a.code = codeOf(action.Run(cmd.Context(), a.Out, a.Version))
		},
	}
}
