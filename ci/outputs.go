package ci

import (
	"errors"
	"strconv"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Outputs sets the outputs that sum a report up: its verdict, its counts and its classes of gaps.
func (r *Runner) Outputs(report *scorecard.Report) error {
	blockers, waived := 0, 0
	for _, f := range report.Findings {
		if f.Status == scorecard.Waived {
			waived++
		} else if f.Status == scorecard.Open && f.Severity == scorecard.Blocker {
			blockers++
		}
	}
	var classes []string
	for _, class := range report.GapClasses() {
		classes = append(classes, string(class))
	}
	return errors.Join(
		r.Output("verdict", string(report.Verdict)),
		r.Output("blockers", strconv.Itoa(blockers)),
		r.Output("findings", strconv.Itoa(len(report.Open()))),
		r.Output("waived", strconv.Itoa(waived)),
		r.Output("gaps", strconv.Itoa(len(report.Gaps))),
		r.Output("gap-classes", strings.Join(classes, ",")))
}
