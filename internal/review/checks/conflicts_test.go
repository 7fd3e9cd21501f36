package checks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
)

// edited makes a file from a diff, in which commas part the lines and one sign stands for a marker.
func edited(path, diff string) *change.File {
	f, hunk := &change.File{Path: path}, change.Hunk{}
	markers := strings.NewReplacer("<", ours, "|", ancestor, "=", divider, ">", theirs, "{", ours+"<", "≡", divider+"=", "}", theirs+">")
	for line := range strings.SplitSeq(diff, ",") {
		op, content := change.Op(line[0]), markers.Replace(line[1:])
		if op != change.Added {
			f.Old.Lines = append(f.Old.Lines, content)
		}
		if op != change.Removed {
			f.New.Lines = append(f.New.Lines, content)
		}
		hunk = append(hunk, change.Line{Op: op, Old: int32(len(f.Old.Lines)), New: int32(len(f.New.Lines))})
	}
	f.Hunks = []change.Hunk{hunk}
	return f
}

func TestConflicts(t *testing.T) {
	const set = "+< HEAD,+a,+=,+b,+> topic"
	for name, c := range map[string]struct{ path, diff, want string }{
		"whole":                        {"a.go", set, "1-5"},
		"with the ancestor":            {"a.go", "+< HEAD,+| base,+=,+> topic", "1-4"},
		"without labels":               {"a.go", "+<,+=,+>", "1-3"},
		"without its end":              {"a.go", "+< HEAD,+a,+=,+b", "1-3"},
		"without its start":            {"a.go", "+a,+=,+b,+> 1a2b3c4 (Add a thing)", "4-4"},
		"without its divider":          {"a.go", "+< Updated upstream,+a,+> Stashed changes", "1-3"},
		"only its start, then more":    {"a.go", "+< HEAD,+a," + set, "1-1 3-7"},
		"half removed by a change":     {"a.go", "-< HEAD, a,-=, b, > topic", "3-3"},
		"only its divider":             {"a.ts", "+a();,+=,+b();", "2-2"},
		"its divider left by a change": {"a.py", "-< HEAD,     a, =,     b,-> topic", "2-2"},
		"in a renamed file":            {"a.go", "+{ HEAD:a.go,+a,+≡,+b,+} topic:b.go", "1-5"},
		"as an editor shows it":        {"a.txt", "+< HEAD (Current Change),+a", "1-1"},
		"a heading in a docstring":     {"a.py", "+Usage (CLI),+=,+,+=", ""},
		"a rule under prose":           {"a.txt", "+  a();,+=", ""},
		"in the base":                  {"a.go", " < HEAD, =, > topic,+a", ""},
		"a heading":                    {"a.rst", "+Example,+=", ""},
		"ornament":                     {"a.txt", "+< Welcome >,+a,+>", ""},
		"quoted mail":                  {"a.txt", "+> Hello there,+> Thanks,+> See you soon", ""},
		"a tool's edit block":          {"a.py", "+< SEARCH,+a,+=,+b,+> REPLACE", ""},
		"in a fence":                   {"a.md", "+```text," + set + ",+```", ""},
		"in a longer fence":            {"a.mdx", "+~~~~,+~~~," + set + ",+~~~~", ""},
		"one by one in fences":         {"a.md", "+```,+< HEAD,+```,+Heading,+=", ""},
		"in an AsciiDoc listing":       {"a.adoc", "+----," + set + ",+----," + set, "8-12"},
		"after a fence":                {"a.md", "+```," + set + ",+```," + set, "8-12"},
		"across fences":                {"a.md", "+```,+< HEAD,+```,+=,+```,+> topic,+```", "2-6"},
		"in a fence left open":         {"a.md", "+```," + set, "2-6"},
		"after code in a line":         {"a.md", "+```a``` b," + set + ",+```", "2-6"},
		"in a fence in code":           {"a.py", "+```," + set + ",+```", "2-6"},
	} {
		var got []string
		for _, place := range conflicts(edited(c.path, c.diff)) {
			got = append(got, fmt.Sprintf("%d-%d", place.StartLine, place.EndLine))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}
