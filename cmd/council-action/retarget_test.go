package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestTheChangeIsAgainstTheBranchThatThePullRequestIsFor(t *testing.T) {
	t.Parallel()
	// main <- lower, which changes the login <- the pull request, which adds upper.ts.
	w := world(t, nil, nil)
	git := w.Origin.Git
	main := w.GitHub.Base
	lower := w.GitHub.Head
	git("branch", "stack/lower")
	w.Push(rig.Files{"upper.ts": "upper();\n"})
	head, intoMain := w.GitHub.Head, w.Merge
	intoLower := git("commit-tree", head+"^{tree}", "-p", lower, "-p", head, "-m", "Merge")
	git("update-ref", "refs/pull/old", intoLower)
	git("branch", "merged", git("commit-tree", head+"^{tree}", "-p", main, "-p", head, "-m", "Merged"))

	const both, upper = login + " upper.ts", "upper.ts"
	for name, c := range map[string]struct {
		// The event names branch at base, and runs on merge. By now the pull request is for main.
		branch, base, merge, attempt, files string
	}{
		"on the stack":                  {"stack/lower", lower, intoLower, "1", upper},
		"moved down to main":            {"main", main, intoLower, "1", both},
		"moved down, with a stale base": {"main", lower, intoLower, "1", both},
		"moved up from main":            {"stack/lower", lower, intoMain, "1", upper},
		"moved up, with a stale base":   {"stack/lower", main, intoMain, "1", upper},
		"a re-run from before the move": {"stack/lower", lower, intoLower, "2", both},
		"the branch is gone":            {"gone", main, intoLower, "1", both},
		"merged since":                  {"merged", main, intoMain, "1", both},
	} {
		for _, depth := range []string{"--depth=1", "--depth=2147483647"} {
			pull := strings.Replace(w.GitHub.PullJSON(), fmt.Sprintf(`"sha":%q,"ref":"main"`, main), fmt.Sprintf(`"sha":%q,"ref":%q`, c.base, c.branch), 1)
			job := rig.Job{SHA: c.merge, Payload: `"pull_request":` + pull, Checkout: w.Checkout(c.merge, depth), Env: w.WithoutCodex()}
			job.Env["GITHUB_RUN_ATTEMPT"] = c.attempt
			equal(t, name+" "+depth, strings.Join(slices.Sorted(maps.Keys(fates(w.Action(job).Report()))), " "), c.files)
		}
	}

	w.GitHub.Calls = nil
	w.Action(rig.Job{Env: w.WithoutCodex()})
	comparisons := slices.DeleteFunc(w.GitHub.Calls, func(call string) bool { return !strings.Contains(call, "/compare/") })
	equal(t, "comparisons in the usual case", comparisons, []string{"GET " + standin.APIPath + "/repos/" + standin.Repository + "/compare/" + main + "..." + head})
}

func TestAcceptedGapsDoNotCoverWhatANewBaseBringsIn(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.GitHub.Permissions["lead"] = "write"
	main, lower := w.GitHub.Base, w.GitHub.Head
	w.Origin.Git("branch", "stack/lower")
	w.Push(rig.Files{"upper.ts": "upper();\n"})
	accept := func() { w.GitHub.Say("lead", "/council accept-gaps "+w.GitHub.Head+" I read it.") }
	intoMain := rig.Job{Env: w.WithoutCodex()}
	intoLower := intoMain
	intoLower.Payload = `"pull_request":` + strings.Replace(w.GitHub.PullJSON(), fmt.Sprintf(`"sha":%q,"ref":"main"`, main), fmt.Sprintf(`"sha":%q,"ref":"stack/lower"`, lower), 1)

	accept()
	ends(t, w, w.Action(intoLower), "incomplete neutral 0 codex_not_installed")
	for range 2 {
		holds(t, ends(t, w, w.Action(intoMain), gapped+"codex_not_installed").Summary, "another base")
	}
	accept()
	ends(t, w, w.Action(intoMain), "incomplete neutral 0 codex_not_installed")
	w.Land(rig.Files{"landed.ts": "landed();\n"})
	queued := w.Queue()
	queued.Env = intoMain.Env
	for _, job := range []rig.Job{intoMain, queued} {
		ends(t, w, w.Action(job), "incomplete neutral 0 codex_not_installed")
	}
}
