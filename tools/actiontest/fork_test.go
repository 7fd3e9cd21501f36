//go:build act

package actiontest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

// initWorkflows returns the two workflows that the release's `init` writes.
func (r *runner) initWorkflows() (review, commands string) {
	project := rig.NewRepo(r.t)
	if run := r.Spawn(project, nil, r.releasedBinary(), "init").Wait(); run.Code != 0 {
		r.t.Fatalf("init: %s", run.Log)
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(project.Dir, ".github/workflows", name))
		rig.Must(r.t, err)
		return withModel(string(text))
	}
	return read("council.yml"), read("council-commands.yml")
}

func TestTheWorkflowsOfInitTakeAForkFromRedToGreenUntilItsNextPush(t *testing.T) {
	r := newRunner(t)
	r.release()
	review, commands := r.initWorkflows()
	installed := r.watchInstalls()
	r.Model.Follow(standin.Reviewer())
	r.GitHub.Fork = true
	r.GitHub.Permissions["maintainer"] = "write"

	// outcome is what a job did. The stand-in counts a run's attempts from 0.
	type outcome struct {
		green, calledModel bool
		reruns             int
	}
	first := &standin.WorkflowRun{Status: "completed", Event: "pull_request", Head: r.GitHub.Head, Path: ".github/workflows/council.yml"}
	r.GitHub.Runs[1] = first
	expect := func(step string, run *rig.Run, want outcome, logged string) {
		t.Helper()
		got := outcome{green: run.Code == 0, calledModel: len(r.Model.Take()) > 0, reruns: first.Attempt}
		if got != want || !strings.Contains(run.Log, logged) {
			t.Fatalf("%s: got %+v, want %+v and %q in the log:\n%s", step, got, want, logged, run.Log)
		}
		if usedCache(run) {
			t.Errorf("%s used the Actions cache:\n%s", step, run.Log)
		}
	}
	forksOwnJob := func() *rig.Run {
		r.GitHub.ReadOnly = true
		defer func() { r.GitHub.ReadOnly = false }()
		defer installed()
		return r.runRecipe(review, "v1.2.3", rig.Job{}, nil)
	}
	asks := func(login string) *rig.Run {
		return r.runRecipe(commands, "v1.2.3", r.Commented(r.GitHub.Say(login, "/council review")), nil)
	}

	expect("the first run", forksOwnJob(), outcome{}, "verdict=incomplete")

	expect("the author's command", asks("author"), outcome{green: true}, "it takes write permission")
	if installed() != "" {
		t.Error("a job that did not review installed Codex")
	}

	expect("the maintainer's command", asks("maintainer"), outcome{green: true, calledModel: true, reruns: 1}, "The review is running again.")
	if env := installed(); env == "" || strings.Contains(env, rig.Key) {
		t.Errorf("npm should have run, without the key. Its environment:\n%s", env)
	}

	expect("the re-run", forksOwnJob(), outcome{green: true, reruns: 1}, "verdict=pass")

	r.Push(rig.Files{"logout.ts": rig.Lines("b", 3)})
	expect("the next push", forksOwnJob(), outcome{reruns: 1}, "verdict=incomplete")
}
