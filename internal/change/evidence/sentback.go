package evidence

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/scorecard"
)

// CheckAll checks the findings of all of a delegation's answers, and merges them. A misquote is
// kept, since a model that is sent back may retract a true claim rather than look up its quote.
func (c *Checker) CheckAll(earlier [][]scorecard.Finding, final []scorecard.Finding) []Located {
	check := func(findings []scorecard.Finding) []Located {
		checked := make([]Located, len(findings))
		for i, f := range findings {
			checked[i] = c.Check(f)
		}
		return checked
	}
	answers := make([][]Located, len(earlier))
	for i, answer := range earlier {
		answers[i] = check(answer)
	}
	return MergeSentBack(answers, check(final))
}

// MergeSentBack adds to a model's final findings what its earlier answers said and no later one did, so that sending it back
// erases nothing: each finding whose quote was found, and each misquote that was never mended, as Retracted.
// final may be the result of such a merge.
func MergeSentBack(earlier [][]Located, final []Located) []Located {
	kept := slices.Clone(final)
	var misquotes []Located
	// Only what was said after a misquote can mend it. The findings that final took over from earlier answers were not.
	later := slices.DeleteFunc(slices.Clone(final), func(f Located) bool { return !misquoted(f) && saidIn(earlier, f) })
	for _, answer := range slices.Backward(earlier) {
		kept = mergeQuoted(kept, slices.DeleteFunc(slices.Clone(answer), misquoted))
		for _, f := range answer {
			if misquoted(f) && !slices.ContainsFunc(later, func(l Located) bool { return replaces(l, f) }) {
				f.Retracted = true
				misquotes = append(misquotes, f)
			}
		}
		later = append(later, answer...)
	}
	return append(kept, misquotes...)
}

func misquoted(f Located) bool { return f.Status == scorecard.Unverified }

func saidIn(answers [][]Located, f Located) bool {
	return slices.ContainsFunc(answers, func(answer []Located) bool {
		return slices.ContainsFunc(answer, func(said Located) bool { return said.Finding == f.Finding })
	})
}

// mergeQuoted adds to kept the findings of an earlier answer that it does not repeat. One that it repeats keeps the higher severity.
func mergeQuoted(kept, answer []Located) []Located {
	// A later finding stands for one finding of an answer at most: two in one answer are two claims.
	taken := make([]bool, len(kept))
	for _, repeats := range []func(later, f scorecard.Finding) bool{sameWords, otherWords} {
		answer = slices.DeleteFunc(answer, func(f Located) bool {
			for i, later := range kept {
				if !taken[i] && repeats(later.Finding, f.Finding) && sameQuote(later.Finding, f.Finding) {
					taken[i] = true
					kept[i].Severity = higher(later.Severity, f.Severity)
					return true
				}
			}
			return false
		})
	}
	return append(kept, answer...)
}

// replaces reports whether a later finding mends a misquoted one, or only says it again.
func replaces(later, misquote Located) bool {
	switch {
	case later.Path != misquote.Path:
		return false
	case later.Status == scorecard.Unverified:
		return later.Claim == misquote.Claim && !misquote.Severity.Above(later.Severity)
	default:
		return later.Claim == misquote.Claim || later.StartLine <= misquote.EndLine && later.EndLine >= misquote.StartLine
	}
}

func higher(a, b scorecard.Severity) scorecard.Severity {
	if b.Above(a) {
		return b
	}
	return a
}

// sameQuote compares lines too, since one text can occur twice in a file.
func sameQuote(a, b scorecard.Finding) bool {
	place := func(f scorecard.Finding) scorecard.Location {
		at := scorecard.ParseTarget(strings.TrimSpace(f.Target))
		return scorecard.Location{Path: strings.TrimPrefix(path.Clean(at.Path), Folder+"/"), StartLine: at.StartLine}
	}
	trimmed := func(f scorecard.Finding) []string {
		lines := strings.Split(strings.TrimSpace(f.Evidence), "\n")
		for i, line := range lines {
			lines[i] = strings.TrimSpace(line)
		}
		return lines
	}
	return slices.Equal(trimmed(a), trimmed(b)) && place(a) == place(b)
}

func sameWords(a, b scorecard.Finding) bool { return a.Claim == b.Claim }

// otherWords takes two claims of one category for the same if they share a third of the shorter one's
// longer words. In doubt both are kept, since a claim that is shown twice costs less than a lost one.
func otherWords(a, b scorecard.Finding) bool {
	if !strings.EqualFold(a.Category, b.Category) {
		return false
	}
	first := longWords(a.Claim)
	second := longWords(b.Claim)
	shared := 0
	for word := range first {
		if second[word] {
			shared++
		}
	}
	return shared > 0 && 3*shared >= min(len(first), len(second))
}

func longWords(claim string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(claim), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > len("the") {
			words[word] = true
		}
	}
	return words
}
