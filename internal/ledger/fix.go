package ledger

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/text"
)

// Fix identifies lines that were added or removed to fix a finding, so that a later run notices when that is undone.
type Fix struct {
	Path string `json:"path"`
	// Digest is of a run of Lines lines that are not blank, and Count how often the file had that run once fixed.
	Digest  string `json:"digest"`
	Lines   int    `json:"lines"`
	Count   int    `json:"count"`
	Removed bool   `json:"removed,omitempty"`
	// Exact says that the fix was in the white space, which otherwise does not count.
	Exact bool `json:"exact,omitempty"`
	// Bytes is the run's size without white space, if its line breaks do not count either. Digest is then of the lines joined.
	Bytes int `json:"bytes,omitempty"`
}

// NewFix records that the lines first to last of after were added, or that those of before were removed. Where the file
// has as many copies of them as it had, it is their white space or their neighbours that changed. If neither did, it returns nil.
func NewFix(path string, first, last int, removed bool, before, after []string) *Fix {
	with, without := after, before
	if removed {
		with, without = before, after
	}
	for _, neighbours := range []int{0, 1} {
		for _, exact := range []bool{false, !removed} { // a line that is only spaced otherwise was not removed
			fix := &Fix{Path: path, Removed: removed, Exact: exact}
			all := fix.normal(with)
			start := len(fix.normal(with[:first-1]))
			end := len(fix.normal(with[:last]))
			run := all[max(start-neighbours, 0):min(end+neighbours, len(all))]
			run = run[:min(len(run), maxFixLines)]
			fix.Digest = digest(run)
			fix.Lines = len(run)
			if joined := strings.Join(run, ""); !exact && len(joined) <= maxJoinedBytes {
				fix.Digest, fix.Bytes = digest([]string{joined}), len(joined)
			}
			if fix.count(with) > fix.count(without) {
				fix.Count = fix.count(after)
				return fix
			}
		}
	}
	return nil
}

// Stands reports whether a file, as it is now, still has the fix.
// A stored digest may be of either spelling of the bytes that are not UTF-8.
func (f Fix) Stands(lines []string) bool {
	raw := strings.Join(lines, "\n")
	count := f.count(text.Lines(text.Escape(raw)))
	if !utf8.ValidString(raw) {
		count = max(count, f.count(text.Lines(text.Replace(raw))))
	}
	if f.Removed {
		return count <= f.Count
	}
	return count >= f.Count
}

func (f Fix) count(lines []string) (n int) {
	lines = f.normal(lines)
	if f.Bytes > 0 {
		return f.countJoined(lines)
	}
	for end := f.Lines; f.Lines > 0 && f.Lines <= maxFixLines && end <= len(lines); end++ {
		if digest(lines[end-f.Lines:end]) == f.Digest {
			n++
		}
	}
	return n
}

// countJoined counts the runs of whole lines that are the fix, however a formatter has wrapped it.
func (f Fix) countJoined(lines []string) (n int) {
	first, size := 0, 0
	for last, line := range lines {
		size += len(line)
		for size > min(f.Bytes, maxJoinedBytes) {
			size -= len(lines[first])
			first++
		}
		if size == f.Bytes && digest([]string{strings.Join(lines[first:last+1], "")}) == f.Digest {
			n++
		}
	}
	return n
}

// These bound the work of count. A longer fix is known by its first lines, and a larger one with its line breaks.
const (
	maxFixLines    = 20
	maxJoinedBytes = 2000
)

func digest(lines []string) string { return text.Digest(lines...)[:12] }

func (f Fix) normal(lines []string) []string {
	normal := make([]string, len(lines))
	for i, line := range lines {
		normal[i] = evidence.Squeeze(line)
		if f.Exact {
			normal[i] = strings.TrimRight(line, " \t")
		}
	}
	return slices.DeleteFunc(normal, func(line string) bool { return line == "" })
}
