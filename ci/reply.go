package ci

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/council-action/council-action/annotate"
)

const (
	// visitors is the subject of the one reply that a pull request has for all who are neither its author nor have write access.
	visitors       = "for visitors"
	onlyOnce       = "Further commands from people without write access get no reply here."
	readOnlyAdvice = "On a fork's pull request, the job of a review or an inline comment has a read-only token, so it can neither reply nor re-run the review. " +
		"A command that was not refused counts from the next run: re-run the review's job, or post the command as a comment in the conversation."
)

// replyToOutsider answers someone without write access. Anyone can comment, and must not be able to make us post without end.
// So the author hears each of the few refusals once, and all others share one reply.
func (a Answerer) replyToOutsider(ctx context.Context, h *hearing) {
	login, first := h.comment.User.Login, h.refusals[0]
	answered := func(c comment) bool { return h.ours(c) && strings.HasPrefix(c.Body, replyMarker(visitors)) }
	switch {
	case strings.EqualFold(login, h.PullRequest.author):
		a.reply(ctx, h.Discussion, h.comment, "for "+login, first)
	case h.reviewErr != nil || slices.ContainsFunc(slices.Concat(h.comments, h.reviewComments), answered):
		a.Runner.Print(strings.Join(h.refusals, "\n"))
	default:
		a.reply(ctx, h.Discussion, h.comment, visitors, first, onlyOnce)
	}
}

func replyMarker(subject string) string { return markerStart + "reply " + subject + " -->\n" }

// foreseen reports whether err is the refusal of a write that nobody could have made work.
func (w written) foreseen(err error) bool { return w.readOnly && status(err) == http.StatusForbidden }

// react can be repeated, since GitHub keeps one reaction of a kind from each account.
func (a Answerer) react(ctx context.Context, to written, reaction string) {
	if to.isReview { // a review takes no reaction
		return
	}
	c, kind := a.Client, "issues"
	if to.onDiff {
		kind = "pulls"
	}
	a.Runner.warn("The comment got no reaction", "pull-requests: write", c.retrier.retry(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, c.path("%s/comments/%d/reactions", kind, to.ID), map[string]string{"content": reaction}, nil)
		return err
	}))
}

// reply posts beside the comment, unless we have said the same about this subject before.
// Its marker keeps it from being read as a command, whoever owns the token.
func (a Answerer) reply(ctx context.Context, d *Discussion, to written, subject string, says ...string) {
	if len(says) == 0 {
		return
	}
	text := strings.Join(says, " ")
	a.Runner.Print(text)
	body := replyMarker(subject) + strings.TrimSpace(annotate.Note(a.Name, text))
	err := d.replyOnce(ctx, to.comment, body, func(posted string) bool { return posted == body })
	switch {
	case !to.foreseen(err):
		a.Runner.warn("The reply was not written", "pull-requests: write", err)
	case slices.Contains(says, readOnlyAdvice):
		a.Runner.Warn("This job cannot write", text)
	default:
		a.Runner.Warn("This job cannot write", text+" "+readOnlyAdvice)
	}
}

// replyOnce posts body in a comment's thread, or else in the conversation, unless a comment of ours is the same.
func (d *Discussion) replyOnce(ctx context.Context, to comment, body string, same func(posted string) bool) error {
	said := func(comments []comment) bool {
		return slices.ContainsFunc(comments, func(c comment) bool { return d.ours(c) && same(c.Body) })
	}
	if said(d.comments) || said(d.reviewComments) {
		return nil
	}
	c := d.client
	path, read := c.path("issues/%d/comments", d.number), c.comments
	if to.onDiff { // GitHub takes replies to a thread's first comment only
		path, read = c.path("pulls/%d/comments/%d/replies", d.number, cmp.Or(to.Thread, to.ID)), c.reviewComments
	}
	return c.retrier.writeOnce(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, path, map[string]string{"body": body}, nil)
		return err
	}, func() (bool, error) {
		comments, err := read(ctx, d.number)
		return said(comments), err
	})
}
