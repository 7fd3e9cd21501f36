package delegate

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/hook"
	"github.com/council-action/council-action/scorecard"
)

// withEarlier adds to the final answer's findings each verified one of an earlier
// answer that no later one repeats, so that sending the model back erases nothing.
func withEarlier(final []scorecard.Finding, earlier [][]hook.Finding) []scorecard.Finding {
	kept := slices.Clone(final)
	for _, answer := range slices.Backward(earlier) {
		var left []scorecard.Finding
		for _, f := range answer {
			if f.Verified {
				left = append(left, f.Finding)
			}
		}
		// A later finding stands for one finding of an answer at most: two in one answer are two claims.
		taken := make([]bool, len(kept))
		for _, repeats := range []func(later, f scorecard.Finding) bool{sameWords, otherWords} {
			left = slices.DeleteFunc(left, func(f scorecard.Finding) bool {
				for i, later := range kept {
					if !taken[i] && repeats(later, f) && sameQuote(later, f) {
						taken[i], kept[i].Severity = true, higher(later.Severity, f.Severity)
						return true
					}
				}
				return false
			})
		}
		kept = append(kept, left...)
	}
	return kept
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
		return scorecard.Location{Path: strings.TrimPrefix(path.Clean(at.Path), evidence.Folder+"/"), StartLine: at.StartLine}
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

// asWritten drops what the hook found out about each finding.
func asWritten(answers [][]hook.Finding) (lists [][]scorecard.Finding) {
	for _, answer := range answers {
		list := make([]scorecard.Finding, len(answer))
		for i, f := range answer {
			list[i] = f.Finding
		}
		lists = append(lists, list)
	}
	return lists
}
