package annotate

import (
	"maps"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// outline is a report in the order that a reader needs it.
type outline struct {
	// Stopping fail the gate, Advisory are open but do not, and Uncounted are neither open, waived nor fixed.
	Stopping, Advisory, Waived, Fixed, Uncounted []scorecard.Checked
	// Withdrawn were refuted by a dispute or a rule. Whoever approves the merge should see them, so they are not among Uncounted.
	Withdrawn []scorecard.Checked
	// Ungated are the open blockers of a gate that no finding fails. They are not among Advisory, and Stopping is then empty.
	Ungated []scorecard.Checked
	// Older counts the open findings that an earlier commit's review reported.
	Older                int
	Gaps                 []gapGroup
	Skipped              []skipGroup
	Reviewed, Unreviewed int
}

// gapGroup is all the gaps of one class that have the same remedy.
type gapGroup struct {
	Class                   scorecard.Class
	Remedy                  string
	Personas, Files, Causes []string
	Recovered               bool
}

type skipGroup struct {
	Reason string
	Files  []string
}

func newOutline(r *scorecard.Report) outline {
	counts := r.CountFiles()
	o := outline{Gaps: groupGaps(r), Reviewed: counts.Reviewed, Unreviewed: counts.Gap}
	for _, f := range r.Findings {
		if f.Status == scorecard.Open && older(r, f) {
			o.Older++
		}
		switch {
		case f.Status == scorecard.Fixed:
			o.Fixed = append(o.Fixed, f)
		case f.Status == scorecard.Open && r.Gate.Stops(f.Severity):
			o.Stopping = append(o.Stopping, f)
		case f.Status == scorecard.Open && f.Severity == scorecard.Blocker:
			o.Ungated = append(o.Ungated, f)
		case f.Status == scorecard.Open:
			o.Advisory = append(o.Advisory, f)
		case f.Status == scorecard.Waived:
			o.Waived = append(o.Waived, f)
		case f.Status == scorecard.Refuted && (f.Rule != nil || f.WonDispute() != nil):
			o.Withdrawn = append(o.Withdrawn, f)
		default:
			o.Uncounted = append(o.Uncounted, f)
		}
	}
	for _, f := range r.Files {
		if f.Status == scorecard.FileSkipped {
			i := slices.IndexFunc(o.Skipped, func(g skipGroup) bool { return g.Reason == f.Reason })
			if i < 0 {
				i, o.Skipped = len(o.Skipped), append(o.Skipped, skipGroup{Reason: f.Reason})
			}
			o.Skipped[i].Files = append(o.Skipped[i].Files, f.Path)
		}
	}
	return o
}

// urgent returns the findings that come first, and in full.
func (o outline) urgent() []scorecard.Checked { return slices.Concat(o.Stopping, o.Ungated) }

// groupGaps puts the groups that lost coverage before those that did not.
func groupGaps(r *scorecard.Report) []gapGroup {
	var lost, recovered []gapGroup
	for _, class := range r.GapClasses() {
		byRemedy := map[string][]scorecard.Gap{}
		for _, gap := range r.Gaps {
			if gap.Class == class {
				byRemedy[gap.Remedy()] = append(byRemedy[gap.Remedy()], gap)
			}
		}
		for _, remedy := range slices.Sorted(maps.Keys(byRemedy)) {
			if g := newGapGroup(byRemedy[remedy]); g.Recovered {
				recovered = append(recovered, g)
			} else {
				lost = append(lost, g)
			}
		}
	}
	return append(lost, recovered...)
}

func newGapGroup(gaps []scorecard.Gap) gapGroup {
	g := gapGroup{Class: gaps[0].Class, Remedy: gaps[0].Remedy(), Recovered: true}
	var recoveredCauses []string
	for _, gap := range gaps {
		g.Personas, g.Files = append(g.Personas, gap.Persona), append(g.Files, gap.Files...)
		if gap.Recovered {
			recoveredCauses = append(recoveredCauses, gap.Cause())
		} else {
			g.Causes, g.Recovered = append(g.Causes, gap.Cause()), false
		}
	}
	g.Personas = distinct(g.Personas)
	g.Files = distinct(g.Files)
	g.Causes = append(distinct(g.Causes), distinct(recoveredCauses)...)
	if len(g.Causes) == 0 {
		g.Causes = []string{""}
	}
	return g
}

func distinct(list []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(list))), func(s string) bool { return s == "" })
}

// Title is the verdict in a few words.
func Title(r *scorecard.Report) string { return newOutline(r).title(r) }

func (o outline) title(r *scorecard.Report) string {
	switch {
	case r.Verdict == scorecard.Blocked:
		return "Blocked by " + text.Count(len(o.Stopping), "finding")
	case r.Verdict == scorecard.Incomplete && len(o.Ungated) > 0:
		return o.incomplete() + ", and " + o.ungated()
	case r.Verdict == scorecard.Incomplete:
		return o.incomplete()
	case len(o.Ungated) > 0:
		return o.ungated()
	case len(o.Advisory) > 0:
		return "Passed, with " + text.Count(len(o.Advisory), "finding") + " to consider"
	default:
		return "Passed"
	}
}

func (o outline) incomplete() string {
	if o.Unreviewed > 0 {
		return "Incomplete, " + text.Count(o.Unreviewed, "file") + " not fully reviewed"
	}
	return "Incomplete, with a coverage gap"
}

func (o outline) ungated() string {
	if len(o.Ungated) == 1 {
		return "1 blocker, which does not gate"
	}
	return text.Count(len(o.Ungated), "blocker") + ", which do not gate"
}

// warns reports whether a review that gets through the gate still must not look like an approval.
func (o outline) warns(r *scorecard.Report) bool {
	return r.Verdict == scorecard.Incomplete || len(o.Ungated) > 0
}

// nextStep says whether the change can merge, and what to do.
func (o outline) nextStep(r *scorecard.Report) (answer, step string) {
	stops, passes := "Not ready to merge.", "Nothing here blocks the merge."
	if r.Scan() {
		stops, passes = "The gate fails.", "The gate passes."
	} else if queued(r) {
		stops, passes = "This failed in the merge queue.", "This passed in the merge queue."
	}
	switch {
	case r.Verdict == scorecard.Blocked && o.Unreviewed > 0:
		return stops, "Fix or waive each finding. Also, " + text.Count(o.Unreviewed, "file") + " could not be fully reviewed."
	case r.Verdict == scorecard.Blocked:
		return stops, "Fix or waive each finding."
	case r.Verdict == scorecard.Incomplete && !r.Passed():
		return stops, "The review has a gap, which says nothing about the code. Follow its remedy."
	case r.Verdict == scorecard.Incomplete:
		return "Not blocked, but not approved.", "Follow each gap's remedy, or review its files yourself."
	case len(o.Ungated) > 0:
		return "Not blocked, but not approved.", "With `fail-on: never` no finding fails the gate, so weigh each blocker yourself."
	case o.Reviewed == 0:
		return passes, "No file needed a model's review."
	default:
		return passes, ""
	}
}

// some joins the first limit items, and counts the rest.
func some(items []string, limit int, write func(string) string) string {
	var shown []string
	for _, item := range items[:min(len(items), limit)] {
		shown = append(shown, write(item))
	}
	if len(items) > limit {
		return strings.Join(shown, ", ") + " and " + text.Number(len(items)-limit) + " more"
	}
	return strings.Join(shown, ", ")
}
