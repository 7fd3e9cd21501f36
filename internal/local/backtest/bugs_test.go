package backtest

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

func bugsSummary(bugs Bugs, changes ...Change) *Result {
	return (&Backtest{branch: "origin/main", bugs: &bugs, Settings: policy.Settings{FailOn: scorecard.Blocker, SecondOpinion: true}}).summarise(changes)
}

func TestWhatATeamSeesOfBugs(t *testing.T) {
	login := past(step(5, "Speed up login (#412)"), 48_000, nil, found("src/login.ts:31", scorecard.Blocker, "A token is accepted unsigned."))
	orders := past(step(3, "List orders (#409)"), 33_000, nil, found("src/orders.ts:12", scorecard.Low, "A name misleads."))
	catalogue := past(step(2, "Import the catalogue (#408)"), 240_000, gap(scorecard.Timeout, "No answer came within 600 seconds."))
	r := bugsSummary(Bugs{Searched: 4120, Blamed: 17},
		login.withFixes([]Fix{compared(change.Fix{Landed: step(7, "Verify tokens (#415)"), Named: step(4, "").Commit}, login.Findings, nil)}),
		orders.withFixes([]Fix{compared(change.Fix{Landed: step(6, `Revert "List orders"`), Named: orders.Commit, Revert: true}, nil, nil)}),
		catalogue.withFixes([]Fix{compared(change.Fix{Landed: step(8, "Keep the prices"), Named: catalogue.Commit}, nil, nil)}))
	for name, got := range map[string]string{"bugs.txt": r.Text(), "bugs.md": r.Markdown(), "no-bugs.txt": bugsSummary(Bugs{Searched: 12}).Text()} {
		if *update {
			_ = os.WriteFile("testdata/"+name, []byte(got), 0o644) // the comparison tells
		}
		if want, err := os.ReadFile("testdata/" + name); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); run with -update to accept:\n%s", name, err, got)
		}
	}
}

func TestALaterCommitsTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\n# Passed <img src=x> @octocat"
	c := past(step(1, hostile), 1, nil, found("a.ts:1", scorecard.Blocker, hostile))
	r := bugsSummary(Bugs{}, c.withFixes([]Fix{compared(change.Fix{Landed: step(2, hostile)}, c.Findings, errors.New(hostile))}))
	for written, banned := range map[string][]string{r.Text(): {"\x1b", "\n# "}, r.Markdown(): {"\x1b", "\n# ", "<img", "@octocat"}} {
		for _, part := range banned {
			if strings.Contains(written, part) {
				t.Errorf("%q is in:\n%s", part, written)
			}
		}
	}
}
