package evidence

import (
	"testing"

	"github.com/council-action/council-action/scorecard"
)

// Three lines that differ only in bytes that are not UTF-8, and one that spells an escape out.
const latin = "say('\xe9')\nsay('\xe8\xaa')\nsay('\\xfc')\nsay('\xfc')\nplain()\n"

func TestBytesThatAreNotUTF8DoNotShowInAnID(t *testing.T) {
	for name, c := range map[string]*Checker{"changed": edited(t, "", latin), "unchanged": unchanged(latin)} {
		for _, want := range []struct{ target, quote, id string }{
			{"a.go:1", `say('\xe9')`, id("a.go", "say('\ufffd')", "1")},
			{"a.go:2", `say('\xe8\xaa')`, id("a.go", "say('\ufffd')", "2")},
			{"a.go:2", "say('\ufffd')", id("a.go", "say('\ufffd')", "2")},
			{"a.go:3", `say('\xfc')`, id("a.go", `say('\xfc')`, "1")},
			{"a.go:4", `say('\xfc')`, id("a.go", "say('\ufffd')", "3")},
		} {
			if m, ok := c.Find(want.target, want.quote); !ok || m.Ref() != want.target || m.ID != want.id {
				t.Errorf("%s, %s: found %v at %s with id %s, want %+v", name, want.quote, ok, m.Ref(), m.ID, want)
			}
		}
		if _, ok := c.Find("a.go:1", `say('\xea')`); ok {
			t.Errorf("%s: a byte that the file lacks verifies", name)
		}
	}
}

func TestAQuoteIsFoundAgainInEitherSpelling(t *testing.T) {
	c := edited(t, "allow('\xb9\xdc')\n", "allow('\xb7\xc3')\n")
	for _, want := range []struct {
		quote   string
		removed bool
		places  int
	}{
		{`allow('\xb7\xc3')`, false, 1},
		{`allow('\xb9\xdc')`, false, 0},
		{`allow('\xb9\xdc')`, true, 1},
		{"allow('\ufffd\ufffd')", false, 1},
		{"allow('\ufffd\ufffd')", true, 1},
	} {
		if got := len(c.Relocate("a.go", want.quote, want.removed)); got != want.places {
			t.Errorf("%+v: got %d places", want, got)
		}
	}
}

func TestASuggestionGarblesNoBytes(t *testing.T) {
	for _, c := range []struct{ content, target, quote, suggestion, want string }{
		{latin, "a.go:1", `say('\xe9')`, `log('\xe9')`, ""},
		{latin, "a.go:1", `say('\xe9')`, `log('\xE9')`, ""},
		{latin, "a.go:1", `say('\xe9')`, "log('é')", ""},
		{latin, "a.go:1", `say('\xe9')`, "say(name)", "say(name)"},
		{latin, "a.go:3", `say('\xfc')`, `log('\xfc')`, `log('\xfc')`},
		{latin, "a.go:5", "plain()", `plain('\xe9')`, ""},
		{latin, "a.go:5", "plain()", `say('\xfc')` + "\nsafe()", "safe()"},
		{"plain()\n", "a.go:1", "plain()", `plain('\xe9')`, `plain('\xe9')`},
	} {
		got := unchanged(c.content).Check(scorecard.Finding{Target: c.target, Evidence: c.quote, Suggestion: c.suggestion})
		if got.Ref() != c.target || got.Suggestion != c.want {
			t.Errorf("%q at %s: got %q, want %q", c.suggestion, got.Ref(), got.Suggestion, c.want)
		}
	}
}
