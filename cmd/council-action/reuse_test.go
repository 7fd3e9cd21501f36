package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestARerunCannotRollABlockerAway(t *testing.T) {
	t.Parallel()
	w, cache := buggy(t, nil, nil), rig.TempDir(t)
	ends(t, w, w.Action(inputs("cache-dir", cache)), blocked)
	w.Model.Follow(standin.Reviewer())
	w.Model.Take()
	forget(w)
	w.Push(rig.Files{"README.md": "Hi.\n"})
	run := ends(t, w, w.Action(inputs("cache-dir", cache)), blocked)
	equal(t, "usage", run.Report().Usage, scorecard.Usage{Delegations: 2, Reused: 2, Models: []string{}})
	equal(t, "calls", len(w.Model.Take()), 0)
	holds(t, w.CLI(run.Checkout, nil, "verify", run.Outputs["run-dir"]).Stdout, "verified: ")

	for _, job := range []rig.Job{
		inputs("model", "gpt-5.5"), inputs("effort", "high"), inputs("base-url", w.Model.URL()+"?v=2"), inputs("question", "Why?"),
		{Inputs: rig.Vars{}, Env: wrapCodex(t, `[ "$1" = --version ] && { echo codex-cli 9.9.9; exit; }`)},
	} {
		job.Inputs["cache-dir"] = cache
		w.Action(inputs("cache-dir", cache))
		usage := w.Action(job).Report().Usage
		equal(t, fmt.Sprint("reused and credited with ", job.Inputs), usage.Reused+usage.Credited, 0)
	}
}

func TestReuseEndsWithAnyFileThatWasGivenOrNamed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply  standin.Reply
		push   rig.Files
		reused int
	}{
		"unrelated":           {standin.Run("cat head/docs/rules.md"), rig.Files{"docs/other.md": "2"}, 1},
		"given":               {standin.Run("true"), rig.Files{login: after + rig.Lines("far", 1)}, 0},
		"read in a folder":    {standin.Run("cd head/docs; cat rules.md"), rig.Files{"docs/rules.md": "2"}, 0},
		"named by output":     {standin.Run("rg -l one head/docs"), rig.Files{"docs/with space.md": "2"}, 0},
		"matched by a glob":   {standin.Run("cat head/docs/r*.md"), rig.Files{"docs/recent.md": "2"}, 0},
		"named by a variable": {standin.Run("for f in rules; do cat head/docs/$f.md; done"), rig.Files{"docs/rules.md": "2"}, 0},
		"missing then":        {standin.Run("cat head/docs/later.md; true"), rig.Files{"docs/later.md": "2"}, 0},
		"still running":       {standin.Script(`await tools.exec_command({cmd: "sleep 30", yield_time_ms: 250})`), nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t, rig.Files{"docs/rules.md": "one", "docs/with space.md": "one", "docs/other.md": "1"}, nil)
			job := inputs("cache-dir", rig.TempDir(t), "personas", "code-reviewer")
			w.Model.Follow(first(c.reply))
			ends(t, w, w.Action(job), passed)
			w.Push(c.push)
			forget(w)
			equal(t, "reused", w.Action(job).Report().Usage.Reused, c.reused)
		})
	}
}

func TestAFailureIsNotReused(t *testing.T) {
	t.Parallel()
	w, job := world(t, nil, nil), inputs("cache-dir", rig.TempDir(t))
	w.Model.Follow(first(standin.Run("wget http://127.0.0.1:1")))
	ends(t, w, w.Action(job), gapped+"codex_sandbox_violation")
	w.Model.Follow(standin.Reviewer())
	ends(t, w, w.Action(job), passed)
}

func TestTheBudgetGoesToTheRiskiestAndARerunContinues(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"a/plain.ts": rig.Lines("plain", 900), "b/x_test.ts": rig.Lines("check", 900), "z/auth.ts": rig.Lines("auth", 900)})
	job := inputs("cache-dir", rig.TempDir(t), "personas", "code-reviewer", "max-tokens", "18000", "exclude", "src")
	for _, next := range []string{"z/auth.ts", "a/plain.ts"} {
		run := ends(t, w, w.Action(job), gapped+"over_budget")
		equal(t, next, fates(run.Report())[next], "reviewed")
		equal(t, "the test", fates(run.Report())["b/x_test.ts"], "gap over_budget")
	}
	ends(t, w, w.Action(job), passed)
}

func TestAFailedDelegationCountsAgainstTheBudget(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.Turn == 0 {
			return standin.Run("ls")
		}
		return standin.Refuse(400, "context_length_exceeded", "Too long.")
	})
	ends(t, w, w.Action(inputs("max-tokens", "14000", "concurrency", "1")), gapped+"codex_unknown,over_budget")
}

func TestShardsAddUp(t *testing.T) {
	t.Parallel()
	w, out := buggy(t, nil, rig.Many(60, 100)), rig.TempDir(t)
	w.GitHub.ReadOnly = true
	for _, n := range []string{"1", "2"} {
		run := w.Action(inputs("shard", n+"/2", "out-dir", out+"/"+n))
		equal(t, "a shard's exit code and verdict", fmt.Sprint(run.Code, run.Outputs["verdict"]), "0")
		lacks(t, run.Log, "::warning")
	}
	w.GitHub.ReadOnly = false
	collect := rig.Job{Inputs: rig.Vars{"collect": out, "openai-api-key": ""}, Env: w.WithoutCodex()}
	if ends(t, w, w.Action(collect), blocked).Report().Usage.TokensIn == 0 {
		t.Error("the shards' tokens are not counted")
	}

	lost, _ := filepath.Glob(out + "/1/*/responses/*.json")
	for _, response := range lost {
		rig.Must(t, os.Truncate(response, 100))
	}
	equal(t, "a damaged shard", w.Action(collect).Outputs["gap-classes"], "shard_missing")
	w.Push(nil)
	forget(w)
	ends(t, w, w.Action(collect), gapped+"shard_missing")
}

func TestAShardsFailureKeepsItsClass(t *testing.T) {
	t.Parallel()
	w, out := world(t, nil, nil), rig.TempDir(t)
	equal(t, "exit code", w.Action(rig.Job{Inputs: rig.Vars{"shard": "1/1", "out-dir": out}, Env: w.WithoutCodex()}).Code, 0)
	ends(t, w, w.Action(inputs("collect", out)), gapped+"codex_not_installed")
	w.Action(inputs("shard", "1/1", "out-dir", out))
	ends(t, w, w.Action(inputs("collect", out)), passed)
}
