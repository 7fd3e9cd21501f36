package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// advisory is a pull request that passes, with one finding that does not block.
func advisory(t *testing.T) (w *rig.World, id string) {
	t.Helper()
	lesser := blocker
	lesser.Severity = scorecard.Medium
	w = world(t, nil, nil)
	w.Model.Follow(standin.Reviewer(lesser))
	return w, ends(t, w, w.Action(evicted(t)), passed).Report().Open()[0].ID
}

func TestADisputeThatCannotBeHeardFailsNoGate(t *testing.T) {
	t.Parallel()
	w, id := advisory(t)
	w.Model.Follow(always(standin.Refuse(429, "insufficient_quota", "No quota.")))
	w.GitHub.Say("author", "/council dispute "+id+" It is fine.")
	run := ends(t, w, w.Action(evicted(t)), passed)
	holds(t, strings.Join(run.Report().Notices, " "), "could not be heard", id)
	equal(t, "the exit code of verify", w.CLI(run.Checkout, nil, "verify", run.Outputs["run-dir"]).Code, 0)
}

func TestALesserFindingStandsThoughTheNewReviewLeavesItOut(t *testing.T) {
	t.Parallel()
	w, id := advisory(t)
	w.Model.Follow(forgetful(stands))
	w.GitHub.Say("author", "/council dispute "+id+" It is fine.")
	w.Push(rig.Files{login: after + "more();\n"})
	run := ends(t, w, w.Action(evicted(t)), passed)
	equal(t, "open findings and answers", []int{len(run.Report().Open()), len(answers(w))}, []int{1, 1})
	validate(t, "report", readAll(t, run.Outputs["report"]))
}

func TestASecondDisputeInTheSameWordsIsNotAnsweredFromTheCache(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	cached := evicted(t)
	w.Model.Follow(hearing(standin.Opinion(stands)))
	w.GitHub.Say("author", "/council dispute "+id+" The gateway deletes it.")
	ends(t, w, w.Action(cached), blocked)
	w.Model.Follow(hearing(standin.Opinion(byCode)))
	w.GitHub.Say("author", "/council dispute "+id+" The gateway deletes it.")
	ends(t, w, w.Action(cached), passed)
}

func TestAProofIsFollowedThroughARenameAndAFormatter(t *testing.T) {
	t.Parallel()
	routes := rig.Lines("route", 20)
	w := buggy(t, rig.Files{"src/gateway.ts": untrusting + "\n" + routes}, nil)
	id := ends(t, w, w.Action(evicted(t)), blocked).Report().Open()[0].ID
	w.Model.Follow(hearing(standin.Opinion(byCode)))
	w.GitHub.Say("author", "/council dispute "+id+" The gateway deletes it.")
	ends(t, w, w.Action(evicted(t)), passed)

	w.Model.Follow(standin.Reviewer())
	w.Push(rig.Files{"src/gateway.ts": rig.Deleted, "src/gate.ts": "log();\n" + untrusting + "\n" + routes})
	equal(t, "the proof's place", ends(t, w, w.Action(evicted(t)), passed).Report().Findings[0].Opinion.Target, "src/gate.ts:2")
	w.Push(rig.Files{"src/gate.ts": "log();\ndelete options\n  .trusted;\n" + routes})
	equal(t, "the status", ends(t, w, w.Action(evicted(t)), passed).Report().Findings[0].Status, scorecard.Refuted)
}

func TestADisputeBesideACredentialIsAnsweredTruly(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{"src/gateway.ts": untrusting + "\n"}, rig.Files{"src/call.ts": `send(options.trusted, "` + token("beside a claim") + `");` + "\n"})
	w.Model.Follow(standin.Reviewer(scorecard.Finding{Target: "src/call.ts:1", Evidence: "send(options.trusted,", Severity: scorecard.Medium, Claim: "It trusts.", Ask: "Do not."}))
	id := ends(t, w, w.Action(evicted(t)), blocked).Report().Open()[0].ID
	for _, answer := range []scorecard.Opinion{stands, byCode} {
		w.Model.Follow(forgetful(answer))
		w.GitHub.Say("author", "/council dispute "+id+" The gateway deletes it.")
		ends(t, w, w.Action(evicted(t)), blocked)
		holds(t, w.GitHub.Comments[len(w.GitHub.Comments)-1].Body, answer.Reason)
	}
	holds(t, answers(w)[1], "Withdrawn", "still open")
}

func TestTheAnswerAsksForNoWaiverOfWhatThePushFixed(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if isDispute(r) {
			return standin.Opinion(stands)
		}
		return forgetful(scorecard.Opinion{Target: "src/guard.ts:1", Evidence: "refuse(options.trusted);"})(r)
	})
	w.GitHub.Say("author", "/council dispute "+id+" It is fine.")
	w.Push(rig.Files{"src/guard.ts": "refuse(options.trusted);\n"})
	ends(t, w, w.Action(evicted(t)), passed)
	holds(t, answers(w)[0], "`fixed`")
	lacks(t, answers(w)[0], "/council waive")
}

func TestAnAnswerIsPostedOnceWhateverGitHubRefuses(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	inline := evicted(t, "inline-comments", "true")
	ends(t, w, w.Action(inline), blocked)
	w.Model.Follow(hearing(standin.Opinion(stands)))
	w.GitHub.Reply(w.GitHub.ReviewComments[0], "author", "/council dispute It is fine.")
	w.GitHub.Fail(standin.Fault{Method: http.MethodPost, PathHolds: "/replies", Status: http.StatusForbidden})
	holds(t, ends(t, w, w.Action(inline), blocked).Log, "A dispute was not answered")

	w.GitHub.Fail(standin.Fault{Method: http.MethodPost, PathHolds: "/replies", Status: http.StatusNotFound})
	for range 2 {
		ends(t, w, w.Action(inline), blocked)
		equal(t, "answers, and comments in the conversation", []int{len(answers(w)), len(w.GitHub.Comments)}, []int{1, 2})
	}
}

func TestEachReviewOfAPullRequestAnswersADispute(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	other := evicted(t, "name", "Second council")
	ends(t, w, w.Action(other), blocked)
	w.Model.Follow(hearing(standin.Opinion(stands)))
	w.GitHub.Say("author", "/council dispute "+id+" It is fine.")
	w.Action(evicted(t))
	w.Action(other)
	equal(t, "answers", len(answers(w)), 2)
}

func TestADisputeThatIsNotHeardIsToldWhy(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	w.GitHub.Permissions["lead"] = "write"
	w.Model.Follow(hearing(standin.Opinion(stands)))
	comment := w.GitHub.Say("lead", "/council dispute "+id+" It is fine.")
	ends(t, w, w.Action(evicted(t)), blocked)

	comment.Edit("/council dispute " + id + " The gateway deletes it.")
	edited := w.Commented(comment)
	edited.Payload = strings.Replace(edited.Payload, `"action":"created"`, `"action":"edited","changes":{"body":{"from":"/council dispute `+id+` It is fine."}}`, 1)
	w.Action(edited)
	holds(t, w.GitHub.Comments[len(w.GitHub.Comments)-1].Body, "has been heard")

	w.GitHub.Say("lead", "/council waive "+id+" Only in tests.")
	w.GitHub.Say("author", "/council dispute "+id+" It is fine.")
	holds(t, strings.Join(ends(t, w, w.Action(evicted(t)), passed).Report().Notices, " "), "it is waived")
}

func TestARuleThatIsMovedIsStillProof(t *testing.T) {
	t.Parallel()
	const moved = ".github/council/rules/trusted.md"
	w, _ := arguable(t)
	w.Model.Follow(forgetful(byRule))
	w.Land(rig.Files{"REVIEW.md": teamRule + "\n"})
	ends(t, w, w.Action(evicted(t)), passed)

	w.Model.Follow(standin.Reviewer(blocker))
	w.Land(rig.Files{"REVIEW.md": rig.Deleted, moved: "---\npaths: [src]\n---\n" + teamRule + "\n"})
	equal(t, "the rule", ends(t, w, w.Action(evicted(t)), passed).Report().Findings[0].Rule.Ref(), moved+":4")
	w.Land(rig.Files{moved: "---\npaths: [web]\n---\n" + teamRule + "\n"})
	ends(t, w, w.Action(evicted(t)), blocked)
}
