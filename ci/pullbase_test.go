package ci

import (
	"context"
	"errors"
	"testing"
)

// unreachable has the event's commits, and fails to fetch any branch.
type unreachable struct {
	Git
	err error
}

func (unreachable) Parents(context.Context, string) []string { return nil }

func (unreachable) Shallow(context.Context) bool { return false }

func (unreachable) Commit(_ context.Context, ref string) (string, error) { return ref, nil }

func (unreachable) MergeBase(_ context.Context, base, _ string) (string, error) { return base, nil }

func (u unreachable) Fetch(_ context.Context, refs ...string) (string, error) {
	if refs[0] == "refs/heads/release" {
		return "", u.err
	}
	return refs[0], nil
}

func TestABaseBranchThatCannotBeFetchedIsNotGuessed(t *testing.T) {
	outage := errors.New("the connection was reset")
	o := &origin{git: unreachable{err: outage}, client: &Client{attempt: attempt{number: 1}}}
	event := Event{Name: "pull_request", PullRequest: &PullRequest{Base: "stale", Head: "head", branch: "release"}}
	if base, err := o.pullBase(t.Context(), event, "head"); !errors.Is(err, outage) {
		t.Errorf("the base is %q, with the error %v", base, err)
	}
}
