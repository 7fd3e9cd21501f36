package evidence

import (
	"slices"

	"github.com/council-action/council-action/scorecard"
)

// CheckAll checks the findings that a delegation ended with. It adds each misquoted finding
// of an earlier answer that fails the gate and was never mended, since a model that is
// sent back may withdraw a true claim rather than look up its quote.
func (c *Checker) CheckAll(earlier [][]scorecard.Finding, final []scorecard.Finding, gate scorecard.Gate) []Located {
	check := func(findings []scorecard.Finding) []Located {
		checked := make([]Located, len(findings))
		for i, f := range findings {
			checked[i] = c.Check(f)
		}
		return checked
	}
	all := check(final)
	// Only what was said after a misquote can mend it. The findings that final took over from earlier answers were not.
	later := slices.DeleteFunc(slices.Clone(all), func(f Located) bool {
		return f.Status != scorecard.Unverified && slices.ContainsFunc(earlier, func(answer []scorecard.Finding) bool { return slices.Contains(answer, f.Finding) })
	})
	for _, answer := range slices.Backward(earlier) {
		checked := check(answer)
		for _, f := range checked {
			if f.Status == scorecard.Unverified && gate.Stops(f.Severity) && !slices.ContainsFunc(later, func(l Located) bool { return replaces(l, f) }) {
				all = append(all, f)
			}
		}
		later = append(later, checked...)
	}
	return all
}

// replaces reports whether a later finding mends a misquoted one, or only says it again.
func replaces(later, misquoted Located) bool {
	switch {
	case later.Path != misquoted.Path:
		return false
	case later.Status == scorecard.Unverified:
		return later.Claim == misquoted.Claim && !misquoted.Severity.Above(later.Severity)
	default:
		return later.Claim == misquoted.Claim || later.StartLine <= misquoted.EndLine && later.EndLine >= misquoted.StartLine
	}
}
