package main

import (
	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/action"
)

func (a *app) actionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "action", Short: "Review and publish in a GitHub workflow (what action.yml runs)", Args: cobra.NoArgs,
		Long: "Read the workflow's event and the INPUT_<NAME> variables, review the change, and publish the result.",
	}
	onlyAsk := cmd.Flags().Bool("will-review", false, "post nothing, and exit 0 only if the event is a comment whose job will call a model")
	cmd.Run = func(cmd *cobra.Command, _ []string) {
		if *onlyAsk {
			a.code = codeOf(action.WillReview(cmd.Context()), nil)
			return
		}
		a.code = codeOf(action.Run(cmd.Context(), a.Out, a.Version))
	}
	return cmd
}
