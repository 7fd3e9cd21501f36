package ci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// maxInline also bounds the edits of one run, to stay clear of the secondary rate limit.
const maxInline = 25

// inlineForm is the start of our review comments. Later runs read it, so it must go on matching those that were posted.
var inlineForm = regexp.MustCompile(`^(` + markerStart + `(\w+) finding (\w+) by \S* -->\r?\n)(✅ \*\*Fixed\*\*.*\n\r?\n)?`)

// thread is a review comment of ours.
type thread struct {
	comment
	key, finding string
	marker, text string
	fixed        bool
}

// threads returns our review comments, whichever name they were posted under.
func (d *Discussion) threads() (all []thread) {
	for _, c := range d.reviewComments {
		if m := inlineForm.FindStringSubmatch(c.Body); m != nil && d.ours(c) {
			all = append(all, thread{comment: c, key: m[2], finding: m[3], marker: m[1], text: c.Body[len(m[0]):], fixed: m[4] != ""})
		}
	}
	return all
}

func (t thread) isAbout(f scorecard.Checked) bool {
	return t.finding == f.ID || t.finding == f.FormerID
}

func (d *Discussion) ownThreads() []thread {
	return slices.DeleteFunc(d.threads(), func(t thread) bool { return t.key != d.key })
}

func hasThread(threads []thread, f scorecard.Checked) bool {
	return slices.ContainsFunc(threads, func(t thread) bool { return t.isAbout(f) })
}

func (d *Discussion) putInline(ctx context.Context, r *scorecard.Report, name string) error {
	if d.reviewErr != nil {
		return d.reviewErr
	}
	before := d.ownThreads()
	// The cap comes before the comparison, or every re-run would post 25 more.
	worst := slices.DeleteFunc(r.Open(), func(f scorecard.Checked) bool { return !f.InDiff })
	fresh := slices.DeleteFunc(worst[:min(len(worst), maxInline)], func(f scorecard.Checked) bool { return hasThread(before, f) })
	return errors.Join(d.postReview(ctx, r, name, fresh), d.markFixed(ctx, r, before))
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
	err := d.client.patience.writeOnce(ctx, func() error {
		_, _, err := d.client.api.PullRequests.CreateReview(ctx, d.client.owner, d.client.repo, d.number, review)
		return err
	}, stored(findings[0]))
	if status(err) != http.StatusUnprocessableEntity {
		return err
	}

	// One bad comment rejects the whole review, and GitHub does not say which. That one stays in the summary.
	for i, c := range review.Comments {
		err := d.client.patience.writeOnce(ctx, func() error {
			_, _, err := d.client.api.PullRequests.CreateComment(ctx, d.client.owner, d.client.repo, d.number, &github.PullRequestComment{
				CommitID: &r.Head, Path: c.Path, Body: c.Body, Side: c.Side, Line: c.Line, StartSide: c.StartSide, StartLine: c.StartLine,
			})
			return err
		}, stored(findings[i]))
		if err != nil && status(err) != http.StatusUnprocessableEntity {
			return err
		}
	}
	return nil
}

// markFixed edits our own comments, since resolving a thread would need contents: write.
// It takes the mark off again if a finding comes back.
func (d *Discussion) markFixed(ctx context.Context, r *scorecard.Report, threads []thread) error {
	edits := 0
	for _, t := range threads {
		is := func(status scorecard.Status) bool {
			return slices.ContainsFunc(r.Findings, func(f scorecard.Checked) bool { return f.Status == status && t.isAbout(f) })
		}
		var body string
		switch present := is(scorecard.Open) || is(scorecard.Waived); {
		case edits == maxInline:
			return nil
		case t.fixed && present:
			body = t.marker + t.text
		case !t.fixed && !present && is(scorecard.Fixed):
			body = fmt.Sprintf("%s✅ **Fixed** as of %.7s.\n\n%s", t.marker, r.Head, t.text)
		default:
			continue
		}
		edits++
		err := d.client.patience.retry(ctx, func() error {
			_, _, err := d.client.api.PullRequests.EditComment(ctx, d.client.owner, d.client.repo, t.ID, &github.PullRequestComment{Body: &body})
			return err
		})
		if err != nil && status(err) != http.StatusNotFound { // someone may have just deleted it
			return err
		}
	}
	return nil
}
