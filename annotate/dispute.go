package annotate

import (
	"net/url"
	"slices"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// DisputeAnswer writes the reply to a dispute of f. It is true of the report, in which the line may have other claims, or the finding be fixed.
func DisputeAnswer(r *scorecard.Report, page Page, f scorecard.Checked, d scorecard.Dispute) string {
	v := &view{Page: page, Report: r, room: room{files: 8, text: 2000}}
	open := slices.IndexFunc(r.Findings, func(other scorecard.Checked) bool { return other.ID == f.ID && other.Status == scorecard.Open })
	answer := struct {
		viewOf
		Dispute scorecard.Dispute
		// Open is what is still open under the finding's id, or nil.
		Open *scorecard.Checked
	}{viewOf: v.With(f), Dispute: d}
	if open >= 0 {
		answer.Open = &r.Findings[open]
	}
	return render("answer.md.tmpl", answer)
}

// maxURL stays well below the 8 KiB that GitHub takes for a request's address.
const maxURL = 6000

// LessonURL returns GitHub's page for a new file, filled in with a finding's lesson, or "". Nothing is written until someone commits it there.
func (v *view) LessonURL(f scorecard.Checked) string {
	if f.Lesson == nil || v.RepositoryURL == "" || v.DefaultBranch == "" {
		return ""
	}
	query := url.Values{"filename": {f.Lesson.Path}, "value": {f.Lesson.Content}}
	address := v.RepositoryURL + "/new/" + escapePath(v.DefaultBranch) + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	if len(address) > maxURL {
		return ""
	}
	return address
}
