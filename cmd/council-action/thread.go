package main

import (
	"context"
	"fmt"
	"os"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/scorecard"
)

// thread hands the pull request and its comments to the conductor, with notices about the commands in them.
func (j *reviewJob) thread(ctx context.Context) (conductor.Thread, []string) {
	discussion := j.comments()
	if discussion == nil {
		return conductor.Thread{}, nil
	}
	pr, commands := discussion.PullRequest, discussion.Commands(ctx, j.rules)
	t := conductor.Thread{
		PullRequest: &scorecard.PullRequest{Number: pr.Number, Head: pr.Head}, Description: pr.Description(),
		Waivers: ledgerWaivers(commands.Waivers), GapsAccepted: commands.GapsAccepted, Epoch: commands.Review,
	}
	if j.event.Whole(j.scope) {
		t.Owner = fmt.Sprintf("%s#%d %s", os.Getenv("GITHUB_REPOSITORY"), pr.Number, j.scope.Name)
		t.Ledger, t.Unread, t.Run = discussion.Ledger, discussion.Unread, j.event.OwnRun()
	}
	return t, commands.Notices
}

func ledgerWaivers(commented []ci.CommentWaiver) (all []ledger.Waiver) {
	for _, w := range commented {
		all = append(all, ledger.Waiver(w))
	}
	return all
}

// stored is how the publisher gets the ledger's next text.
func stored(update ledger.Update) func(ci.Stored) string {
	return func(now ci.Stored) string {
		if update == nil {
			return now.Ledger
		}
		return update(now.Ledger, ledgerWaivers(now.Waivers))
	}
}
