package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// ErrNoChange marks an event that says nothing of what to review.
var ErrNoChange = errors.New("names no change")

// Git is a checkout whose origin is the workflow's repository.
type Git interface {
	// Commit returns the commit that ref names in the checkout.
	Commit(ctx context.Context, ref string) (string, error)
	Parents(ctx context.Context, commit string) []string
	MergeBase(ctx context.Context, a, b string) (string, error)
	// Fetch gets refs or commits from origin, and returns the commit of the first.
	Fetch(ctx context.Context, refs ...string) (string, error)
	// ListAhead says that the files of commits will be asked for. It does not wait.
	ListAhead(ctx context.Context, commits ...string)
	Shallow(ctx context.Context) bool
	// Unshallow gets the whole history of commits.
	Unshallow(ctx context.Context, commits ...string) error
}

// Range is where a change starts and ends. Base is empty for a scan.
type Range struct{ Base, Head string }

// origin fetches commits. They are data: nothing is checked out.
type origin struct {
	git    Git
	client *Client
	// sha is the commit that is checked out.
	sha string
	// tip is defaultBranch's, once it is fetched.
	defaultBranch, tip string
}

// Change returns the commits that the event is about, and the default branch's tip, and fetches them.
// A ref in given takes the place of the event's commit.
func (e Event) Change(ctx context.Context, git Git, client *Client, given Range) (r Range, defaultTip string, err error) {
	if e.PullRequest == nil && !slices.Contains([]string{"merge_group", "push", "workflow_dispatch", "schedule"}, e.Name) {
		return r, "", fmt.Errorf("the event %s %w: set `pull-request`, "+
			"or run on pull_request, pull_request_target, merge_group, push, workflow_dispatch or schedule", e.Name, ErrNoChange)
	}
	o := e.origin(git, client)
	r.Head = e.Head
	if given.Head != "" {
		r.Head, err = o.resolve(ctx, given.Head)
		if err != nil {
			return r, "", fmt.Errorf("head: %w", err)
		}
	}
	r.Base, err = o.base(ctx, e, given.Base, r.Head)
	if err != nil {
		return r, "", err
	}
	if o.tip != "" {
		git.ListAhead(ctx, o.tip, r.Head) // the base may have yet to be fetched
	}
	defaultTip, err = o.defaultTip(ctx, r.Base, r.Head)
	if err != nil {
		return r, "", err
	}
	r.Head, err = git.Commit(ctx, r.Head) // a pushed tag is not yet a commit
	return r, defaultTip, err
}

// DefaultTip fetches the tip of the default branch, whose policy is in force.
func (e Event) DefaultTip(ctx context.Context, git Git) (string, error) {
	return e.origin(git, nil).defaultTip(ctx)
}

func (e Event) origin(git Git, client *Client) *origin {
	o := &origin{git: git, client: client, sha: e.SHA, defaultBranch: "HEAD"}
	if e.DefaultBranch != "" {
		o.defaultBranch = "refs/heads/" + e.DefaultBranch
	}
	return o
}

// defaultTip asks origin for the default branch once, and with it gets those of commits that the checkout lacks.
func (o *origin) defaultTip(ctx context.Context, commits ...string) (_ string, err error) {
	if missing := o.missing(ctx, commits...); o.tip == "" {
		o.tip, err = o.git.Fetch(ctx, append([]string{o.defaultBranch}, missing...)...)
	} else if len(missing) > 0 {
		_, err = o.git.Fetch(ctx, missing...)
	}
	if err != nil {
		return "", fmt.Errorf("the commits cannot be fetched from origin (the job needs `contents: read`, and a force-push may have removed them): %w", err)
	}
	return o.tip, nil
}

// base returns where the change starts, or "" for a scan.
func (o *origin) base(ctx context.Context, e Event, given, head string) (string, error) {
	switch {
	case given != "":
		tip, err := o.resolve(ctx, given)
		if err != nil {
			return "", fmt.Errorf("base: %w", err)
		}
		return o.mergeBase(ctx, tip, head)
	case e.PullRequest != nil:
		return o.pullBase(ctx, e, head)
	case e.Name == "push":
		return o.pushBase(ctx, e.Base, head, e.Ref == o.defaultBranch)
	default:
		return e.Base, nil
	}
}

// pushBase returns before, if the push only added to it. A diff from a commit that
// was pushed over would show what it held as removed, and what a rebase brought in as new.
func (o *origin) pushBase(ctx context.Context, before, head string, toDefault bool) (string, error) {
	if before == head || slices.Contains(o.git.Parents(ctx, head), before) {
		return before, nil
	}
	if before != "" {
		// This fails if before is gone, or shares no history with head.
		if fork, err := o.mergeBase(ctx, before, head); err == nil && (fork == before || toDefault) {
			return fork, nil
		}
	}
	if toDefault {
		return "", nil // its merge base with itself would leave nothing to review
	}
	tip, err := o.defaultTip(ctx)
	if err != nil {
		return "", err
	}
	return o.mergeBase(ctx, tip, head)
}

// resolve takes a branch, tag or commit from origin, and anything else, such as HEAD~3, from the history.
func (o *origin) resolve(ctx context.Context, ref string) (string, error) {
	if ref != "HEAD" {
		if sha, err := o.git.Fetch(ctx, cmp.Or(strings.TrimPrefix(ref, "origin/"), ref)); err == nil {
			return sha, nil
		}
	}
	sha, err := o.git.Commit(ctx, ref)
	if err != nil && o.git.Shallow(ctx) && o.git.Unshallow(ctx, o.sha) == nil {
		sha, err = o.git.Commit(ctx, ref)
	}
	if err != nil {
		return "", fmt.Errorf("%q is not a branch, tag or commit of this repository: check its spelling", ref)
	}
	return sha, nil
}

// mergeBase asks GitHub where the checkout has no history, and fetches the history only if GitHub cannot say.
func (o *origin) mergeBase(ctx context.Context, a, b string) (sha string, err error) {
	if o.git.Shallow(ctx) {
		// What is needed whatever the answer is fetched meanwhile. For a branch that is up to date, that is everything.
		var asking sync.WaitGroup
		asking.Go(func() { sha, err = o.client.mergeBase(ctx, a, b) })
		_, fetchErr := o.defaultTip(ctx, b)
		asking.Wait()
		if err == nil || fetchErr != nil {
			return sha, fetchErr
		}
		err = o.git.Unshallow(ctx, a, b)
	} else if missing := o.missing(ctx, a, b); len(missing) > 0 {
		_, err = o.git.Fetch(ctx, missing...)
	}
	if err != nil {
		return "", fmt.Errorf("the history cannot be fetched from origin: %w", err)
	}
	return o.git.MergeBase(ctx, a, b)
}

func (o *origin) missing(ctx context.Context, commits ...string) []string {
	return slices.DeleteFunc(commits, func(sha string) bool {
		if sha == "" {
			return true
		}
		_, err := o.git.Commit(ctx, sha)
		return err == nil
	})
}
