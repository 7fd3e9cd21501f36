package annotate

import (
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Posted is the text of a summary comment. It says how a run ended where the ledger does not: that of an earlier release, or one
// that the run could not write. So these patterns must go on matching the summaries that were posted.
type Posted string

var (
	postedHeading    = regexp.MustCompile(`^### (❌|⚠️|✅) .*: ((?:Blocked by|Incomplete,|Passed|[\d,]+ blockers?, which)[^:\r\n]*)`)
	postedGap        = regexp.MustCompile("(?m)^- \\*\\*`([a-z_]+)`\\*\\*( \\(recovered)?.*?<br>(.*?)<br>")
	postedWaiver     = regexp.MustCompile("<br>Waived by `+ ?(.+?) ?`+: (.*?)(?:<br>|\r?$)")
	postedFiles      = regexp.MustCompile(`([\d,]+) of ([\d,]+) files? fully reviewed`)
	postedUnreviewed = regexp.MustCompile(`([\d,]+) files? (?:not|could not be) fully reviewed`)
	escapedMark      = regexp.MustCompile(`\\(.)`)
)

// Title is as the function Title. It is "" if the comment has no verdict.
func (p Posted) Title() string {
	if m := postedHeading.FindStringSubmatch(string(p)); m != nil {
		return m[2]
	}
	return ""
}

// Verdict is that of the title.
func (p Posted) Verdict() scorecard.Verdict {
	switch title := p.Title(); {
	case strings.HasPrefix(title, "Blocked"):
		return scorecard.Blocked
	case title == "", strings.HasPrefix(title, "Incomplete"):
		return scorecard.Incomplete
	default:
		return scorecard.Pass
	}
}

// Passed reports whether the change got through the gate.
func (p Posted) Passed() bool { return p.Title() != "" && !strings.HasPrefix(string(p), "### ❌") }

// Opening is the first line as plain text. In a comment with no verdict, it says why.
func (p Posted) Opening() string {
	first, _, _ := strings.Cut(string(p), "\n")
	return unescaped(strings.ReplaceAll(first, "**", ""))
}

// Lists reports whether the comment shows a finding that is not waived.
func (p Posted) Lists(f scorecard.Checked) bool {
	return p.Urges(f) || strings.Contains(string(p), "<sub>"+code(f.ID)+"</sub>")
}

// Urges reports whether the comment shows a finding among those to fix or waive.
func (p Posted) Urges(f scorecard.Checked) bool {
	return strings.Contains(string(p), "`/council waive "+f.ID+" REASON`")
}

// Waiver returns the waiver that the comment shows for a finding, or nil.
func (p Posted) Waiver(f scorecard.Checked) *scorecard.Waiver {
	if p.Lists(f) {
		return nil
	}
	start := "- **" + string(f.Severity) + "** · " + code(f.Ref())
	for entry := range strings.SplitSeq(p.from("Waived"), "\n") {
		if !strings.HasPrefix(entry, start) {
			continue
		}
		if m := postedWaiver.FindStringSubmatch(entry); m != nil {
			return &scorecard.Waiver{ID: f.ID, By: m[1], Reason: unescaped(m[2])}
		}
	}
	return nil
}

// Gaps returns a gap for each class that the comment lists, with its first cause and without its files.
func (p Posted) Gaps() (gaps []scorecard.Gap) {
	for _, m := range postedGap.FindAllStringSubmatch(p.from("Coverage gaps"), -1) {
		class := scorecard.Class(m[1])
		gaps = append(gaps, scorecard.Gap{Class: class, Message: class.Message(unescaped(m[3])), Files: []string{}, Recovered: m[2] != ""})
	}
	return gaps
}

// Files counts the changed files, by the footer and the two opening lines.
func (p Posted) Files() (counts scorecard.FileCounts) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(strings.ReplaceAll(digits, ",", "")) // 0 if it is none
		return n
	}
	opening, _, _ := strings.Cut(string(p), "\n\n")
	if m := postedUnreviewed.FindStringSubmatch(opening); m != nil {
		counts.Gap = number(m[1])
	}
	if all := postedFiles.FindAllStringSubmatch(string(p), -1); all != nil {
		footer := all[len(all)-1]
		counts.Reviewed = number(footer[1])
		counts.Skipped = max(number(footer[2])-counts.Reviewed-counts.Gap, 0)
	}
	return counts
}

// from returns what follows a heading. An earlier line that looks the same is in a quote of code.
func (p Posted) from(heading string) string {
	i := strings.LastIndex(string(p), "\n#### "+heading)
	if i < 0 {
		return ""
	}
	return string(p[i:])
}

// unescaped undoes prose.
func unescaped(markdown string) string {
	return strings.TrimSpace(html.UnescapeString(escapedMark.ReplaceAllString(strings.ReplaceAll(markdown, "\u200b", ""), "$1")))
}
