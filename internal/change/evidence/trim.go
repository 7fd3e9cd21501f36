package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/text"
)

// maxRepeated bounds the work, in lines on each side of a quote.
const maxRepeated = 200

// trim takes from a suggestion the lines that only repeat those above and below the ones that it replaces.
func trim(suggestion string, above, old, below []string) string {
	lines := text.Lines(suggestion)
	kept := withoutRepeats(lines, above, old, below)
	if len(kept) > 0 && margin(lines[0]) == "" && margin(kept[0]) == "" { // the model may have dropped the margin of every line
		if other := withoutRepeats(indented(lines, margin(old[0])), above, old, below); len(other) <= len(kept) {
			kept = other
		}
	}
	trimmed := strings.Join(kept, "\n")
	switch {
	case len(kept) == len(lines):
		return suggestion
	case strings.TrimSpace(trimmed) == "":
		return ""
	case kept[len(kept)-1] == "":
		return trimmed + "\n" // or the last line break would pass for the end of the line before
	default:
		return trimmed
	}
}

func indented(lines []string, by string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if line != "" {
			lines[i] = by + line
		}
	}
	return lines
}

func margin(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// withoutRepeats cuts as much as it can from both ends, while the rest opens and closes the blocks that the old lines do.
func withoutRepeats(lines, above, old, below []string) []string {
	starts := repeats(withMarginOf(lines, above), reversed(above[max(len(above)-2*maxRepeated, 0):]), old)
	ends := repeats(reversed(lines), below[:min(len(below), 2*maxRepeated)], reversed(old))
	repeated := slices.Concat(lines[:slices.Max(starts)], lines[len(lines)-slices.Max(ends):])
	if len(repeated) == 0 {
		return lines
	}
	depths, wanted := depthsOf(lines, repeated), depthsOf(old, repeated)[len(old)]
	best, bestCost := lines, []int{distance(depths[len(lines)], wanted), len(lines)}
	for _, start := range starts {
		for _, cut := range ends {
			end := len(lines) - cut
			if end < start {
				continue
			}
			cost := []int{distance(depths[end]-depths[start], wanted), end - start}
			if slices.Compare(cost, bestCost) < 0 {
				best, bestCost = lines[start:end], cost
			}
		}
	}
	return best
}

// withMarginOf gives a first line with no margin that of the nearest such line above, since an answer often loses its leading spaces.
func withMarginOf(lines, above []string) []string {
	for _, line := range slices.Backward(above[max(len(above)-len(lines), 0):]) {
		if strings.TrimSpace(line) == lines[0] {
			return slices.Concat([]string{line}, lines[1:])
		}
	}
	return lines
}

// repeats returns each count of lines, 0 included, with which a suggestion starts and which the file already has there.
// outside runs away from the old lines. Blank lines need not agree, but indentation must: the same words in another block are no repeat.
func repeats(lines, outside, old []string) []int {
	counts := []int{0}
	neighbours := withoutBlanks(outside)
	gap := commonStart(outside, make([]string, len(outside)))
	var seen []string
	for i, line := range lines[:min(len(lines), maxRepeated)] {
		if strings.TrimSpace(line) == "" {
			continue
		}
		seen = slices.Insert(seen, 0, line)
		if commonStart(seen, neighbours) < len(seen) {
			continue
		}
		count := i + 1 + commonStart(lines[i+1:], outside[:gap])
		// Where the old lines start as their neighbours end, the suggestion may be keeping its own copy.
		if commonStart(lines[count:], old) >= commonStart(lines, old) {
			counts = append(counts, count)
		}
	}
	return counts
}

func withoutBlanks(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.TrimSpace(line) == "" })
}

func reversed(lines []string) []string {
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	return lines
}

// commonStart counts the lines with which both a and b start.
func commonStart(a, b []string) (n int) {
	for n < min(len(a), len(b)) && strings.TrimRight(a[n], " \t") == strings.TrimRight(b[n], " \t") {
		n++
	}
	return n
}

func distance(a, b int) int { return max(a-b, b-a) }

// block is one way in which languages open and close a block.
type block struct{ opens, closes *regexp.Regexp }

var (
	stringOrRemark = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|\s)(?://|# ).*`)
	brackets       = block{regexp.MustCompile(`[({\[]`), regexp.MustCompile(`[)}\]]`)}
	// otherBlocks open with words that most languages use with no closing one.
	otherBlocks = []block{
		{
			regexp.MustCompile(`(?i)^\s*#?(?:if|ifn?def|unless|for|while|until|case|def|class|module|begin|(?:local )?function)\b|\bdo(?:\s*\|.*\|)?\s*$`),
			regexp.MustCompile(`(?i)^\s*#?(?:end(?: ?if|for|while|function)?|fi|done|esac)[\s;,)]*$`),
		},
		{regexp.MustCompile(`<[A-Za-z]`), regexp.MustCompile(`</[A-Za-z]|/>`)},
	}
)

// depthsOf returns how many blocks are open before each line, and after the last. Beside brackets, it counts the kinds that repeated closes.
func depthsOf(lines, repeated []string) []int {
	blocks := []block{brackets}
	for _, b := range otherBlocks {
		if slices.ContainsFunc(repeated, b.closes.MatchString) {
			blocks = append(blocks, b)
		}
	}
	depths := make([]int, len(lines)+1)
	for i, line := range lines {
		code := stringOrRemark.ReplaceAllString(line, "")
		depths[i+1] = depths[i]
		for _, b := range blocks {
			depths[i+1] += len(b.opens.FindAllStringIndex(code, -1)) - len(b.closes.FindAllStringIndex(code, -1))
		}
	}
	return depths
}
