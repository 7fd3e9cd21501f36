package annotate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// claimLine is a claim in a review comment. Later runs read it, so it must go on matching those that were posted.
var claimLine = regexp.MustCompile(`^\*\*(\w+)\*\* · ?(.*)`)

// Shown is the claims of a review comment, with their text as Markdown.
type Shown []scorecard.Claim

// ReadInline returns the claims in a text that Inline wrote.
func ReadInline(text string) (claims Shown) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") { // a suggestion, which can hold any line
			break
		}
		m := claimLine.FindStringSubmatch(strings.TrimSpace(line))
		if m != nil && slices.Contains(scorecard.Severities(), scorecard.Severity(m[1])) {
			claims = append(claims, scorecard.Claim{Severity: scorecard.Severity(m[1]), Claim: m[2]})
		}
	}
	return claims
}

// Severity returns the worst claim's, or "" if there is none.
func (s Shown) Severity() (worst scorecard.Severity) {
	for _, c := range s {
		if worst == "" || c.Severity.Above(worst) {
			worst = c.Severity
		}
	}
	return worst
}

// Says reports whether s makes the same claims as now, in any order. A claim of now may have been cut short, as a carried one is.
func (s Shown) Says(now Shown) bool {
	lacks := func(claim scorecard.Claim) bool {
		start, cut := strings.CutSuffix(claim.Claim, "…")
		// A cut in a code span leaves a lone backquote, and what follows that is escaped as it was not before.
		start, _, _ = strings.Cut(start, "&#96;")
		return !slices.ContainsFunc(s, func(shown scorecard.Claim) bool {
			return shown == claim || cut && shown.Severity == claim.Severity && strings.HasPrefix(shown.Claim, start)
		})
	}
	return len(s) == len(now) && !slices.ContainsFunc(now, lacks)
}

// ReadSuggestion returns the suggestion in a text that Inline wrote, or "".
func ReadSuggestion(text string) string {
	m := suggestionStart.FindStringSubmatchIndex(text)
	if m == nil {
		return ""
	}
	suggestion, _, closed := strings.Cut(text[m[1]:], "\n"+text[m[2]:m[3]])
	if !closed {
		return ""
	}
	return suggestion
}

var suggestionStart = regexp.MustCompile("(?m)^(`{3,})suggestion\r?\n")
