package ci

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// staleThread is a thread that no longer says what the report does.
type staleThread struct {
	thread
	now scorecard.Checked
}

// keepTrue edits each thread whose finding was fixed, came back, or has another severity or claim.
// It marks a thread as fixed, since resolving it would need contents: write.
func (d *Discussion) keepTrue(ctx context.Context, r *scorecard.Report, threads []thread) error {
	var stale []staleThread
	var comments []comment
	for _, t := range threads {
		if f, found := t.subject(r); found && t.misstates(r, f) && len(stale) < maxInline {
			stale = append(stale, staleThread{t, f})
			comments = append(comments, t.comment)
		}
	}
	edits, unknown := d.client.lastEdits(ctx, comments...)
	for _, t := range stale {
		last, known := edits[t.comment.key()]
		if !known {
			continue // our edit would hide whose the last one was
		}
		body := t.revised(r, last)
		err := d.client.retrier.retry(ctx, func() error {
			_, _, err := d.client.api.PullRequests.EditComment(ctx, d.client.owner, d.client.repo, t.ID, &github.PullRequestComment{Body: &body})
			return err
		})
		if err != nil && status(err) != http.StatusNotFound { // someone may have just deleted it
			return err
		}
	}
	return unknown
}

// subject returns the finding that a thread should show. One line can have several, with one id.
func (t thread) subject(r *scorecard.Report) (scorecard.Checked, bool) {
	for _, status := range []scorecard.Status{scorecard.Open, scorecard.Waived, scorecard.Fixed} {
		if i := slices.IndexFunc(r.Findings, func(f scorecard.Checked) bool { return f.Status == status && t.isAbout(f) }); i >= 0 {
			return r.Findings[i], true
		}
	}
	return scorecard.Checked{}, false
}

func (t thread) misstates(r *scorecard.Report, f scorecard.Checked) bool {
	if f.Status == scorecard.Fixed {
		return !t.fixed
	}
	return t.fixed || !t.claims(r, f)
}

func (t thread) claims(r *scorecard.Report, f scorecard.Checked) bool {
	return annotate.ReadInline(t.text).Says(annotate.ReadInline(annotate.Inline(r, f)))
}

// revised returns the body that the thread should have. Once we have edited it, it reads as all ours, so nothing that another person wrote may stay.
func (t staleThread) revised(r *scorecard.Report, last edit) string {
	next, f := t.thread, t.now
	next.past = t.endedPeriods(last)
	foreign := last.byOther(t.comment)
	if foreign || f.Status != scorecard.Fixed && !t.claims(r, f) {
		if !t.isAt(f.Location) || f.Status == scorecard.Fixed {
			f.Suggestion = "" // it would replace the thread's lines, and not those that it is for
		}
		if !foreign && t.now.Suggestion == "" && f.Severity == t.severity() { // a new wording leaves the remedy for those lines as good as it was
			f.Suggestion = annotate.ReadSuggestion(t.text)
		}
		next.text = annotate.Inline(r, f)
	}
	switch {
	case foreign:
		next.past = []period{{severity: unknownSeverity}}
	case next.severity() != t.severity():
		next.past = append(next.past, period{severity: t.severity()})
	}
	if f.Status == scorecard.Fixed {
		return fmt.Sprintf("%s✅ **Fixed** as of %.7s.\n\n%s", next.hidden(), r.Head, next.text)
	}
	return next.hidden() + next.text
}
