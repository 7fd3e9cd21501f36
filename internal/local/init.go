package local

import (
	"context"
	"fmt"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/starter"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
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
	t.listRules(ctx, repo)
	return starter.WriteSteps(t.Out, repo.Root, files, pin)
}

// listRules names the rules that the team already has. A fault in them does not undo what Init has written.
func (t Terminal) listRules(ctx context.Context, repo *change.Repo) {
	tip := repo.DefaultBranch(ctx)
	everyFile, err := review.Read(ctx, repo, change.Commits{Head: tip, Tree: tip, Policy: tip}, policy.Request{})
	if err != nil {
		t.Say(fmt.Sprintf("The default branch's rules cannot be listed: %v", err))
		return
	}
	if found := everyFile.Guidelines(); len(found) > 0 {
		fmt.Fprint(t.Out, "\nReviews will follow the rules in these files, as the default branch has them:\n")
		for _, file := range found {
			fmt.Fprintf(t.Out, "  %s\n", annotate.Printable(oneLine(file.Path)))
		}
	}
	for _, notice := range everyFile.Notices {
		fmt.Fprintf(t.Out, "note: %s\n", annotate.Printable(notice))
	}
}
