package ci

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

// inlineForm is the start of our review comments. Later runs read it, so it must go on matching those that were posted.
var inlineForm = regexp.MustCompile(`^(` + markerStart + `(\w+) finding (\w+) by \S* -->\r?\n)(?:<!-- showed (.*) -->\r?\n)?`)

// thread is a review comment of ours.
type thread struct {
	comment
	key, finding string
	marker       string
	state        annotate.State
	// text is what it says while its finding is open.
	text string
	// past holds what it showed before its severity changed, oldest first.
	past []period
}

// period is a time in which a thread showed one severity. It begins where the one before it ends.
type period struct {
	// severity is unknownSeverity if the text was not ours.
	severity scorecard.Severity
	// until is by GitHub's clock, as a reply's time is. So the edit that ends a period cannot hold it: it leaves it zero, and the next edit fills it in.
	until time.Time
}

const (
	unknownSeverity scorecard.Severity = "unknown"
	untilLastEdit   string             = "the last edit"
)

// threads returns our review comments, whichever name they were posted under.
func (d *Discussion) threads() (all []thread) {
	for _, c := range d.reviewComments {
		if m := inlineForm.FindStringSubmatch(c.Body); m != nil && d.ours(c) {
			state, text := annotate.ReadState(c.Body[len(m[0]):])
			all = append(all, thread{comment: c, key: m[2], finding: m[3], marker: m[1], past: parsePeriods(m[4]), state: state, text: text})
		}
	}
	return all
}

func (d *Discussion) ownThreads() []thread {
	return slices.DeleteFunc(d.threads(), func(t thread) bool { return t.key != d.key })
}

func (t thread) isAbout(f scorecard.Checked) bool {
	return t.finding == f.ID || t.finding == f.FormerID
}

func hasThread(threads []thread, f scorecard.Checked) bool {
	return slices.ContainsFunc(threads, func(t thread) bool { return t.isAbout(f) })
}

func parsePeriods(list string) (periods []period) {
	if list == "" {
		return nil
	}
	for item := range strings.SplitSeq(list, ", ") {
		severity, until, _ := strings.Cut(item, " until ")
		end, _ := time.Parse(time.RFC3339Nano, until) // zero for untilLastEdit
		periods = append(periods, period{scorecard.Severity(severity), end})
	}
	return periods
}

func (p period) String() string {
	if p.until.IsZero() {
		return fmt.Sprintf("%s until %s", p.severity, untilLastEdit)
	}
	return fmt.Sprintf("%s until %s", p.severity, p.until.UTC().Format(time.RFC3339Nano))
}

// hidden is the start of the comment, which only later runs read.
func (t thread) hidden() string {
	if len(t.past) == 0 {
		return t.marker
	}
	var periods []string
	for _, p := range t.past {
		periods = append(periods, p.String())
	}
	return t.marker + "<!-- showed " + strings.Join(periods, ", ") + " -->\n"
}

func (t thread) severity() scorecard.Severity { return annotate.ReadInline(t.text).Severity() }

// endedPeriods returns past with every end filled in, given the thread's last edit.
func (t thread) endedPeriods(last edit) []period {
	periods := slices.Clone(t.past)
	for i, p := range periods {
		if p.until.IsZero() {
			periods[i].until = last.at
		}
	}
	return periods
}

// shownTo returns the least severity that the thread showed from when a reply was posted until it was last edited.
// It is "" if that cannot be told. Times are in whole seconds, so a reply in the second of an edit may have met either text.
func (t thread) shownTo(last edit, posted, edited time.Time) scorecard.Severity {
	var met []scorecard.Severity
	var from time.Time
	for _, p := range t.endedPeriods(last) {
		if !p.until.Before(posted) && !from.After(edited) {
			met = append(met, p.severity)
		}
		from = p.until
	}
	if !from.After(edited) {
		met = append(met, t.severity())
	}
	least := scorecard.Blocker
	for _, severity := range met {
		if !slices.Contains(scorecard.Severities(), severity) {
			return ""
		}
		if least.Above(severity) {
			least = severity
		}
	}
	return least
}
