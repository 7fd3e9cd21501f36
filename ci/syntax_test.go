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
	"/councillor\n/council-action\n/council/rules":          "[]",

	"I checked:\r\n- the flag\r\n/council waive 0a1b lazy":                       "[{waive 0a1b lazy}]",
	"1. One\n\n   /council waive 0a1b in an item":                                "[{waive 0a1b in an item}]",
	"/council waive 0a1b signed\r\n-- \r\nThe lead":                              "[{waive 0a1b signed}]",
	"/council waive 0a1b ruled\n===":                                             "[{waive 0a1b ruled}]",
	"| a |\n|---|\n| b |\n/council waive 0a1b table":                             "[{waive 0a1b table}]",
	"<details>\nLog.\n</details>\n   /council waive 0a1b a <T> b":                "[{waive 0a1b a <T> b}]",
	"<img src=\"a\">\n/council waive 0a1b image":                                 "[{waive 0a1b image}]",
	"<!-- a -->\n/council waive 0a1b below":                                      "[{waive 0a1b below}]",
	"Use `<!--` or `<pre>`.\n/council waive 0a1b spans":                          "[{waive 0a1b spans}]",
	"<pre>\na\n</pre>\n/council waive 0a1b after":                                "[{waive 0a1b after}]",
	"\u200b/council:\u00a0review":                                                "[{review  }]",
	"/council?":                                                                  "[{  }]",
	"Text <!--\n/council review\n--> more":                                       "[]",
	"<details>\n<!--\n/council review\n-->":                                      "[]",
	"<details>\n```\n/council review\n```\n</details>":                           "[]",
	"<pre>\n/council review\n</pre>":                                             "[]",
	"<blockquote><blockquote>a</blockquote>\n\n/council review\n\n</blockquote>": "[]",
	"<a title=\"\n/council review\n\">a</a>":                                     "[]",
	"[a]: b \"\n/council review\n\"":                                             "[]",
	"- a\n  ```\n  /council review\n  ```":                                       "[]",
	"- > /council review":                                                        "[]",

	"/council waive 0123456789ab BA9876543210 dead code":                "[{waive 0123456789ab dead code} {waive ba9876543210 dead code}]",
	"/council waive `0123456789ab`,`ba9876543210`, and 0123456789ab: b": "[{waive 0123456789ab b} {waive ba9876543210 b}]",
	"/council waive 0123456789ab ba987654321 mistyped":                  "[{waive 0123456789ab mistyped} {waive ba987654321 mistyped}]",
	"/council waive 0123456789ab ba9876543210":                          "[{waive 0123456789ab } {waive ba9876543210 }]",
	"/council waive 0123456789ab 0a1b2c3 and more":                      "[{waive 0123456789ab 0a1b2c3 and more}]",
	"See acme/council review, ./council review or the /council folder":  "[]",
	"Use `/council review` or `/council waive ID REASON`.":              "[]",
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

func TestAMisplacedCommandSaysWhy(t *testing.T) {
	for body, want := range map[string]string{
		"Not a bug. /council waive 0a1b Fine.":    inMidLine,
		"Not a bug./council review":               inMidLine,
		"So: `/council waive 0123456789ab Fine.`": inMidLine,
		"- /council review":                       inMidLine,
		"**/council review**":                     inMidLine,
		"> Is it?\n/council review":               underQuote,
		"> Is it?\n\n/council review":             "",
	} {
		if got := parseCommands(body); len(got) != 1 || got[0].misplaced != want {
			t.Errorf("%q: got %+v, want %q", body, got, want)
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
