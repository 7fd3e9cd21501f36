package ci

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// answerDisputes posts the answer to each dispute that was heard, beside its comment and once. If GitHub refuses one, the next run posts it.
func (d *Discussion) answerDisputes(ctx context.Context, r *scorecard.Report, page annotate.Page) (failures error) {
	comments := map[string]comment{}
	for _, c := range slices.Concat(d.comments, d.reviewComments, d.reviews) {
		comments[c.key()] = c
	}
	tried := map[string]bool{} // a line can have several findings, with one id
	for _, f := range r.Findings {
		for _, heard := range f.Disputes {
			marker := d.answerMarker(f.ID, heard.Comment)
			disputing, there := comments[heard.Comment]
			if !there || tried[marker] {
				continue
			}
			tried[marker] = true
			failures = errors.Join(failures, d.answerDispute(ctx, disputing, marker, annotate.DisputeAnswer(r, page, f, heard)))
		}
	}
	return failures
}

// answerDispute posts in the conversation if the thread takes no reply, as when its first comment was deleted.
func (d *Discussion) answerDispute(ctx context.Context, disputing comment, marker, text string) error {
	same := func(posted string) bool { return startsWithMarker(posted, marker) }
	err := d.replyOnce(ctx, disputing, marker+text, same)
	if disputing.onDiff && (status(err) == http.StatusNotFound || status(err) == http.StatusUnprocessableEntity) {
		return d.replyOnce(ctx, comment{}, marker+text, same)
	}
	return err
}

// answerMarker opens the answer to the dispute of a finding in a comment. Each review of a pull request gives its own.
func (d *Discussion) answerMarker(id, commentKey string) string {
	return replyMarker("to the dispute of " + id + " in " + commentKey + " from " + d.key)
}

// startsWithMarker leaves out the marker's line end, which an edit turns into CRLF.
func startsWithMarker(body, marker string) bool {
	return strings.HasPrefix(body, strings.TrimSpace(marker))
}

// answered reports whether a dispute has had its answer.
func (d *Discussion) answered(cmd postedCommand) bool {
	marker := d.answerMarker(cmd.id, cmd.in.key())
	return slices.ContainsFunc(slices.Concat(d.comments, d.reviewComments), func(c comment) bool { return d.ours(c) && startsWithMarker(c.Body, marker) })
}
