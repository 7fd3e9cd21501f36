//go:build act

package actiontest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

// checkoutAction stands in for actions/checkout, and has only the default branch.
const checkoutAction = `inputs: {ref: {}, persist-credentials: {}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {REF: "${{ inputs.ref }}"}
      run: test "$REF" = main && cp -R "$CHECKOUT/." .
`

func TestTheRecipeAnswersACommandWithoutCodex(t *testing.T) {
	r := newRunner(t)
	r.release()
	r.wantBlocked(r.act("v1.2.3", nil))
	waive := regexp.MustCompile(`/council waive \w+`).FindString(r.GitHub.Comments[0].Body) + " Only in tests."
	r.Model.Take()
	rig.Must(t, os.RemoveAll(r.kept))
	rig.Must(t, os.Mkdir(r.kept, 0o755))

	// With no Codex on PATH, a review would call npm, which here only leaves a mark.
	codex, err := exec.LookPath("codex")
	rig.Must(t, err)
	tools := rig.TempDir(t)
	rig.Must(t, os.WriteFile(tools+"/npm", []byte("#!/bin/sh\ntouch "+r.kept+"/npm-ran\n"), 0o755))
	r.path = tools + ":" + strings.ReplaceAll(r.path, filepath.Dir(codex)+":", "")

	recipe, err := os.ReadFile("../../docs/recipes/commands.yml")
	rig.Must(t, err)
	workflow := strings.Replace(string(recipe), "council-action/council-action@main", "acme/council@v1.2.3", 1)
	checkout := rig.NewRepo(t)
	checkout.Write(rig.Files{"action.yml": checkoutAction})
	standIn := regexp.MustCompile(`actions/checkout@\w+`).FindString(workflow) + "=" + checkout.Dir
	answer := func(c *standin.Comment) *rig.Run {
		return r.run(workflow, "v1.2.3", r.Commented(c), nil, "--local-repository", standIn)
	}

	r.GitHub.Permissions["owner"] = "write"
	if run := answer(r.GitHub.Say("owner", "Looks fine.")); run.Code != 0 || strings.Contains(run.Log, "Get council-action") {
		t.Errorf("a remark started the job, with exit code %d:\n%s", run.Code, run.Log)
	}
	thread := &standin.Comment{ID: 9000, Path: "login.ts"}
	r.GitHub.ReviewComments = append(r.GitHub.ReviewComments, thread)
	for _, say := range []func() *standin.Comment{
		func() *standin.Comment { return r.GitHub.Say("owner", waive) },
		func() *standin.Comment { return r.GitHub.Reply(thread, "owner", waive) },
	} {
		review := &standin.WorkflowRun{Status: "completed", Attempt: 1}
		r.GitHub.Runs[1] = review // act gives every run the id 1
		comment := say()
		run := answer(comment)
		if run.Code != 0 || review.Attempt != 2 || !slices.Equal(comment.Reactions, []string{"+1"}) {
			t.Errorf("exit code %d, attempt %d, reactions %v:\n%s", run.Code, review.Attempt, comment.Reactions, run.Log)
		}
		left, _ := filepath.Glob(r.kept + "/*")
		if len(left) > 0 || strings.Contains(run.Log, "Main Find the responses") || len(r.Model.Take()) > 0 || len(r.GitHub.Checks) != 1 {
			t.Errorf("the command installed Codex, used the cache or reviewed: %v\n%s", left, run.Log)
		}
	}
}
