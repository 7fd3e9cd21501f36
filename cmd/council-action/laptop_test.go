package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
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

func TestTheModelReadsTheIndexOfAStagedReview(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(first(standin.Run("rg MARK_")))
	clone := w.Clone()
	clone.Write(rig.Files{"new.ts": "MARK_STAGED();\n"})
	clone.Git("add", "new.ts")
	clone.Write(rig.Files{"new.ts": "MARK_EDITED();\n", "scratch.ts": "MARK_UNTRACKED();\n"})
	run := w.CLI(clone, nil, "review", "--staged", "--format", "json", "--personas", "code-reviewer", "--base-url", w.Model.URL())
	equal(t, "files", fates(run.Report()), map[string]string{"new.ts": "reviewed"})
	read := w.Model.Take()[1].ToolOutput
	holds(t, read, "MARK_STAGED")
	lacks(t, read, "MARK_EDITED", "MARK_UNTRACKED")
}

func TestFixAppliesSuggestionsButNotToAFileThatChangedMeanwhile(t *testing.T) {
	t.Parallel()
	const mended = "  return verify(token);"
	w := world(t, nil, rig.Files{"busy.ts": bug + "\n"})
	clone := w.Clone()
	clone.Git("config", "core.autocrlf", "true")
	clone.Write(rig.Files{login: strings.ReplaceAll(after, "\n", "\r\n")})
	inLogin := blocker
	inLogin.Suggestion = mended
	inBusy := inLogin
	inBusy.Target = "busy.ts:1"
	w.Model.Follow(func(r standin.Request) standin.Reply {
		clone.Write(rig.Files{"busy.ts": "typed();\n" + bug + "\n"})
		return standin.Reviewer(inLogin, inBusy)(r)
	})
	run := w.CLI(clone, nil, "review", "--fix", "--format", "json", "--base-url", w.Model.URL())
	equal(t, "verdict and exit code", fmt.Sprint(run.Report().Verdict, run.Code), "blocked1")
	equal(t, login, readAll(t, clone.Dir+"/"+login), strings.NewReplacer(bug, mended, "\n", "\r\n").Replace(after))
	equal(t, "busy.ts", readAll(t, clone.Dir+"/busy.ts"), "typed();\n"+bug+"\n")
	holds(t, run.Log, "fixed  "+login+":21", "left   busy.ts:1", "differs from what was reviewed")
}

func TestAPullRequestIsPlannedAgainstItsOwnBase(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	git := w.Origin.Git
	git("checkout", "--quiet", "main")
	clone, shallow := rig.NewRepo(t), rig.NewRepo(t)
	for repo, options := range map[*rig.Repo][]string{clone: nil, shallow: {"--depth=1"}} {
		repo.Git("remote", "add", "origin", "file://"+w.Origin.Dir)
		repo.Git(append([]string{"pull", "--quiet", "origin", "main"}, options...)...)
		repo.Write(rig.Files{"mine.ts": "mine();\n"})
	}
	planned := func(repo *rig.Repo, number, want string) *rig.Run {
		t.Helper()
		state := func() string { return repo.Git("status", "--porcelain", "--branch") + repo.Git("for-each-ref") }
		was := state()
		run := w.CLI(repo, nil, "plan", "--pull-request", number, "--format", "json")
		equal(t, "files of "+number, strings.Join(keys(fates(run.Report())), " "), want)
		equal(t, "the checkout", state(), was)
		return run
	}

	// Pull request 8 starts from a commit of main that the clones lack, and 9 is stacked on 8.
	w.Origin.Commit(rig.Files{"others.ts": "others();\n"})
	git("checkout", "--quiet", "--detach")
	eight, nine := w.Origin.Commit(rig.Files{"eight.ts": "eight();\n"}), w.Origin.Commit(rig.Files{"nine.ts": "nine();\n"})
	git("checkout", "--quiet", "main")
	git("update-ref", "refs/pull/8/head", eight)
	git("update-ref", "refs/pull/9/head", nine)
	git("update-ref", "refs/pull/9/merge", git("commit-tree", nine+"^{tree}", "-p", eight, "-p", nine, "-m", "Merge"))
	for _, repo := range []*rig.Repo{shallow, clone} {
		planned(repo, "9", "nine.ts")
		holds(t, planned(repo, "8", "eight.ts").Log, "--base")
	}

	git("merge", "--quiet", "--no-ff", "--message", "Merge", eight)
	planned(clone, "8", "eight.ts")
	missing := w.CLI(clone, nil, "plan", "--pull-request", "10")
	equal(t, "exit code", missing.Code, 3)
	holds(t, missing.Log, "pull request 10 cannot be fetched")
	equal(t, "GitHub calls", w.GitHub.Calls, nil)
}
