package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/local/backtest"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func runBacktest(t *testing.T, w *rig.World, repo *rig.Repo, args ...string) (result backtest.Result, verdicts string) {
	t.Helper()
	run := w.CLI(repo, nil, append([]string{"backtest", "--format", "json", "--personas", "code-reviewer", "--base-url", w.Model.URL()}, args...)...)
	equal(t, run.Log, run.Code, 0)
	rig.Must(t, json.Unmarshal([]byte(run.Stdout), &result))
	for _, c := range result.Changes {
		verdicts += string(c.Verdict) + " "
	}
	return result, strings.TrimSpace(verdicts)
}

func TestABacktestReviewsEachChangeAsItWasUnderTodaysPolicy(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"vendor/lib.ts": "lib();\n"})
	high := blocker
	high.Severity = "high"
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if !strings.Contains(r.Text, "+21: "+bug) {
			return standin.Reviewer()(r)
		}
		return first(standin.Run("rg MARK_L ."), high)(r)
	})
	repo := w.Origin
	repo.Git("checkout", "--quiet", "main")
	repo.Git("merge", "--quiet", "--no-ff", "--message", "Merge", "topic")
	repo.Commit(rig.Files{login: "first();\n" + after, "later.ts": "MARK_LATER();\n"})
	mended := repo.Commit(rig.Files{login: "first();\n" + before})
	repo.Commit(rig.Files{".github/council.yml": "fail-on: high\nexclude: [vendor]\nmodel: m\nprices: {m: {input: 1, cached: 1, output: 1}}\n"})

	result, verdicts := runBacktest(t, w, repo)
	equal(t, "verdicts", verdicts, "pass pass pass blocked")
	equal(t, "later_changed_by", *result.Changes[3].Findings[0].LaterChangedBy, mended)
	equal(t, "fail-on", fmt.Sprint(result.FailOn[:3]), "[{blocker 0 true} {high 1 true} {medium 1 false}]")
	holds(t, result.Notices[0], "20 changes asked for, 4 could be used")
	for _, r := range w.Model.Take() {
		lacks(t, r.ToolOutput, "MARK_LATER")
		lacks(t, r.Text, "lib();")
	}

	again, _ := runBacktest(t, w, repo)
	equal(t, "requests of a second run", len(w.Model.Take()), 0)
	equal(t, "what it spent", again.Cost.Spent.Tokens, 0)
	equal(t, "what a review costs", again.Cost.Typical, result.Cost.Typical)
	equal(t, "it is known in dollars", again.Cost.Typical.Dollars.Dollars > 0, true)
}

func TestABacktestKeepsOneBudgetAndContinuesLater(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Origin.Git("checkout", "--quiet", "main")
	for n := range 3 {
		w.Origin.Commit(rig.Files{fmt.Sprintf("f%d.ts", n): "f();\n"})
	}
	one, _ := runBacktest(t, w, w.Origin, "--last", "1", "--cache-dir", "none")
	budget := one.Cost.Spent.Tokens * 5 / 2
	result, verdicts := runBacktest(t, w, w.Origin, "--max-tokens", fmt.Sprint(budget), "--concurrency", "1")
	if !strings.HasPrefix(verdicts, "pass") || result.Cost.Spent.Tokens > budget || fmt.Sprint(result.Changes[2].Gaps[0].Class) != "over_budget" {
		t.Fatalf("with a budget of %d: %+v", budget, result)
	}
	w.Model.Take()
	_, verdicts = runBacktest(t, w, w.Origin)
	equal(t, "verdicts", verdicts, "pass pass pass")
	equal(t, "requests", len(w.Model.Take()), result.Incomplete)
}

func TestAnInterruptedBacktestPaysNothingTwice(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Origin.Git("checkout", "--quiet", "main")
	w.Origin.Commit(rig.Files{"old.ts": "MARK_OLD();\n"})
	w.Origin.Commit(rig.Files{"new.ts": "new();\n"})
	reached := make(chan struct{}, 1)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if !strings.Contains(r.Text, "MARK_OLD") {
			return standin.Findings()
		}
		reached <- struct{}{}
		return standin.Hang()
	})
	temp := rig.TempDir(t)
	run := w.Spawn(w.Origin, rig.Vars{"TMPDIR": temp}, "council-action", "backtest", "--concurrency", "1", "--personas", "code-reviewer", "--base-url", w.Model.URL())
	select {
	case <-reached:
	case <-time.After(2 * time.Minute):
		t.Fatal("the older change was never sent")
	}
	copies, _ := filepath.Glob(temp + "/*/*/head/new.ts")
	equal(t, "copies of the finished change", copies, nil)
	rig.Must(t, run.Cmd.Process.Signal(os.Interrupt))
	equal(t, "exit code and output", fmt.Sprint(run.Wait().Code, run.Stdout), "3")

	w.Model.Take()
	w.Model.Follow(standin.Reviewer())
	_, verdicts := runBacktest(t, w, w.Origin)
	equal(t, "verdicts", verdicts, "pass pass")
	equal(t, "requests", len(w.Model.Take()), 1)
}

func TestABacktestSaysWhatItCouldNotUse(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	repo := w.Origin
	repo.Git("checkout", "--quiet", "main")
	for _, content := range []string{"One.\n", "Two.\n"} {
		repo.Commit(rig.Files{"a.md": content})
	}
	repo.Commit(rig.Files{"b.ts": "b();\n"})

	shallow := rig.NewRepo(t)
	shallow.Git("pull", "--quiet", "--depth=3", "file://"+repo.Dir, "main")
	noKey := w.CLI(shallow, nil, "backtest")
	equal(t, "exit code", noKey.Code, 0)
	holds(t, noKey.Stdout, "No answer", "for want of a valid key", "2 could be used", "--unshallow", "codex_auth_expired", "OPENAI_API_KEY")
	lacks(t, noKey.Stdout, "blocked")

	blob := repo.Git("rev-parse", "HEAD~2:a.md")
	rig.Must(t, os.Remove(repo.Dir+"/.git/objects/"+blob[:2]+"/"+blob[2:]))
	result, verdicts := runBacktest(t, w, repo)
	equal(t, "verdicts", verdicts, "pass incomplete incomplete")
	holds(t, result.Changes[1].Error, "a.md")
	equal(t, "exit code of --last 0", w.CLI(repo, nil, "backtest", "--last", "0").Code, 2)
}
