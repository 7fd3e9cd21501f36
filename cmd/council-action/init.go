package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/starter"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write the workflows and a policy to start from", Args: cobra.NoArgs,
		Long: `Write two workflows and a short policy below .github at the repository's root,
and list the steps that remain. A file that is already there is left as it is.`,
		Run: a.does(func(ctx context.Context, _ []string) (exitCode, error) {
			repo, err := change.Open(ctx, ".")
			if err != nil {
				return 0, err
			}
			defer repo.Close()
			files, err := starter.Write(repo.Root)
			for _, f := range files {
				if f.Kept {
					fmt.Fprintf(a.out, "Kept %s, which is already there.\n", f.Path)
				} else {
					fmt.Fprintf(a.out, "Wrote %s, which %s.\n", f.Path, f.Purpose)
				}
			}
			if err == nil {
				_, err = io.WriteString(a.out, "\n"+starter.Steps)
			}
			return exitPassed, err
		}),
	}
}
