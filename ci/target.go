package ci

import (
	"context"
	"strings"
)

const scanSuffix = " (scan)"

// Scope is what the inputs make of an event's review.
type Scope struct {
	Name string
	// Narrowed says that they pick the files or commits, and Loosened that they could pass what the policy would stop.
	Narrowed, Loosened bool
}

// Task is what an event asks of the action.
type Task int

// The tasks.
const (
	// ReviewChange reviews the event's change.
	ReviewChange Task = iota
	// AnswerComment answers the commands in a comment.
	AnswerComment
	// DoNothing is for a pull request that is closed.
	DoNothing
)

// Task says what the event asks for. named says that the inputs name a pull request, which is then always reviewed.
func (e Event) Task(named bool) Task {
	switch {
	case named:
		return ReviewChange
	case e.Name == issueComment || e.Name == reviewComment || e.Name == pullReview:
		return AnswerComment
	case e.closed:
		return DoNothing
	default:
		return ReviewChange
	}
}

// About returns the event as if it were about a pull request, which it looks up unless number is 0 or the event's own.
func (e Event) About(ctx context.Context, client *Client, number int) (_ Event, err error) {
	if number != 0 && (e.PullRequest == nil || e.PullRequest.Number != number) {
		e.run, e.action = 0, "" // the event says nothing of this pull request, and running it again would not be its job
		e.PullRequest, err = client.PullRequest(ctx, number)
		if err == nil {
			e.Head = e.PullRequest.Head
		}
	}
	return e, err
}

// Whole reports whether the review covers a whole pull request or merge group. Any other is a scan, and cannot stand in for the required check.
func (e Event) Whole(s Scope) bool {
	// On a pull request's own events, the inputs are the workflow's. On any other, someone may have typed them.
	typed := !strings.HasPrefix(e.Name, "pull_request") && e.Name != "merge_group" && !e.commanded
	return (e.PullRequest != nil || e.Name == "merge_group") && !s.Narrowed && (!typed || !s.Loosened)
}

// Target says where the event's review is published.
func (e Event) Target(s Scope) Target {
	t := Target{Name: s.Name, Head: e.Head, defaultBranch: e.DefaultBranch, noCheck: e.commanded, readOnly: e.fromFork()}
	if e.PullRequest != nil {
		t.PullRequest = e.PullRequest.Number
	} else {
		t.Queued = e.Queued
	}
	if !e.Whole(s) {
		t.Name += scanSuffix
	}
	return t
}
