package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/scorecard"
)

// The markers of a conflict, in their order.
const (
	ours     = "<<<<<<<"
	ancestor = "|||||||"
	divider  = "======="
	theirs   = ">>>>>>>"
)

var (
	// gitLabel is what git writes after a marker: a ref, a commit and its subject, or a side of a stash.
	gitLabel = regexp.MustCompile(`^\S+ (?:[^\s<>|]*\w[^\s<>|]*(?: \(\w+ Change\))?|(?:parent of )?[0-9a-f]{7,}(?:\.\.\.)? .*|Updated upstream|Stashed changes|Stash base|merged common ancestors)\s*$`)
	// codeLine is a line that is no heading, since it is indented, assigns, or ends as a statement does.
	codeLine = regexp.MustCompile(`^\s+\S|\w = \S|(?:[;{},]|\w\(.+\))\s*$`)
	// editLabel marks the blocks in which coding tools ask a model for edits.
	editLabel = regexp.MustCompile(`^(?:<{7} (?:SEARCH|ORIGINAL)|>{7} (?:REPLACE|UPDATED))\b`)
)

// markups are the kinds of prose in which an example's lines start in the first column. A fence is its signs, then what follows them.
var markups = []struct{ name, fence *regexp.Regexp }{
	{regexp.MustCompile(`(?i)\.(?:md|mdx|mdc|markdown|qmd|rmd)$`), regexp.MustCompile("^ {0,3}(?:(`{3,})([^`]*)|(~{3,})(.*))$")},
	{regexp.MustCompile(`(?i)\.(?:adoc|asc|asciidoc)$`), regexp.MustCompile("^(?:(`{3})([^`]*)|(-{4,}|\\.{4,})(\\s*))$")},
}

// markerOf returns the marker that a line is, or "". Git writes one sign more in a file that was also renamed.
func markerOf(line string) string {
	for _, mark := range []string{ours, ancestor, divider, theirs} {
		rest, ok := strings.CutPrefix(line, mark)
		rest = strings.TrimPrefix(rest, mark[:1])
		if ok && (rest == "" || rest[0] == ' ' && mark != divider) && !editLabel.MatchString(line) {
			return mark
		}
	}
	return ""
}

// conflicts finds the sets of markers, whole or half removed, that the change had a hand in.
func conflicts(f *change.File) (places []scorecard.Location) {
	source := filetype.SourceName(f.Path)
	dividesCode := func(n int) bool {
		return source && n > 1 && f.New.Lines[n-1] == divider && codeLine.MatchString(f.New.Lines[n-2])
	}
	sets := markerSets(f.New.Lines, dividesCode)
	if len(sets) == 0 {
		return nil
	}
	added := f.Marked(change.Added)
	removesMarker := slices.ContainsFunc(f.Marked(change.Removed), func(n int) bool { return gitMarker(f.Old.Lines[n-1]) })
	var fences map[int]int
	for _, markup := range markups {
		if markup.name.MatchString(f.Path) {
			fences = fenced(f.New.Lines, markup.fence)
		}
	}
	stray := func(n int) bool {
		return dividesCode(n) || gitMarker(f.New.Lines[n-1]) && fences[n] == 0 && !quotedMail(f.New.Lines, n)
	}
	for _, set := range sets {
		first, last := set[0], set[len(set)-1]
		opens, closes := markerOf(f.New.Lines[first-1]) == ours, markerOf(f.New.Lines[last-1]) == theirs
		whole := opens && closes && len(set) > 2
		switch {
		case whole && fences[first] != 0 && fences[first] == fences[last]: // shown, as in a guide to merging
		case !whole && !slices.ContainsFunc(set, stray):
		case !whole && removesMarker, slices.ContainsFunc(set, func(n int) bool { _, is := slices.BinarySearch(added, n); return is }):
			places = append(places, scorecard.Location{Path: f.Path, StartLine: first, EndLine: last})
		}
	}
	return places
}

// gitMarker reports whether a line is a marker even without the rest of its set. A row of signs alone is ornament.
func gitMarker(line string) bool { return markerOf(line) != "" && gitLabel.MatchString(line) }

// quotedMail reports whether line n is one of several that start with a mail's quotation mark.
func quotedMail(lines []string, n int) bool {
	quoted := func(n int) bool { return n >= 1 && n <= len(lines) && strings.HasPrefix(lines[n-1], ">>") }
	return quoted(n) && (quoted(n-1) && !gitMarker(lines[n-2]) || quoted(n+1) && !gitMarker(lines[n]))
}

// markerSets returns the line numbers of each set. A ======= belongs to one only after another marker or after code, since elsewhere it underlines a heading.
func markerSets(lines []string, dividesCode func(n int) bool) (sets [][]int) {
	var set []int
	end := func() {
		if set != nil {
			sets, set = append(sets, set), nil
		}
	}
	for i, line := range lines {
		switch mark := markerOf(line); {
		case mark == "", mark == divider && set == nil && !dividesCode(i+1):
		case mark == ours:
			end()
			set = []int{i + 1}
		default:
			set = append(set, i+1)
			if mark == theirs {
				end()
			}
		}
	}
	end()
	return sets
}

// fenced maps each marker in a code fence to the line that opens the fence. One that never closes is no fence.
func fenced(lines []string, fenceLine *regexp.Regexp) map[int]int {
	fences := map[int]int{}
	opened := 0
	fence := ""
	for i, line := range lines {
		m := fenceLine.FindStringSubmatch(line)
		switch {
		case m == nil:
		case fence == "":
			opened, fence = i+1, m[1]+m[3]
		case strings.HasPrefix(m[1]+m[3], fence) && strings.TrimSpace(m[2]+m[4]) == "":
			for n := opened + 1; n <= i; n++ {
				if markerOf(lines[n-1]) != "" {
					fences[n] = opened
				}
			}
			fence = ""
		}
	}
	return fences
}
