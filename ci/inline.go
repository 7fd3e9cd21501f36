package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// maxInline also bounds the edits of one run, to stay clear of the secondary rate limit.
const maxInline = 25

func (d *Discussion) putInline(ctx context.Context, r *scorecard.Report, name string) error {
	if d.reviewErr != nil {
		return d.reviewErr
	}
	before := d.ownThreads()
	// The cap comes before the comparison, or every re-run would post 25 more.
	worst := slices.DeleteFunc(r.Open(), func(f scorecard.Checked) bool { return !f.InDiff })
	fresh := slices.DeleteFunc(worst[:min(len(worst), maxInline)], func(f scorecard.Checked) bool { return hasThread(before, f) })
	return errors.Join(d.postReview(ctx, r, name, fresh), d.keepTrue(ctx, r, before))
}

func (d *Discussion) draft(r *scorecard.Report, f scorecard.Checked) *github.DraftReviewComment {
	marker := markerStart + fmt.Sprintf("%s finding %s by %s -->\n", d.key, f.ID, strings.Join(f.Personas, ","))
	c := &github.DraftReviewComment{Path: &f.Path, Body: new(marker + annotate.Inline(r, f)), Side: new("RIGHT"), Line: &f.EndLine}
	if f.StartLine < f.EndLine {
		c.StartSide, c.StartLine = c.Side, &f.StartLine
	}
	return c
}

func (d *Discussion) postReview(ctx context.Context, r *scorecard.Report, name string, findings []scorecard.Checked) error {
	if len(findings) == 0 {
		return nil
	}
	stored := func(f scorecard.Checked) func() (bool, error) {
		return func() (bool, error) {
			var err error
			d.reviewComments, err = d.client.reviewComments(ctx, d.number)
			return hasThread(d.ownThreads(), f), err
		}
	}
	review := &github.PullRequestReviewRequest{
		CommitID: &r.Head, Event: new("COMMENT"), Body: new(annotate.Note(name, "New findings are below. The summary comment has the verdict.")),
	}
	for _, f := range findings {
		review.Comments = append(review.Comments, d.draft(r, f))
	}
	err := d.client.retrier.writeOnce(ctx, func() error {
		_, _, err := d.client.api.PullRequests.CreateReview(ctx, d.client.owner, d.client.repo, d.number, review)
		return err
	}, stored(findings[0]))
	if status(err) != http.StatusUnprocessableEntity {
		return err
	}

	// One bad comment rejects the whole review, and GitHub does not say which. That one stays in the summary.
	var refused []string
	var cause error
	for i, c := range review.Comments {
		err := d.client.retrier.writeOnce(ctx, func() error {
			_, _, err := d.client.api.PullRequests.CreateComment(ctx, d.client.owner, d.client.repo, d.number, &github.PullRequestComment{
				CommitID: &r.Head, Path: c.Path, Body: c.Body, Side: c.Side, Line: c.Line, StartSide: c.StartSide, StartLine: c.StartLine,
			})
			return err
		}, stored(findings[i]))
		if status(err) == http.StatusUnprocessableEntity {
			refused = append(refused, findings[i].Ref())
			cause = cmp.Or(cause, err)
		} else if err != nil {
			return err
		}
	}
	if cause == nil {
		return nil
	}
	return fmt.Errorf("GitHub refused %d of %d, the first at %s. The summary comment has those findings. (%w)", len(refused), len(findings), refused[0], cause)
}
