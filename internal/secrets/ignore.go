package secrets

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

// IgnoreFile lists the findings that a repository has accepted, by gitleaks' fingerprints.
const IgnoreFile = ".gitleaksignore"

// fingerprint is path:rule:line, after a commit if gitleaks found it in the history.
var fingerprint = regexp.MustCompile(`^(?:([0-9a-f]{40}|[0-9a-f]{64}):)?(.+):([^:]+):(\d+)$`)

// Ignored is an entry of IgnoreFile.
type Ignored struct {
	// Commit may be empty.
	Commit, Rule string
	Line         int
}

// Names reports whether the entry has a leak's rule and line.
func (e Ignored) Names(l Leak) bool {
	return e.Rule == l.Rule && e.Line == l.StartLine || l.Outer != nil && l.Kind != Issued && e.Names(*l.Outer)
}

// HasRule is Names for a leak that may have moved.
func (e Ignored) HasRule(l Leak) bool {
	return e.Rule == l.Rule || l.Outer != nil && e.Rule == l.Outer.Rule
}

// parseIgnored returns the entries by path. Gitleaks reads the file only from the disk, where it belongs to the change.
func parseIgnored(text string) map[string][]Ignored {
	entries := map[string][]Ignored{}
	for line := range strings.Lines(text) {
		if m := fingerprint.FindStringSubmatch(strings.TrimSpace(line)); m != nil && m[0][0] != '#' {
			file := path.Clean(strings.ReplaceAll(m[2], `\`, "/"))
			number, _ := strconv.Atoi(m[4])
			entries[file] = append(entries[file], Ignored{m[1], m[3], number})
		}
	}
	return entries
}

// Ignored returns the entries for one file. What they name is still found, so that it is masked.
func (r *Rules) Ignored(path string) []Ignored { return r.ignored[path] }
