package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func commitWithMessage(repo *rig.Repo, message string, files rig.Files) string {
	repo.Commit(files)
	repo.Git("commit", "--quiet", "--amend", "--allow-empty", "--message", message)
	return repo.Git("rev-parse", "HEAD")
}

func TestABacktestOfBugsHintsAtWhatItWouldHaveCaught(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	minor := scorecard.Finding{Target: "cart.ts:1", Evidence: "charge(twice);", Severity: scorecard.Low, Category: "auth", Claim: "It charges twice.", Ask: "Charge once."}
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if !strings.Contains(r.Text, "+21: "+bug) {
			return standin.Reviewer(minor)(r)
		}
		return first(standin.Run("rg MARK_L ."), blocker)(r)
	})
	repo := w.Origin
	repo.Git("checkout", "--quiet", "main")
	repo.Git("merge", "--quiet", "--no-ff", "--message", "Merge", "topic")
	merge := repo.Git("rev-parse", "HEAD")
	cart := repo.Commit(rig.Files{"cart.ts": "charge(twice);\n"})
	pushed := rig.Lines("pushed", 9)
	repo.Commit(rig.Files{login: rig.Deleted, "moved.ts": pushed + after, "later.ts": "MARK_LATER();\n"})
	elsewhere := commitWithMessage(repo, "MARK_LATER\n\nA regression in "+merge[:8]+".", rig.Files{"other.ts": "other();\n"})
	mended := commitWithMessage(repo, "MARK_LATER\n\nFixes: "+repo.Git("rev-parse", "--short", "topic"), rig.Files{"moved.ts": pushed + before})
	revert := commitWithMessage(repo, "MARK_LATER\n\nThis reverts commit "+cart+".", rig.Files{"cart.ts": rig.Deleted})

	result, verdicts := runBacktest(t, w, repo, "--bugs")
	equal(t, "verdicts", verdicts, "pass blocked")
	reverted, fixed := result.Changes[0], result.Changes[1]
	equal(t, "a reverted change with a minor finding", fmt.Sprint(reverted.Commit, reverted.FixedBy, reverted.Caught, len(reverted.Findings)), fmt.Sprint(cart, revert, false, 1))
	equal(t, "a change that was fixed twice", fmt.Sprint(fixed.Commit, fixed.FixedBy, fixed.Caught), fmt.Sprint(merge, elsewhere, true))
	equal(t, "its fixes", fmt.Sprint(fixed.Fixes[0].Caught, fixed.Fixes[1].Caught), "false true")
	equal(t, "later_changed_by", *fixed.Findings[0].LaterChangedBy, mended)
	for _, r := range w.Model.Take() {
		lacks(t, r.Text+r.ToolOutput, "MARK_LATER", "moved.ts", mended[:7])
	}

	strict, verdicts := runBacktest(t, w, repo, "--bugs", "--last", "1", "--fail-on", "low")
	equal(t, "under a stricter policy", fmt.Sprint(verdicts, *strict.Bugs), "blocked{8 2 1}")

	none := w.CLI(repo, nil, "backtest", "--bugs", "--head", cart)
	equal(t, "exit code with nothing blamed", none.Code, 0)
	holds(t, none.Stdout, "no later commit blames", "This reverts commit", "Fixes:", "regression")
}
