package ledger

import (
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/evidence"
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
}

// NewFix records that lines were added to a file, or removed from it, between before and after.
func NewFix(path string, lines []string, removed bool, before, after []string) *Fix {
	fix := &Fix{Path: path, Removed: removed}
	for _, fix.Exact = range []bool{false, true} {
		run := fix.normal(lines)
		run = run[:min(len(run), maxFixLines)]
		fix.Digest, fix.Lines = digest(run), len(run)
		if fix.Count = fix.count(after); fix.Count != fix.count(before) {
			break
		}
	}
	return fix
}

// Stands reports whether a file, as it is now, still has the fix.
func (f Fix) Stands(lines []string) bool {
	if f.Removed {
		return f.count(lines) <= f.Count
	}
	return f.count(lines) >= f.Count
}

func (f Fix) count(lines []string) (n int) {
	lines = f.normal(lines)
	for end := f.Lines; f.Lines > 0 && f.Lines <= maxFixLines && end <= len(lines); end++ {
		if digest(lines[end-f.Lines:end]) == f.Digest {
			n++
		}
	}
	return n
}

// maxFixLines bounds the work of count. A longer fix is known by its first lines.
const maxFixLines = 20

func digest(lines []string) string { return text.Digest(lines...)[:12] }

func (f Fix) normal(lines []string) []string {
	normal := make([]string, len(lines))
	for i, line := range lines {
		if normal[i] = evidence.Squeeze(line); f.Exact {
			normal[i] = strings.TrimRight(line, " \t")
		}
	}
	return slices.DeleteFunc(normal, func(line string) bool { return line == "" })
}
