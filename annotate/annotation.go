// Package annotate turns a report into annotations, Markdown, SARIF and terminal
// text. Whatever a model or a change wrote stays plain text in each. It does no I/O.
package annotate

import (
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Level is how GitHub marks an annotation.
type Level string

// The levels of the Checks API.
const (
	Failure Level = "failure"
	Warning Level = "warning"
	notice  Level = "notice"
)

func level(s scorecard.Severity) Level {
	switch s {
	case scorecard.Blocker:
		return Failure
	case scorecard.High, scorecard.Medium:
		return Warning
	default:
		return notice
	}
}

// Annotation is a note on some lines, or with no Path on the whole run. Its texts are plain, and within GitHub's limits.
type Annotation struct {
	scorecard.Location
	Level          Level
	Title, Message string
}

// Annotations returns one for each open finding, worst first.
func Annotations(r *scorecard.Report) []Annotation {
	var all []Annotation
	for _, f := range r.Open() {
		message := strings.Join(append(paragraphs(f, 4000), line(strings.Join(f.Personas, ", "), 1000)), "\n\n")
		if r.Gate.Stops(f.Severity) {
			message += ". " + strings.ReplaceAll(howToAnswer(r, f), "`", "")
		}
		all = append(all, Annotation{f.Location, level(f.Severity), line(label(f), 240), message})
	}
	return all
}

// GapAnnotations returns one for each class of gap and its remedy.
func GapAnnotations(r *scorecard.Report) []Annotation {
	var all []Annotation
	for _, g := range groupGaps(r) {
		a := Annotation{Level: Warning, Title: "Coverage gap: " + string(g.Class), Message: line(g.Causes[0], 2000) + " " + g.Remedy}
		if g.Recovered {
			a.Level, a.Title = notice, "Recovered: "+string(g.Class)
		}
		all = append(all, a)
	}
	return all
}

func label(f scorecard.Checked) string {
	if f.Category == "" {
		return string(f.Severity)
	}
	return string(f.Severity) + ": " + f.Category
}
