package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/policy"
)

// gitSettings lets our fetches work after a checkout with persist-credentials: false.
func gitSettings(token string) []change.Setting {
	settings := []change.Setting{{Key: "safe.directory", Value: "*"}} // in a container job, another user owns the checkout
	if server := os.Getenv("GITHUB_SERVER_URL"); server != "" && token != "" {
		header := "http." + server + "/.extraheader"
		// The empty value drops a header that the checkout stored. GitHub refuses a request with two.
		settings = append(settings, change.Setting{Key: header},
			change.Setting{Key: header, Value: "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))})
	}
	return settings
}

// origin turns an event into commits, and fetches them. They are data: nothing is checked out.
type origin struct {
	repo   *change.Repo
	client *ci.Client
}

func (o origin) commits(ctx context.Context, e ci.Event, inputs policy.Settings) (c conductor.Commits, err error) {
	if e.PullRequest == nil && !slices.Contains([]string{"merge_group", "push", "workflow_dispatch", "schedule"}, e.Name) {
		return c, conductor.Usage(fmt.Errorf("the event %s names no change: set `pull-request`, "+
			"or run on pull_request, pull_request_target, merge_group, push, workflow_dispatch or schedule", e.Name))
	}
	if c.Head = e.Head; inputs.Head != "" {
		if c.Head, err = o.resolve(ctx, inputs.Head); err != nil {
			return c, fmt.Errorf("head: %w", err)
		}
	}
	defaultBranch := "HEAD"
	if e.DefaultBranch != "" {
		defaultBranch = "refs/heads/" + e.DefaultBranch
	}
	if c.Base, err = o.base(ctx, e, inputs.Base, c.Head, defaultBranch); err != nil {
		return c, err
	}
	if c.Policy, err = o.repo.Fetch(ctx, append([]string{defaultBranch}, o.missing(ctx, c.Base, c.Head)...)...); err != nil {
		return c, fmt.Errorf("the commits cannot be fetched from origin (the job needs `contents: read`, and a force-push may have removed them): %w", err)
	}
	c.Head, err = o.repo.Commit(ctx, c.Head) // a pushed tag is not yet a commit
	c.Files = c.Head
	return c, err
}

// base returns where the change starts, or "" for a scan.
func (o origin) base(ctx context.Context, e ci.Event, given, head, defaultBranch string) (string, error) {
	switch {
	case given != "":
		tip, err := o.resolve(ctx, given)
		if err != nil {
			return "", fmt.Errorf("base: %w", err)
		}
		return o.mergeBase(ctx, tip, head)
	case e.PullRequest != nil:
		tip := e.PullRequest.Base
		// The event's base can be older than the one that GitHub merged with.
		if parents := o.repo.Parents(ctx, e.SHA); e.Name == "pull_request" && len(parents) == 2 && parents[1] == head {
			tip = parents[0]
		}
		return o.mergeBase(ctx, tip, head)
	case e.Name != "push":
		return e.Base, nil
	}

	if e.Base != "" {
		if before, err := o.repo.Fetch(ctx, e.Base); err == nil {
			return before, nil
		}
	}
	if e.Ref == defaultBranch {
		return "", nil // its merge base with itself would leave nothing to review
	}
	tip, err := o.repo.Fetch(ctx, defaultBranch)
	if err != nil {
		return "", err
	}
	return o.mergeBase(ctx, tip, head)
}

// resolve takes a branch, tag or commit from origin, and anything else, such as HEAD~3, from the history.
func (o origin) resolve(ctx context.Context, ref string) (string, error) {
	if ref != "HEAD" {
		if sha, err := o.repo.Fetch(ctx, cmp.Or(strings.TrimPrefix(ref, "origin/"), ref)); err == nil {
			return sha, nil
		}
	}
	sha, err := o.repo.Commit(ctx, ref)
	if err != nil && o.repo.Shallow(ctx) && o.repo.Unshallow(ctx, os.Getenv("GITHUB_SHA")) == nil {
		sha, err = o.repo.Commit(ctx, ref)
	}
	if err != nil {
		return "", fmt.Errorf("%q is not a branch, tag or commit of this repository: check its spelling", ref)
	}
	return sha, nil
}

// mergeBase asks GitHub where the checkout has no history, and fetches the history only if GitHub cannot say.
func (o origin) mergeBase(ctx context.Context, a, b string) (sha string, err error) {
	if o.repo.Shallow(ctx) {
		if sha, err = o.client.MergeBase(ctx, a, b); err == nil {
			return sha, nil
		}
		err = o.repo.Unshallow(ctx, a, b)
	} else if missing := o.missing(ctx, a, b); len(missing) > 0 {
		_, err = o.repo.Fetch(ctx, missing...)
	}
	if err != nil {
		return "", fmt.Errorf("the history cannot be fetched from origin: %w", err)
	}
	return o.repo.MergeBase(ctx, a, b)
}

func (o origin) missing(ctx context.Context, commits ...string) []string {
	return slices.DeleteFunc(commits, func(sha string) bool {
		if sha == "" {
			return true
		}
		_, err := o.repo.Commit(ctx, sha)
		return err == nil
	})
}
