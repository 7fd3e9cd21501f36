package ci

import (
	"context"
	"slices"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// answerDisputes posts the answer to each dispute that was heard, beside its comment and once. If GitHub refuses one, the next run posts it.
func (d *Discussion) answerDisputes(ctx context.Context, r *scorecard.Report, page annotate.Page) error {
	comments := map[string]comment{}
	for _, c := range slices.Concat(d.comments, d.reviewComments, d.reviews) {
		comments[c.key()] = c
	}
	answered := map[string]bool{} // a line can have several findings, with one id
	for _, f := range r.Findings {
		for _, heard := range f.Disputes {
			marker := replyMarker("to the dispute of " + f.ID + " in " + heard.Comment)
			disputing, there := comments[heard.Comment]
			if !there || answered[marker] {
				continue
			}
			answered[marker] = true
			body := marker + annotate.DisputeAnswer(r, page, f, heard)
			if err := d.replyOnce(ctx, disputing, body, func(posted string) bool { return strings.HasPrefix(posted, strings.TrimSpace(marker)) }); err != nil {
				return err
			}
		}
	}
	return nil
}
