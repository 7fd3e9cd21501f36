package ci

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// inlineForm is the start of our review comments. Later runs read it, so it must never change.
var inlineForm = regexp.MustCompile(`^(` + markerStart + `(\w+) finding (\w+) by (\S*) -->\n)(✅ \*\*Fixed\*\*.*\n\n)?`)

// posted is a review comment of ours.
type posted struct {
	id           int64
	path         string
	personas     []string
	marker, text string
	fixed        bool
}

// postedInline returns our review comments by finding id.
func (t *thread) postedInline(ctx context.Context) (map[string]posted, error) {
	comments, err := allPages(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return t.api.PullRequests.ListComments(ctx, t.owner, t.repo, t.number, &github.PullRequestListCommentsOptions{ListOptions: page})
	})
	byFinding := map[string]posted{}
	for _, c := range comments {
		if m := inlineForm.FindStringSubmatch(c.GetBody()); m != nil && m[2] == t.key && t.ours(c.GetUser()) {
			byFinding[m[3]] = posted{c.GetID(), c.GetPath(), strings.Split(m[4], ","), m[1], c.GetBody()[len(m[0]):], m[5] != ""}
		}
	}
	return byFinding, err
}

func (t *thread) putInline(ctx context.Context, r *scorecard.Report, name string) error {
	before, err := t.postedInline(ctx)
	if err != nil {
		return err
	}
	// The cap comes before the comparison, or every re-run would post 25 more.
	worst := slices.DeleteFunc(r.Open(), func(f scorecard.Checked) bool { return !f.InDiff })
	fresh := slices.DeleteFunc(worst[:min(len(worst), maxInline)], func(f scorecard.Checked) bool { return before[f.ID].id != 0 })
	return errors.Join(t.postReview(ctx, r, name, fresh), t.markFixed(ctx, r, before))
}

func (t *thread) draft(r *scorecard.Report, f scorecard.Checked) *github.DraftReviewComment {
	marker := markerStart + fmt.Sprintf("%s finding %s by %s -->\n", t.key, f.ID, strings.Join(f.Personas, ","))
	d := &github.DraftReviewComment{Path: &f.Path, Body: new(marker + annotate.Inline(r, f)), Side: new("RIGHT"), Line: &f.EndLine}
	if f.StartLine < f.EndLine {
		d.StartSide, d.StartLine = d.Side, &f.StartLine
	}
	return d
}

func (t *thread) postReview(ctx context.Context, r *scorecard.Report, name string, findings []scorecard.Checked) error {
	if len(findings) == 0 {
		return nil
	}
	stored := func(f scorecard.Checked) func() (bool, error) {
		return func() (bool, error) {
			now, err := t.postedInline(ctx)
			return now[f.ID].id != 0, err
		}
	}
	review := &github.PullRequestReviewRequest{
		CommitID: &r.Head, Event: new("COMMENT"), Body: new(annotate.Note(name, "New findings are below. The summary comment has the verdict.")),
	}
	for _, f := range findings {
		review.Comments = append(review.Comments, t.draft(r, f))
	}
	err := writeOnce(ctx, func() error {
		_, _, err := t.api.PullRequests.CreateReview(ctx, t.owner, t.repo, t.number, review)
		return err
	}, stored(findings[0]))
	if status(err) != http.StatusUnprocessableEntity {
		return err
	}

	// One bad comment rejects the whole review, and GitHub does not say which. That one stays in the summary.
	for i, d := range review.Comments {
		err := writeOnce(ctx, func() error {
			_, _, err := t.api.PullRequests.CreateComment(ctx, t.owner, t.repo, t.number, &github.PullRequestComment{
				CommitID: &r.Head, Path: d.Path, Body: d.Body, Side: d.Side, Line: d.Line, StartSide: d.StartSide, StartLine: d.StartLine,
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
func (t *thread) markFixed(ctx context.Context, r *scorecard.Report, before map[string]posted) error {
	edits := 0
	for _, id := range slices.Sorted(maps.Keys(before)) {
		c, body := before[id], ""
		i := slices.IndexFunc(r.Findings, func(f scorecard.Checked) bool { return f.ID == id })
		switch {
		case edits == maxInline:
			return nil
		case i < 0 && !c.fixed && reviewedAgain(r, c):
			body = fmt.Sprintf("%s✅ **Fixed**: a review of %.7s no longer finds this.\n\n%s", c.marker, r.Head, c.text)
		case i >= 0 && c.fixed && r.Findings[i].Status == scorecard.Open:
			body = c.marker + c.text
		default:
			continue
		}
		edits++
		if err := writeOnce(ctx, func() error {
			_, _, err := t.api.PullRequests.EditComment(ctx, t.owner, t.repo, c.id, &github.PullRequestComment{Body: &body})
			return err
		}, repeatable); err != nil {
			return err
		}
	}
	return nil
}

func reviewedAgain(r *scorecard.Report, c posted) bool {
	for _, persona := range c.personas {
		if !slices.ContainsFunc(r.Scorecards, func(card scorecard.Scorecard) bool { return card.Persona == persona }) {
			return false
		}
	}
	return slices.Contains(r.Files, scorecard.File{Path: c.path, Status: scorecard.FileReviewed}) &&
		!slices.ContainsFunc(r.Gaps, func(g scorecard.Gap) bool { return !g.Recovered && slices.Contains(g.Files, c.path) })
}
