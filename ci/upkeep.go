package ci

import (
	"context"
	"net/http"
	"slices"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// staleThread is a thread that no longer says what the report does.
type staleThread struct {
	thread
	// due is the state that it should show, and now its finding, or nil if the report does not have it.
	due annotate.State
	now *scorecard.Checked
}

// keepTrue edits each thread whose finding has another state, severity or claim.
// It marks a thread as fixed, since resolving it would need contents: write.
func (d *Discussion) keepTrue(ctx context.Context, r *scorecard.Report, threads []thread) error {
	var stale []staleThread
	var comments []comment
	for _, t := range threads {
		if next, known := t.against(r); known && next.misstates(r) && len(stale) < maxInline {
			stale = append(stale, next)
			comments = append(comments, t.comment)
		}
	}
	edits, unknown := d.client.lastEdits(ctx, comments...)
	for _, t := range stale {
		last, known := edits[t.comment.key()]
		if !known || t.now == nil && last.byOther(t.comment) {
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

// against returns what a thread should show, if the report tells.
func (t thread) against(r *scorecard.Report) (_ staleThread, known bool) {
	f := t.subject(r)
	if f == nil {
		return staleThread{thread: t, due: annotate.Unreported}, t.state.Status() != scorecard.Fixed && covers(r, t.Path)
	}
	due := annotate.StateOf(r, *f)
	if f.Status == scorecard.Unverified && !f.Dismissed { // nothing is settled, but that no waiver holds
		return staleThread{t, due, f}, t.state.Status() == scorecard.Waived
	}
	return staleThread{t, due, f}, true
}

// covers reports whether a finding in this file would be in the report.
func covers(r *scorecard.Report, path string) bool {
	return len(r.Gaps) == 0 && slices.ContainsFunc(r.Files, func(f scorecard.File) bool { return f.Path == path && f.Status == scorecard.FileReviewed })
}

// subject returns the finding that a thread should show, or nil. One line can have several, with one id.
func (t thread) subject(r *scorecard.Report) *scorecard.Checked {
	for _, status := range []scorecard.Status{scorecard.Open, scorecard.Waived, scorecard.Fixed, scorecard.Unverified, scorecard.Refuted, scorecard.OutsideChange} {
		if i := slices.IndexFunc(r.Findings, func(f scorecard.Checked) bool { return f.Status == status && t.isAbout(f) }); i >= 0 {
			return &r.Findings[i]
		}
	}
	return nil
}

func (t staleThread) misstates(r *scorecard.Report) bool {
	switch status := t.due.Status(); {
	case status != t.state.Status():
		return true
	case status != scorecard.Open && annotate.ReadSuggestion(t.Body) != "":
		return true
	case status == scorecard.Waived && t.due != t.state:
		return true
	default:
		return t.outworded(r)
	}
}

// outworded reports whether the finding now makes other claims. One that is fixed or withdrawn keeps those that it had.
func (t staleThread) outworded(r *scorecard.Report) bool {
	if status := t.due.Status(); status == scorecard.Fixed || status == scorecard.Refuted {
		return false
	}
	return !annotate.ReadInline(t.text).Says(annotate.ReadInline(annotate.Inline(r, *t.now)))
}

// regainsSuggestion reports whether the finding is open again, with a suggestion for the thread's lines that the thread lacks.
func (t staleThread) regainsSuggestion() bool {
	reopened := t.due == "" && t.state != ""
	return reopened && t.now.Suggestion != "" && t.isAt(t.now.Location) && annotate.ReadSuggestion(t.text) != t.now.Suggestion
}

// revised returns the body that the thread should have. Once we have edited it, it reads as all ours, so nothing that another person wrote may stay.
func (t staleThread) revised(r *scorecard.Report, last edit) string {
	next := t.thread
	next.past = t.endedPeriods(last)
	foreign := last.byOther(t.comment)
	if foreign || t.outworded(r) || t.regainsSuggestion() {
		next.text = t.rewritten(r, foreign)
	}
	switch {
	case foreign:
		next.past = []period{{severity: unknownSeverity}}
	case next.severity() != t.severity():
		next.past = append(next.past, period{severity: t.severity()})
	}
	return next.hidden() + t.due.Above(next.text)
}

// rewritten returns the text that the thread has while its finding is open.
func (t staleThread) rewritten(r *scorecard.Report, foreign bool) string {
	f := *t.now
	if !t.isAt(f.Location) || f.Status == scorecard.Fixed {
		f.Suggestion = "" // it would replace the thread's lines, and not those that it is for
	}
	if !foreign && t.now.Suggestion == "" && f.Severity == t.severity() { // a new wording leaves the remedy for those lines as good as it was
		f.Suggestion = annotate.ReadSuggestion(t.text)
	}
	if f.Status != scorecard.Open && f.Status != scorecard.Waived {
		f.Opinion = nil // it says why the finding is not open
	}
	f.Status = scorecard.Open
	return annotate.Inline(r, f)
}
