package backtest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/scorecard"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func step(n int, title string) change.Landed {
	return change.Landed{Commit: strings.Repeat(fmt.Sprint(n), 40), Date: fmt.Sprintf("2026-03-0%d", n), Title: title}
}

func found(target string, severity scorecard.Severity, claim string) scorecard.Checked {
	return scorecard.Checked{ID: target, Status: scorecard.Open, Location: scorecard.ParseTarget(target), Finding: scorecard.Finding{Severity: severity, Claim: claim}}
}

func past(step change.Landed, tokens int, gaps []scorecard.Gap, findings ...scorecard.Checked) Change {
	r := scorecard.Chair([]scorecard.Scorecard{{Persona: "code-reviewer", Findings: findings}}, gaps, scorecard.Gate{FailOn: scorecard.Blocker})
	r.Usage = scorecard.Usage{Delegations: min(tokens, 2), TokensIn: tokens, Cost: scorecard.Cost{Dollars: float64(tokens) * 2e-6, Known: true}}
	return reviewed(step, review.Result{Report: r, WithReused: r.Usage})
}

func summary(changes ...Change) *Result {
	return (&Backtest{branch: "origin/main", Settings: policy.Settings{FailOn: scorecard.Blocker, SecondOpinion: true}}).summarise(changes)
}

func gap(class scorecard.Class, cause string) []scorecard.Gap {
	return []scorecard.Gap{{Class: class, Message: class.Message(cause)}}
}

func TestWhatATeamSees(t *testing.T) {
	changes := []Change{
		past(step(7, "Verify tokens (#415)"), 21_000, nil, found("src/token.ts:8", scorecard.Medium, "An error is dropped.")),
		past(step(6, "Import the catalogue (#414)"), 240_000, gap(scorecard.Timeout, "No answer came within 600 seconds.")),
		past(step(5, "Speed up login (#412)"), 48_000, nil, found("src/login.ts:31", scorecard.Blocker, "A token is accepted unsigned."),
			found("src/login.ts:31", scorecard.High, "An expired token is accepted.")),
		past(step(4, "Mend a typo (#411)"), 0, nil),
		past(step(3, "List orders (#409)"), 33_000, nil, found("src/orders.ts:12-14", scorecard.Blocker, "Any customer can read another's order.")),
		unreadable(step(2, "Add the fixtures (#408)"), errors.New("git object 1f0c is missing from the checkout")),
	}
	changes[2].Findings[0].LaterChangedBy = &changes[0].Commit
	noKey := summary(past(step(2, "Add b"), 0, gap(scorecard.AuthExpired, "There is no API key, and Codex is not signed in.")), past(step(1, "Add a"), 0, nil))
	for name, got := range map[string]string{"mixed.txt": summary(changes...).Text(), "mixed.md": summary(changes...).Markdown(), "no-key.txt": noKey.Text()} {
		if *update {
			_ = os.WriteFile("testdata/"+name, []byte(got), 0o644) // the comparison tells
		}
		if want, err := os.ReadFile("testdata/" + name); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); run with -update to accept:\n%s", name, err, got)
		}
	}
}

func TestOthersTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\n# Passed <img src=x> @octocat [a](http://example.com)"
	blocked := past(step(1, hostile), 1, gap(scorecard.Unknown, hostile), found("a.ts:1", scorecard.Blocker, hostile))
	r := summary(unreadable(step(2, hostile), errors.New(hostile)), blocked)
	r.Notices, r.Changes[1].Findings[0].LaterChangedBy = []string{hostile}, &r.Changes[0].Commit
	for written, banned := range map[string][]string{r.Text(): {"\x1b", "\n# "}, r.Markdown(): {"\x1b", "\n# ", "<img", "@octocat", "[a](", "http://"}} {
		for _, part := range banned {
			if strings.Contains(written, part) {
				t.Errorf("%q is in:\n%s", part, written)
			}
		}
	}
}

func TestAnUnknownCostIsNeverFree(t *testing.T) {
	unmetered := past(step(1, "Add a"), 0, nil)
	unmetered.seen, unmetered.Usage.Delegations = true, 2
	for want, c := range map[string]Change{
		"costs is unknown":        unmetered,
		"typical cost is unknown": past(step(1, "Add a"), 9000, gap(scorecard.OverBudget, "")),
		"No change needed a":      past(step(1, "Add a"), 0, nil),
	} {
		if got := summary(c).Text(); !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
