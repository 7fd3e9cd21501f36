package main

import (
	"fmt"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestACommandRerunsTheReviewThatThenAppliesIt(t *testing.T) {
	t.Parallel()
	w := buggy(t, rig.Files{policyFile: "waive-by: [maintain]\nself-waive: false\n"}, nil)
	g, review := w.GitHub, inputs("personas", "security-reviewer", "inline-comments", "true")
	g.Permissions = map[string]string{"author": "admin", "colleague": "write", "lead": "maintain"}
	g.Runs[1] = &standin.WorkflowRun{Status: "completed"}
	command := "/council waive " + w.Action(review).Report().Findings[0].ID + " Only in tests."
	w.Model.Take()
	answered := func(c *standin.Comment) string {
		return fmt.Sprintf("exit %d, %d re-runs, %d checks, %d model calls", w.Action(w.Commented(c)).Code, g.Runs[1].Attempt, len(g.Checks), len(w.Model.Take()))
	}
	for _, login := range []string{"visitor", "author", "colleague"} {
		equal(t, login, answered(g.Say(login, command)), "exit 0, 0 re-runs, 1 checks, 0 model calls")
	}
	equal(t, "lead", answered(g.Reply(g.ReviewComments[0], "lead", "/council waive Only in tests.")), "exit 0, 1 re-runs, 1 checks, 0 model calls")

	equal(t, "waived", ends(t, w, w.Action(review), passed).Outputs["waived"], "1")
	holds(t, g.Comments[0].Body, "`lead`", "`author` is ignored", "`colleague` is ignored")
}

func TestACommandUnderABrokenPolicyRerunsNothing(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{policyFile: "waive-by: [owner]\n"}, nil)
	w.GitHub.Permissions["lead"] = "admin"
	run := w.Action(w.Commented(w.GitHub.Say("lead", "/council review")))
	equal(t, "exit code and checks", []int{run.Code, len(w.GitHub.Checks)}, []int{0, 0})
	holds(t, run.Log, policyFile+":1")
	holds(t, w.GitHub.Comments[1].Body, "could not be checked")
}

func TestAnAuthorIsSkippedOnlyForTheirOwnPush(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{policyFile: "skip-authors: ['renovate[bot]']\n"}, nil)
	for _, c := range [][3]string{
		{"renovate[bot]", "Renovate[bot]", "skipped author"},
		{"renovate[bot]", "person", "gap codex_not_installed"},
		{"person", "renovate[bot]", "gap codex_not_installed"},
	} {
		w.GitHub.Author = c[0]
		job := rig.Job{Payload: fmt.Sprintf(`"action":"synchronize","sender":{"login":%q},"pull_request":%s`, c[1], w.GitHub.PullJSON()), Env: w.WithoutCodex()}
		equal(t, c[0]+" and "+c[1], fates(w.Action(job).Report())[login], c[2])
	}
}

func TestAClosedPullRequestIsReviewedOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.GitHub.State = "closed"
	on := func(action, number string) *rig.Run {
		return w.Action(rig.Job{
			Payload: fmt.Sprintf(`"action":%q,"pull_request":%s`, action, w.GitHub.PullJSON()), Inputs: rig.Vars{"pull-request": number}, Env: w.WithoutCodex(),
		})
	}
	equal(t, "exit code and calls", []int{on("edited", "").Code, len(w.GitHub.Calls)}, []int{0, 0})
	on("closed", "")
	on("edited", "12")
	equal(t, "checks", len(w.GitHub.Checks), 2)
}

func TestAFailureInTheQueueShowsOnThePullRequest(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	broken := w.Queue()
	broken.Inputs["timeout"] = "soon"
	ends(t, w, w.Action(broken), "failure 2")
	holds(t, w.GitHub.Comments[0].Body, "merge queue", "soon")
	ends(t, w, w.Action(w.Queue()), blocked)
	holds(t, w.GitHub.Comments[0].Body, "queue", blocker.Claim)
	equal(t, "comments", len(w.GitHub.Comments), 1)
}
