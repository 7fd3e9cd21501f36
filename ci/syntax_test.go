package ci

import (
	"fmt"
	"strings"
	"testing"
)

var comments = map[string]string{
	"/council waive Only in tests.":         "[{waive  Only in tests.}]",
	"/council waive 0a1bo mistyped":         "[{waive  0a1bo mistyped}]",
	"/council waive 0a1b; in tests":         "[{waive 0a1b in tests}]",
	"/council waive 0a1b—in tests":          "[{waive 0a1b —in tests}]",
	"/council waive `0a1b`(in tests)":       "[{waive 0a1b (in tests)}]",
	"/council Review\r\n/council waived it": "[{review  } {waived  it}]",
	"`/council` is the bot's prefix.":       "[]",

	"    /council waive 0a1b indented":                      "[]",
	"````\n```\n/council waive 0a1b nested\n````":           "[]",
	"<!--\n/council waive 0a1b hidden\n-->":                 "[]",
	"<!-- council-action 1 -->\n\n/council waive 0a1b ours": "[]",
	"```a``` is fine.\n/council waive 0a1b after a span":    "[{waive 0a1b after a span}]",
	"/council waive 0a1b Only in tests.\r\n":                "[{waive 0a1b Only in tests.}]",
	"Thanks!\n  /Council ACCEPT-GAPS 0A1B: outage":          "[{accept-gaps 0a1b outage}]",
	"`/council waive 0a1b as pasted`":                       "[{waive 0a1b as pasted}]",
	"/council waive `0a1b` see `x`":                         "[{waive 0a1b see `x`}]",
	"> /council waive 0a1b quoted":                          "[]",
	"```\n/council waive 0a1b shown\n```":                   "[]",
	"Try /council waive 0a1b maybe\n/councillor":            "[]",
}

func TestParseCommands(t *testing.T) {
	for body, want := range comments {
		var parsed []struct{ verb, id, reason string }
		for _, c := range parseCommands(body) {
			parsed = append(parsed, struct{ verb, id, reason string }{c.verb, c.id, c.reason})
		}
		if got := fmt.Sprint(parsed); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func FuzzAQuotedCommentGivesNoCommand(f *testing.F) {
	for body := range comments {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		parseCommands(body)
		if got := parseCommands("> " + strings.ReplaceAll(body, "\n", "\n> ")); got != nil {
			t.Errorf("got %v", got)
		}
	})
}
