package ci

import "slices"

// written is a comment that has just been posted or edited.
type written struct {
	comment
	// on is its pull request, and before its body until the edit, or "" if it is new.
	on     int
	before string
	// readOnly says that GitHub is expected to refuse this job's writes. On a fork, only a comment in the conversation starts a job that can write.
	readOnly bool
}

// written returns what an event has put on an open pull request, or nil.
func (p payload) written(event string) *written {
	var w written
	switch {
	case event == issueComment && p.Comment != nil && p.Issue.PullRequest != nil && p.Issue.State != "closed":
		w = written{comment: *p.Comment, on: p.Issue.Number}
	case event == issueComment || p.PullRequest == nil || p.PullRequest.State == "closed":
		return nil
	case event == reviewComment && p.Comment != nil:
		w = written{comment: *p.Comment, on: p.PullRequest.Number, readOnly: p.PullRequest.pullRequest().fork}
		w.onDiff = true
	case event == pullReview && p.Review != nil && !p.Review.pending():
		w = written{comment: p.Review.body(), on: p.PullRequest.Number, readOnly: p.PullRequest.pullRequest().fork}
	default:
		return nil
	}
	switch {
	case p.Action == "created" || p.Action == "submitted":
		return &w
	case p.Action == "edited" && p.Changes.Body != nil:
		w.before = p.Changes.Body.From
		return &w
	default:
		return nil
	}
}

// earlier returns the comment as it was before the edit.
func (w written) earlier() comment {
	c := w.comment
	c.Body = w.before
	return c
}

// changesCommands reports whether a command has come, gone or changed.
func (w written) changesCommands() bool {
	now, before := w.commands(), w.earlier().commands()
	return slices.ContainsFunc(now, func(c command) bool { return !c.among(before) }) ||
		slices.ContainsFunc(before, func(c command) bool { return !c.among(now) })
}

// onlyIn returns the commands of one version of a comment that another lacks.
func (d *Discussion) onlyIn(version, other comment) []postedCommand {
	others := other.commands()
	return slices.DeleteFunc(d.commandsIn(version), func(cmd postedCommand) bool { return cmd.typed.among(others) })
}

// among reports whether one of the others asks for the same. What follows `review` means nothing.
func (c command) among(others []command) bool {
	return slices.ContainsFunc(others, func(o command) bool {
		return c.verb == o.verb && c.misplaced == o.misplaced && (c.verb == reviewAgain || c.id == o.id && c.reason == o.reason)
	})
}
