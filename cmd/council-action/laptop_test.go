package main

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/rig"
	"github.com/council-action/council-action/internal/standin"
)

func TestEachWayOfSigningIn(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	clone := w.Clone()
	review := func(env rig.Vars) standin.Request {
		run := w.CLI(clone, env, "review", "--cache-dir", "none", "--base-url", w.Model.URL()+"/?api-version=1")
		equal(t, run.Log, run.Code, 0)
		return w.Model.Take()[0]
	}
	equal(t, "query", review(nil).Query, "api-version=1")
	equal(t, "no key", review(nil).Authorization, "")
	equal(t, "CODEX_API_KEY", review(rig.Vars{"CODEX_API_KEY": "sk-second\n"}).Authorization, "Bearer sk-second")
	equal(t, "login", w.Spawn(clone, rig.Vars{rig.Stdin: "sk-stored-key"}, "codex", "login", "--with-api-key").Wait().Code, 0)
	equal(t, "codex login", review(nil).Authorization, "Bearer sk-stored-key")

	w.Model.Follow(always(standin.Refuse(401, "invalid_api_key", "Bad key sk-stored-key")))
	refused := w.CLI(clone, nil, "review", "--cache-dir", "none", "--base-url", w.Model.URL()+"?code=key-in-the-url")
	holds(t, refused.Log, "Bad key")
	lacks(t, refused.Log+readAll(t, clone.Dir+"/.council"), "sk-stored-key", "key-in-the-url")
	equal(t, "GitHub calls", w.GitHub.Calls, nil)
}

func TestOurOwnFilesAreNoPartOfALocalChange(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	clone := w.Clone()
	clone.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	clone.Write(rig.Files{"out.json": ""}) // as the shell does for `> out.json`
	for range 2 {
		run := w.CLI(clone, rig.Vars{"OPENAI_API_KEY": "decode(token)"}, "review", "--format", "json", "--cache-dir", ".cache", "--base-url", w.Model.URL())
		equal(t, "files", fates(run.Report()), map[string]string{login: "reviewed"})
		equal(t, "exit code, with a dummy key that is also code", run.Code, 1)
	}
}

func TestALocalReviewLeavesTheRepositoryAsItWas(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	clone := w.Clone()
	clone.Write(rig.Files{"staged.ts": "staged();\n", "untracked.ts": "untracked();\n"})
	clone.Git("add", "staged.ts")
	state := func() string { return clone.Git("status", "--porcelain") + clone.Git("count-objects") }
	was := state()
	run := w.CLI(clone, nil, "review", "--format", "json", "--base-url", w.Model.URL())
	equal(t, "files", fates(run.Report()), map[string]string{login: "reviewed", "staged.ts": "reviewed", "untracked.ts": "reviewed"})
	equal(t, "repository", state(), was)
	if strings.Contains(run.Log, "\x1b") {
		t.Error("colour went to a pipe")
	}
}
