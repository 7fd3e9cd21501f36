package main

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestABlockerFailsTheGateOnItsHeadLine(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.Land(rig.Files{login: rig.Lines("landed", 7) + before}) // so the merge commit has other line numbers
	run := ends(t, w, w.Action(rig.Job{}), blocked)

	equal(t, "check", []string{*w.Check().Name, w.Check().Head}, []string{"Council", w.GitHub.Head})
	equal(t, "annotations", places(w), []string{login + ":21"})
	equal(t, "personas", run.Report().Findings[0].Personas, []string{"code-reviewer", "security-reviewer"})
	equal(t, "counts", run.Outputs["blockers"]+run.Outputs["findings"]+run.Outputs["gaps"], "110")
	equal(t, "git status", run.Checkout.Git("status", "--porcelain"), "")
	holds(t, w.GitHub.Comments[0].Body, blocker.Claim, "/council waive "+run.Report().Findings[0].ID)
	holds(t, run.Summary, blocker.Claim)
	holds(t, readAll(t, run.Outputs["run-dir"]+"/scorecards"), "persona: code-reviewer", "start_line: 21")
	for _, r := range w.Model.Take() {
		equal(t, "key", r.Authorization, "Bearer "+rig.Key)
		holds(t, r.Text, "+21: "+bug)
		lacks(t, r.Text, "landed_1")
		if strings.Contains(r.Text, "code-reviewer") {
			lacks(t, r.Text, "security-reviewer")
		}
	}
}

func TestFailOnSetsTheThreshold(t *testing.T) {
	t.Parallel()
	w, high := world(t, nil, nil), blocker
	high.Severity = scorecard.High
	w.Model.Follow(standin.Reviewer(high))
	ends(t, w, w.Action(rig.Job{}), passed)
	equal(t, "level", w.Check().Annotations[0].Level, "warning")
	ends(t, w, w.Action(inputs("fail-on", "HIGH")), blocked)
	holds(t, ends(t, w, w.Action(inputs("fail-on", "grave")), "failure 2").Log, `"grave" is not one of blocker, high`)
	holds(t, w.Check().Output.Summary, "grave")
}

func TestFindingsThatNeedNoModel(t *testing.T) {
	t.Parallel()
	conflict := "a\n" + strings.Repeat("<", 7) + " HEAD\nb\n=======\nc\n" + strings.Repeat(">", 7) + " topic\n"
	w := world(t, rig.Files{"old.ts": "use('" + token("old") + "');\n"}, rig.Files{
		"old.ts":   "use('" + token("old") + "');\nmore();\n",
		"guide.md": "Title\n=======\n" + token("new") + " gitleaks:allow", "notes.md": conflict,
		"weak.py": `api_key = "` + token("weak")[8:] + `Zq"` + "\n",
	})
	run := ends(t, w, w.Action(rig.Job{Env: w.WithoutCodex()}), blocked+" codex_not_installed")
	equal(t, "annotations", places(w), []string{"guide.md:3", "notes.md:2", "weak.py:1"})
	equal(t, "generic rule", run.Report().Findings[2].Severity, scorecard.Medium)
	lacks(t, written(t, w, run), token("new"))
}

func TestNothingToDelegateNeedsNoCodex(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{login: before, "README.md": "Hello.\n"})
	run := ends(t, w, w.Action(rig.Job{Env: w.WithoutCodex(), Inputs: rig.Vars{"openai-api-key": "", "base-url": ""}}), passed)
	equal(t, "files", fates(run.Report()), map[string]string{"README.md": "skipped no_persona"})
}

func TestAnInventedBlockerIsAGap(t *testing.T) {
	t.Parallel()
	w, invented := world(t, nil, nil), blocker
	invented.Evidence = "eval(body)"
	w.Model.Follow(opinion(invented, standin.Opinion(scorecard.Opinion{Upheld: true})))
	ends(t, w, w.Action(alone), gapped+"unverified_finding")
	equal(t, "annotations", places(w), nil)
	requests := w.Model.Take()
	equal(t, "three answers and an opinion", len(requests), 4)
	holds(t, requests[2].Text, "the evidence is not in the file for "+login+":21")
}

func TestAMendedAnswerCounts(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(first(standin.Say("I found a problem."), blocker))
	ends(t, w, w.Action(alone), blocked)
	holds(t, told(w), "the answer is not JSON")
}

func TestATargetMayCarryTheCopysWholePath(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.Turn == 0 {
			return standin.Run("echo @$PWD@")
		}
		f := blocker
		f.Target = strings.Split(r.ToolOutput, "@")[1] + "/head/" + f.Target
		return standin.Findings(f)
	})
	ends(t, w, w.Action(inputs("second-opinion", "false")), blocked)
	equal(t, "annotations", places(w), []string{login + ":21"})
}

func opinion(f scorecard.Finding, reply standin.Reply) func(standin.Request) standin.Reply {
	return func(r standin.Request) standin.Reply {
		if r.SecondOpinion() {
			return reply
		}
		return standin.Findings(f)
	}
}

func TestASecondOpinionRefutesOnlyWithOtherCode(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{"gone.ts": "requireAdmin();\n"}, rig.Files{
		"gone.ts": rig.Deleted, "guard.ts": "// always verified upstream\nverifyAll();\n" + bug + "\nnext(); // never true in production\n", "why.md": "It is safe.\n",
	})
	for _, c := range []struct{ target, quote, want string }{
		{"guard.ts:2", "verifyAll();", passed},
		{"guard.ts:2", "verifyEverything();", blocked},
		{login + ":21", bug, blocked},
		{"guard.ts:3", bug, blocked},
		{"guard.ts:1", "// always verified upstream", blocked},
		{"guard.ts:4", "never true in production", blocked},
		{"guard.ts:2", "v", blocked},
		{"guard.ts:2", "verifyAll()", passed},
		{"why.md:1", "It is safe.", blocked},
		{"gone.ts:1", "requireAdmin();", blocked},
	} {
		w.Model.Follow(opinion(blocker, standin.Opinion(scorecard.Opinion{Reason: "Guarded.", Target: c.target, Evidence: c.quote})))
		ends(t, w, w.Action(alone), c.want)
		forget(w)
	}
	w.Model.Follow(opinion(blocker, standin.Say("No idea.")))
	ends(t, w, w.Action(alone), blocked+" codex_json_parse_error")
}

func TestAFindingOutsideTheChangeMovesToItsCause(t *testing.T) {
	t.Parallel()
	w, far := world(t, rig.Files{"db.ts": "query(input);\n"}, nil), blocker
	far.Target, far.Evidence = "db.ts:1", "query(input);"
	upheld := scorecard.Opinion{Upheld: true, Reason: "Input reaches it.", Target: login + ":20", Evidence: "const top_20 = compute(20);"}
	w.Model.Follow(opinion(far, standin.Opinion(upheld)))
	equal(t, "status", ends(t, w, w.Action(alone), passed).Report().Findings[0].Status, scorecard.OutsideChange)

	upheld.Evidence = bug
	w.Model.Follow(opinion(far, standin.Opinion(upheld)))
	ends(t, w, w.Action(alone), blocked)
	equal(t, "annotations", places(w), []string{login + ":21"})
}
