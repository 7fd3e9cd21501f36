package ci

import (
	"context"
	"errors"
)

// pullBase returns where a pull request's change starts: at its merge base with the branch that it is for.
//
// The event's commits only hint at that branch. After the base is changed, GitHub serves the old test merge until
// the next push, and the base commit can lag too. Nor is it enough that a commit is on the branch: the tip of
// the default branch is on every branch that is stacked on it. So the branch's own tip decides.
func (o *origin) pullBase(ctx context.Context, e Event, head string) (string, error) {
	pull, err := o.currentPull(ctx, e)
	if err != nil {
		return "", err
	}
	hint := pull.Base
	if parents := o.git.Parents(ctx, e.SHA); e.Name == "pull_request" && len(parents) == 2 && parents[1] == head {
		hint = parents[0]
	}
	// The hint is nearly always the tip, and GitHub can be asked about it while the tip is still on its way.
	hinted, hintErr := o.mergeBase(ctx, hint, head)
	tip, err := o.branchTip(ctx, pull.branch)
	switch {
	case err == nil:
	case pull.branch == "" || noSuchRef(err): // the branch of a closed pull request may be gone
		tip = pull.Base
	default: // the base commit may be that of another branch, so to go by it could leave files out
		return "", err
	}
	if tip == hint {
		return hinted, hintErr
	}
	if start, err := o.mergeBase(ctx, tip, head); err != nil || start != head {
		return start, err
	}

	// It has been merged since, so only an earlier commit of the branch shows what it changed.
	if common, err := o.mergeBase(ctx, tip, hint); err == nil && common == hint {
		return hinted, hintErr
	}
	return o.mergeBase(ctx, pull.Base, head)
}

func noSuchRef(err error) bool {
	var fetch interface{ NoSuchRef() bool }
	return errors.As(err, &fetch) && fetch.NoSuchRef()
}

// currentPull returns the event's pull request, unless it is for another branch by now. A re-run is given the first attempt's event.
func (o *origin) currentPull(ctx context.Context, e Event) (*PullRequest, error) {
	if o.client.attempt.number == 1 {
		return e.PullRequest, nil
	}
	now, err := o.client.PullRequest(ctx, e.PullRequest.Number)
	if denied(err) || err == nil && now.branch == e.PullRequest.branch {
		return e.PullRequest, nil
	}
	return now, err
}

// branchTip fetches one of origin's branches. The default branch costs nothing, since its policy is needed anyway.
func (o *origin) branchTip(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	if ref == o.defaultBranch {
		return o.defaultTip(ctx)
	}
	return o.git.Fetch(ctx, ref)
}
