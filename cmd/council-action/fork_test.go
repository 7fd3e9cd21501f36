package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

const noKey = "incomplete 1 codex_auth_expired"

// forked makes w's pull request a fork's, with a lead who may write.
func forked(w *rig.World) *rig.World {
	w.GitHub.Fork = true
	w.GitHub.Permissions["lead"] = "write"
	return w
}

// keyless is how the pull request's own job ends: "verdict exit-code gap-classes".
func keyless(t *testing.T, w *rig.World, want string, pairs ...string) *rig.Run {
	t.Helper()
	run := w.Keyless(inputs(append([]string{"personas", "security-reviewer"}, pairs...)...))
	if got := strings.TrimSpace(fmt.Sprint(run.Outputs["verdict"], " ", run.Code, " ", run.Outputs["gap-classes"])); got != want {
		t.Fatalf("the run ended as %q, want %q:\n%s", got, want, run.Log)
	}
	return run
}

// commandsJob is the job that a comment sets off, with the key. As in action.yml, it has Codex only if it says that it will review.
func commandsJob(t *testing.T, w *rig.World, login, body string) (reviewed bool) {
	t.Helper()
	job := w.Commented(w.GitHub.Say(login, body))
	job.Inputs = evicted(t).Inputs
	checkout, env := w.Prepare(job)
	reviewed = w.CLI(checkout, env, "action", "--will-review").Code == 0
	if reviewed {
		job.Env = nil
	}
	equal(t, "the exit code of the commands job", w.Action(job).Code, 0)
	return reviewed
}

func repeated(w *rig.World) bool { return w.GitHub.Runs[int64(len(w.GitHub.Runs))].Attempt > 0 }

func TestAForksWholeLife(t *testing.T) {
	t.Parallel()
	w := forked(world(t, nil, nil))
	run := keyless(t, w, noKey)
	holds(t, run.Summary, "`/council review`")
	lacks(t, run.Summary, "token lacks")
	equal(t, "for an outsider: a review, requests, a re-run", []any{commandsJob(t, w, "author", "/council review"), told(w), repeated(w)}, []any{false, "", false})

	equal(t, "for the lead: a review, a re-run, checks", []any{commandsJob(t, w, "lead", "/council review"), repeated(w), len(w.GitHub.Checks)}, []any{true, true, 0})
	holds(t, told(w), bug)
	keyless(t, w, "pass 0")
	holds(t, keyless(t, w, noKey, "model", "small").Summary, "another value for `model`")

	w.Push(rig.Files{"more.ts": "more();\n"})
	keyless(t, w, noKey)
	commandsJob(t, w, "lead", "/council review")
	sent := told(w)
	holds(t, sent, "more();")
	lacks(t, sent, bug)
	keyless(t, w, "pass 0")

	commandsJob(t, w, "lead", "/council review")
	holds(t, told(w), "more();", bug)
	queued := w.Queue()
	queued.Inputs = evicted(t).Inputs
	ends(t, w, w.Action(queued), passed)
	equal(t, "what the queue sent", told(w), "")
}

func TestAForksBlockerIsWaivedWithNoModel(t *testing.T) {
	t.Parallel()
	w := forked(buggy(t, nil, nil))
	keyless(t, w, noKey)
	commandsJob(t, w, "lead", "/council review")
	id := keyless(t, w, "blocked 1").Report().Open()[0].ID
	w.Model.Take()
	equal(t, "a review, requests, a re-run", []any{commandsJob(t, w, "lead", "/council waive "+id+" Only in tests."), told(w), repeated(w)}, []any{false, "", true})
	holds(t, w.GitHub.Comments[1].Body, "Passed", "Only in tests.")
	keyless(t, w, "pass 0")
}

func TestARunWithNoKeyGoesByNoLedgerButOurOwn(t *testing.T) {
	t.Parallel()
	w := forked(world(t, nil, nil))
	keyless(t, w, noKey)
	commandsJob(t, w, "lead", "/council review")
	ours := w.GitHub.Comments[1]
	ours.User.Login = "author"
	keyless(t, w, noKey)
	ours.User.Login = w.GitHub.Login
	ours.EditAs("colleague", ours.Body+"A note.")
	keyless(t, w, noKey+",ledger_unread")
	commandsJob(t, w, "lead", "/council review")
	keyless(t, w, "pass 0")
}

func TestACommandsJobWithNoKeySaysWhatToAdd(t *testing.T) {
	t.Parallel()
	w := forked(world(t, nil, nil))
	keyless(t, w, noKey)
	w.Action(w.Commented(w.GitHub.Say("lead", "/council review")))
	holds(t, w.GitHub.Comments[1].Body, "openai-api-key")
	equal(t, "a re-run", repeated(w), false)

	w.Action(w.Commented(w.GitHub.Say("lead", "/council accept-gaps "+w.GitHub.Head+" I read it.")))
	equal(t, "a re-run", repeated(w), true)
	keyless(t, w, "incomplete 0 codex_auth_expired")
}

func TestAForksAcceptedGapsEndWithItsBaseBranch(t *testing.T) {
	t.Parallel()
	w := forked(world(t, nil, nil))
	const accepted = "incomplete 0 codex_auth_expired"
	accept := func() { w.GitHub.Say("lead", "/council accept-gaps "+w.GitHub.Head+" I read it.") }
	accept()
	w.GitHub.Happen("labeled")
	keyless(t, w, accepted)

	w.GitHub.Happen("base_ref_changed")
	holds(t, keyless(t, w, noKey).Summary, "another base")
	accept()
	keyless(t, w, accepted)

	w.GitHub.Fail(standin.Fault{PathHolds: "/events", Status: http.StatusForbidden})
	holds(t, keyless(t, w, noKey).Summary, "Re-run the job")
}

func TestDependabotsRunKeepsTheReviewThatItGoesBy(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.GitHub.Author, w.GitHub.Permissions["lead"] = "dependabot[bot]", "write"
	w.GitHub.Runs[1] = &standin.WorkflowRun{Status: "completed", Event: "pull_request", Head: w.GitHub.Head, Path: "council.yml"}
	own := inputs("personas", "security-reviewer", "openai-api-key", "", "base-url", "")
	holds(t, ends(t, w, w.Action(own), "incomplete failure 1 codex_auth_expired").Summary, "/council review", "skip-authors")
	equal(t, "a review", commandsJob(t, w, "lead", "/council review"), true)
	for range 2 {
		ends(t, w, w.Action(own), passed)
	}
}
