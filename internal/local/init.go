package local

import (
	"context"
	"fmt"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/starter"
)

// Init writes the workflows and a policy to start from, and lists the steps that remain.
func (t Terminal) Init(ctx context.Context) error {
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	pin := starter.OwnPin(ctx, t.Version)
	files, err := starter.Write(repo.Root, pin)
	for _, f := range files {
		if f.Kept {
			fmt.Fprintf(t.Out, "Kept %s, which is already there.\n", f.Path)
		} else {
			fmt.Fprintf(t.Out, "Wrote %s, which %s.\n", f.Path, f.Purpose)
		}
	}
	if err != nil {
		return err
	}
	return starter.WriteSteps(t.Out, repo.Root, files, pin)
}
