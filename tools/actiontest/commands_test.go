//go:build act

package actiontest

import (
	"fmt"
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

// checkoutAction stands in for actions/checkout. It gives a comment's job only the default branch.
const checkoutAction = `inputs: {ref: {}, persist-credentials: {}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {REF: "${{ inputs.ref }}"}
      run: |
        [[ $GITHUB_EVENT_NAME == pull_request || $REF == main ]]
        cp -R "$CHECKOUT/." .
`

// runRecipe is run for a workflow that uses actions/checkout.
func (r *runner) runRecipe(workflow, ref string, job rig.Job, env rig.Vars) *rig.Run {
	checkout := rig.NewRepo(r.t)
	checkout.Write(rig.Files{"action.yml": checkoutAction})
	standIn := regexp.MustCompile(`actions/checkout@\w+`).FindString(workflow) + "=" + checkout.Dir
	return r.run(workflow, ref, job, env, "--no-skip-checkout", "--local-repository", standIn)
}

// watchInstalls takes Codex off PATH, and puts there an npm that links to it.
// The function returned gives npm's environment, or "" if it has not run since the last call.
func (r *runner) watchInstalls() func() string {
	codex, err := exec.LookPath("codex")
	rig.Must(r.t, err)
	tools := rig.TempDir(r.t)
	script := fmt.Sprintf("#!/bin/sh\nenv >%q\nmkdir -p node_modules/.bin && ln -s %q node_modules/.bin/codex\n", tools+"/ran", codex)
	rig.Must(r.t, os.WriteFile(tools+"/npm", []byte(script), 0o755))
	r.path = tools + ":" + strings.ReplaceAll(r.path, filepath.Dir(codex)+":", "")
	return func() string {
		env, _ := os.ReadFile(tools + "/ran")
		rig.Must(r.t, os.RemoveAll(tools+"/ran"))
		return string(env)
	}
}

// usedCache reports whether a run had a step that restores from the Actions cache or saves in it.
func usedCache(run *rig.Run) bool {
	return regexp.MustCompile(`Run Main (Restore|Save) `).MatchString(run.Log)
}

func commandsRecipe(t *testing.T, ref string) string {
	recipe, err := os.ReadFile("../../docs/recipes/commands.yml")
	rig.Must(t, err)
	return withModel(strings.Replace(string(recipe), "council-action@main", "council-action@"+ref, 1))
}

// withModel adds the one input that leads a workflow to the scripted model.
func withModel(workflow string) string {
	const key = "openai-api-key: ${{ secrets.OPENAI_API_KEY }}\n"
	return strings.Replace(workflow, key, key+"          base-url: ${{ secrets.MODEL_URL }}\n", 1)
}

func TestTheRecipeAnswersACommandWithoutCodex(t *testing.T) {
	r := newRunner(t)
	r.release()
	reviewed := r.act("v1.2.3", nil)
	r.wantBlocked(reviewed)
	if !usedCache(reviewed) {
		t.Fatalf("the review's log shows no use of the cache:\n%s", reviewed.Log)
	}
	waive := regexp.MustCompile(`/council waive \w+`).FindString(r.GitHub.Comments[0].Body) + " Only in tests."
	r.Model.Take()
	installed := r.watchInstalls()
	answer := func(c *standin.Comment) *rig.Run {
		return r.runRecipe(commandsRecipe(t, "v1.2.3"), "v1.2.3", r.Commented(c), nil)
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
		if installed() != "" || usedCache(run) || len(r.Model.Take()) > 0 || len(r.GitHub.Checks) != 1 {
			t.Errorf("the command installed Codex, used the cache or reviewed:\n%s", run.Log)
		}
	}
}

func TestACommandsJobWithAKeyKeepsItsBuildOutOfTheCache(t *testing.T) {
	r := newRunner(t)
	installed := r.watchInstalls()
	inReview := rig.Job{
		Event:   "pull_request_review",
		Payload: `"action":"submitted","review":{"id":7,"body":"/council review","user":{"login":"visitor"}},"pull_request":` + r.GitHub.PullJSON(),
	}
	goCaches := rig.Vars{"GOCACHE": output(t, "go", "env", "GOCACHE"), "GOMODCACHE": output(t, "go", "env", "GOMODCACHE")}
	run := r.runRecipe(commandsRecipe(t, "main"), "main", inReview, goCaches)
	if run.Code != 0 || !strings.Contains(run.Log, "Run Main Build council-action") || usedCache(run) || installed() != "" || len(r.GitHub.Checks) > 0 {
		t.Errorf("exit code %d. It should build, with no cache, Codex or check:\n%s", run.Code, run.Log)
	}
}
