package annotate

import (
	"net/url"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// DisputeAnswer writes the reply to a dispute of f.
func DisputeAnswer(r *scorecard.Report, page Page, f scorecard.Checked, d scorecard.Dispute) string {
	v := &view{Page: page, Report: r, room: room{files: 8, text: 2000}}
	return render("answer.md.tmpl", struct {
		viewOf
		Dispute scorecard.Dispute
	}{v.With(f), d})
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
