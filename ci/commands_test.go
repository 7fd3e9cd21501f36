package ci

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var comments = map[string]string{
	"    /council waive 0a1b indented":                      "[]",
	"````\n```\n/council waive 0a1b nested\n````":           "[]",
	"<!--\n/council waive 0a1b hidden\n-->":                 "[]",
	"<!-- council-action 1 -->\n\n/council waive 0a1b ours": "[]",
	"```a``` is fine.\n/council waive 0a1b after a span":    "[{false {0a1b me after a span}}]",
	"/council waive 0a1b Only in tests.\r\n":                "[{false {0a1b me Only in tests.}}]",
	"Thanks!\n  /Council ACCEPT-GAPS 0A1B: outage":          "[{true {0a1b me outage}}]",
	"`/council waive 0a1b as pasted`":                       "[{false {0a1b me as pasted}}]",
	"/council waive `0a1b` see `x`":                         "[{false {0a1b me see `x`}}]",
	"> /council waive 0a1b quoted":                          "[]",
	"```\n/council waive 0a1b shown\n```":                   "[]",
	"Try /council waive 0a1b maybe\n/council waived":        "[]",
}

func TestParseCommands(t *testing.T) {
	for body, want := range comments {
		if got := fmt.Sprint(parseCommands(body, "me")); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func FuzzAQuotedCommentGivesNoCommand(f *testing.F) {
	for body := range comments {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		parseCommands(body, "me")
		if got := parseCommands("> "+strings.ReplaceAll(body, "\n", "\n> "), "me"); got != nil {
			t.Errorf("got %v", got)
		}
	})
}

func TestAnOutputCannotSetAnother(t *testing.T) {
	file := t.TempDir() + "/output"
	if err := NewRunner(func(string) string { return file }, nil).Output("a", "x\nEOF\nverdict=pass"); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(file)
	lines := strings.Split(string(data), "\n")
	if end := strings.TrimPrefix(lines[0], "a<<"); len(end) < 20 || lines[4] != end {
		t.Errorf("got %q", data)
	}
}
