package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// findings runs the command in a checkout, with neither Codex nor a key for the model.
func findings(w *rig.World, args ...string) *rig.Run {
	env := w.WithoutCodex()
	env["GH_TOKEN"], env["GITHUB_API_URL"] = standin.Token, w.GitHub.URL+standin.APIPath
	return w.CLI(w.Checkout(w.GitHub.Head), env, append([]string{"findings", "--pull-request", fmt.Sprint(standin.PullNumber)}, args...)...)
}

// agrees checks that `findings` says what a job said.
func agrees(t *testing.T, w *rig.World, job *rig.Run, code int) *scorecard.Report {
	t.Helper()
	gist := func(r *scorecard.Report) []any {
		all := []any{r.Verdict, r.Gate, r.Base, r.Head, r.Gaps, r.Notices}
		for _, f := range r.Findings {
			all = append(all, f.ID, f.Status, f.Location, f.Finding, f.Waiver, f.Disputable)
		}
		return all
	}
	run := findings(w, "--format", "json")
	validate(t, "report", run.Stdout)
	equal(t, "the exit codes of the job and of findings", []int{job.Code, run.Code}, []int{code, code})
	equal(t, "the report", gist(run.Report()), gist(job.Report()))
	return run.Report()
}

func TestFindingsFollowsAPullRequestsLife(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.GitHub.Permissions["lead"] = "write"
	id := agrees(t, w, w.Action(alone), 1).Open()[0].ID
	holds(t, w.GitHub.Comments[0].Body, fmt.Sprintf("`council-action findings --pull-request %d --format prompt`", standin.PullNumber))
	for _, format := range reportFormats {
		run := findings(w, "--format", format)
		equal(t, "the exit code of "+format, run.Code, 1)
		holds(t, run.Stdout, login, blocker.Claim)
	}
	agrees(t, w, w.Action(inputs("personas", "security-reviewer", "fail-on", "never")), 0)

	w.Land(rig.Files{".github/council.yml": "waivers:\n  - id: \"" + id + "\"\n    reason: By the policy.\n"})
	equal(t, "the reason", agrees(t, w, w.Action(alone), 0).Findings[0].Waiver.Reason, "By the policy.")
	w.Land(rig.Files{".github/council.yml": "intent: true\n"})
	w.GitHub.Say("lead", "/council waive "+id+" Only in tests.")
	equal(t, "who waived", agrees(t, w, w.Action(alone), 0).Findings[0].Waiver.By, "lead")
	lacks(t, w.GitHub.Comments[0].Body, "council-action findings")

	reviewed := w.GitHub.Head
	w.Push(rig.Files{"more.ts": "more();\n"})
	stale := findings(w, "--format", "json")
	equal(t, "after a push", []any{stale.Code, stale.Report().Verdict, stale.Report().Head}, []any{1, scorecard.Incomplete, reviewed})
	holds(t, stale.Report().Gaps[0].Message, "older head", reviewed[:7], w.GitHub.Head[:7])

	keyless := inputs("personas", "security-reviewer", "openai-api-key", "", "base-url", "")
	agrees(t, w, w.Action(keyless), 1)
	w.GitHub.Say("lead", "/council accept-gaps "+w.GitHub.Head+" I read it.")
	agrees(t, w, w.Action(keyless), 0)

	equal(t, "a run with a bad input", w.Action(inputs("fail-on", "sometimes")).Code, 2)
	failed := findings(w, "--format", "json")
	equal(t, "after that run", failed.Code, 1)
	holds(t, failed.Stdout, "could not review", "sometimes")
}

func TestFindingsGoesByNoLedgerButOurOwn(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	refuses := func(code int, says string, args ...string) {
		t.Helper()
		run := findings(w, args...)
		equal(t, "exit code and output where it should say "+says, []any{run.Code, run.Stdout}, []any{code, ""})
		holds(t, run.Log, says)
	}
	refuses(3, "no review comment of ours yet")
	refuses(2, "pull request 999 of "+standin.Repository, "--pull-request", "999")
	refuses(2, "acme/nowhere", "--pull-request", "https://github.example/acme/nowhere/pull/7/files")
	refuses(2, "neither", "--pull-request", "topic")
	noToken := w.CLI(w.Checkout(w.GitHub.Head), rig.Vars{"GITHUB_API_URL": w.GitHub.URL}, "findings", "--pull-request", "7")
	equal(t, "with no token", []any{noToken.Code, strings.Contains(noToken.Log, "GH_TOKEN")}, []any{2, true})

	agrees(t, w, w.Action(alone), 0)
	equal(t, "with #", findings(w, "--pull-request", fmt.Sprint("#", standin.PullNumber)).Code, 0)
	ours := w.GitHub.Comments[0]
	ours.User.Login = "stranger"
	refuses(3, "--login")
	equal(t, "with --login", findings(w, "--login", "Stranger").Code, 0)
	ours.User.Login = w.GitHub.Login

	w.Check().Conclusion = "failure"
	equal(t, "where the check is red", findings(w).Code, 1)
	w.GitHub.Checks = nil
	equal(t, "with no check", findings(w).Code, 0)
	ours.EditAs("colleague", ours.Body+"A note.")
	equal(t, "with no check, after an edit", findings(w).Code, 1)

	ours.EditAs("colleague", regexp.MustCompile(`ledger 1\..{20}`).ReplaceAllString(ours.Body, "ledger 1."))
	refuses(3, "damaged")
	equal(t, "gaps after the next run", agrees(t, w, w.Action(alone), 1).GapClasses(), []scorecard.Class{scorecard.LedgerUnread})
}

func TestFindingsOnAFork(t *testing.T) {
	t.Parallel()
	w := forked(world(t, nil, nil))
	run := keyless(t, w, noKey)
	equal(t, "the remedy, and notes", []any{run.Report().Gaps[0].Remedy(), len(run.Report().Notices)}, []any{scorecard.ForkRemedy, 0})
	lacks(t, run.Summary, "codex login")
	equal(t, "before any review", findings(w).Code, 3)

	commandsJob(t, w, "lead", "/council review")
	agrees(t, w, keyless(t, w, "pass 0"), 0)
	keyless(t, w, noKey, "model", "small")
	w.GitHub.Checks = append(w.GitHub.Checks, &standin.Check{
		ID: 1, Name: new("review"), Head: w.GitHub.Head, Status: "completed", Conclusion: "failure",
		DetailsURL: fmt.Sprintf("%s/actions/runs/%d/job/1", w.GitHub.URL, len(w.GitHub.Runs)),
	})
	equal(t, "where the fork's job is red", findings(w).Code, 1)
}

func TestAPromptNeverHasTheCredential(t *testing.T) {
	t.Parallel()
	secret := token("prompt")
	w := world(t, nil, rig.Files{"deploy.ts": "const token = \"" + secret + "\";\n"})
	w.Action(inputs("personas", "security-reviewer", "name", "Lee's review"))
	holds(t, w.GitHub.Comments[0].Body, `--name 'Lee'\''s review'`)
	w.Origin.Git("update-ref", fmt.Sprintf("refs/pull/%d/head", standin.PullNumber), w.GitHub.Head)
	afresh := w.CLI(w.Clone(), nil, "review", "--pull-request", fmt.Sprint(standin.PullNumber), "--format", "prompt", "--personas", "security-reviewer", "--base-url", w.Model.URL())
	holds(t, afresh.Log, "afresh", "council-action findings --pull-request")
	for _, run := range []*rig.Run{findings(w, "--format", "prompt", "--name", "Lee's review"), afresh} {
		holds(t, run.Stdout, "place: deploy.ts:1", "const token")
		lacks(t, run.Log, secret[4:])
	}
}
