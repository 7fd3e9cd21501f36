package evidence

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

func TestASuggestionRepeatsNoNeighbour(t *testing.T) {
	const same = "(as it is)"
	// A bar is a line break.
	for _, c := range []struct{ name, above, quote, below, suggestion, want string }{
		{"both sides", "a()|b()", "bad()", "c()|d()", "b()|good()|c()", "good()"},
		{"several lines", "a()|b()", "bad()", "c()|d()", "a()|b()|good()|c()|d()|", "good()"},
		{"above only", "a()", "bad()", "c()", "a()|one()|two()", "one()|two()"},
		{"CRLF", "a()\r", "bad()\r", "c()\r", "a()\r|good()\r|c()\r|", "good()"},
		{"the whole function", "func f() {", "\tbad()", "}", "func f() {|\tif ok {|\t\tgood()|\t}|}", "\tif ok {|\t\tgood()|\t}"},
		{"the block that the quote opens", "", "if (bad) {", "  run()|}", "if (good) {|  run()|}", "if (good) {"},
		{"a Python header", "if a:", "    if bad:", "        run()", "if a:|    run()", "    run()"},
		{"a Ruby method", "def f", "  bad", "end", "def f|  if ok|    good|  end|end", "  if ok|    good|  end"},
		{"blank lines between", "a()|", "bad()", "|c()", "a()||good()||c()", "good()"},
		{"blank lines left out", "a()|", "bad()", "|c()", "a()|good()|c()", "good()"},
		{"a new blank line", "a()", "bad()", "c()", "good()||c()", "good()||"},
		{"a first margin lost", "  a()", "  bad()", "  c()", "a()|  good()|  c()", "  good()"},
		{"every margin lost", "  a()", "  bad()", "  c()", "a()|good()|c()", "  good()"},
		{"every margin lost, below only", "  a()", "  bad()", "  c()", "good()|c()", "  good()"},
		{"a bracket in a string", "a('(')", "bad()", "c()", "a('(')|good()", "good()"},
		{"nothing but neighbours", "a()", "bad()", "c()", "a()|c()", ""},
		{"a copy of its own and a repeat", "pop()", "pop()|bad()", "", "pop()|pop()|good()", "pop()|good()"},

		{"no repeat", "a()", "bad()", "c()", "good()|", same},
		{"a brace of its own", "if (a) {", "bad()", "}", "if (b) {|good()|}", same},
		{"a brace of its own, its margin lost", "if (a) {", "  bad()", "}", "if (b) {|  good()|}", same},
		{"the quote's own brace", "if (a) {", "if (b) {|bad()|}", "}", "if (b) {|good()|}", same},
		{"a fi of its own", "if a; then", "bad", "fi", "if b; then|good|fi", same},
		{"an end of its own", "def f", "  bad", "end", "list.each do|  good|end", same},
		{"a tag of its own", "<div>", "{bad}", "</div>", "<div hidden>|{good}|</div>", same},
		{"an opening line of its own", "try {", "bad()", "} finally {}", "try {|good()|} catch {}", same},
		{"the same words in another block", "def f():", "    bad()", "    return None", "    if not good():|        return None", same},
		{"a copy of its own", "pop()", "pop()|bad()", "", "pop()|good()", same},
		{"a line from farther off", "a()|b()", "bad()", "c()|d()", "a()|good()|d()", same},
	} {
		lines := func(s string) string { return strings.ReplaceAll(s, "|", "\n") }
		if c.want == same {
			c.want = c.suggestion
		}
		checker := unchanged(lines(c.above + "|" + c.quote + "|" + c.below))
		got := checker.Check(scorecard.Finding{Target: "a.go", Evidence: lines(c.quote), Suggestion: lines(c.suggestion)})
		if got.Status == scorecard.Unverified || got.Suggestion != lines(c.want) {
			t.Errorf("%s: %s, with %q, want %q", c.name, got.Status, got.Suggestion, lines(c.want))
		}
	}
}
