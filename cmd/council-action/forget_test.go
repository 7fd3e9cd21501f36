package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// These are the ways in which a blocker could be forgotten, or kept for too long.

func statuses(r *scorecard.Report) (all []string) {
	for _, f := range r.Findings {
		all = append(all, string(f.Status))
	}
	return all
}

func TestALostLedgerIsAGapUntilItIsAccepted(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(block string) string{
		"cut":     func(block string) string { return block[:len(block)/2] + "\n" },
		"newer":   func(block string) string { return strings.Replace(block, "ledger 1.", "ledger 7.", 1) },
		"removed": func(string) string { return "" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, comment := blockedOnce(t)
			comment.EditAs("author", ledgerBlock.ReplaceAllStringFunc(comment.Body, damage))
			for range 2 {
				ends(t, w, w.Action(evicted(t)), "incomplete failure 1 ledger_unread")
			}
			w.GitHub.Permissions["lead"] = "write"
			w.GitHub.Say("lead", "/council accept-gaps "+w.GitHub.Head+" I read it.")
			ends(t, w, w.Action(evicted(t)), "incomplete neutral 0 ledger_unread")
			w.Push(rig.Files{"notes.md": "More.\n"})
			ends(t, w, w.Action(evicted(t)), passed)
		})
	}
}

func TestACommentThatNeverHadALedgerIsAnEmptyOne(t *testing.T) {
	t.Parallel()
	w, comment := blockedOnce(t)
	comment.Body = ledgerBlock.ReplaceAllString(comment.Body, "")
	ends(t, w, w.Action(evicted(t)), passed)
}

func TestABlockerOutlastsARefusedOrDeletedComment(t *testing.T) {
	t.Parallel()
	w, job := buggy(t, nil, nil), evicted(t)
	w.GitHub.Fail(standin.Fault{Method: "POST", PathHolds: "issues/12/comments", Status: 403, Header: http.Header{"Retry-After": {"1700"}}})
	holds(t, ends(t, w, w.Action(job), blocked).Summary, "depend on the cache")
	equal(t, "comments", len(w.GitHub.Comments), 0)

	w.Model.Follow(standin.Reviewer())
	for push := range 2 {
		w.Push(rig.Files{login: after + rig.Lines("more", push+1)})
		ends(t, w, w.Action(job), blocked)
		forget(w)
	}
}

func TestABlockerOutlastsAPushThatOvertakesItsRun(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	first := evicted(t)
	first.SHA, first.Payload = w.Merge, `"pull_request":`+w.GitHub.PullJSON()
	w.Push(rig.Files{login: after + "more();\n"})
	ends(t, w, w.Action(first), blocked)
	w.Model.Follow(standin.Reviewer())
	ends(t, w, w.Action(evicted(t)), blocked)
}

func TestARunDoesNotPassOverWhatAnotherRecordedMeanwhile(t *testing.T) {
	t.Parallel()
	w, comment := blockedOnce(t)
	forget(w)
	w.Model.Follow(func(standin.Request) standin.Reply {
		w.GitHub.Say(w.GitHub.Login, comment.Body)
		return standin.Findings()
	})
	ends(t, w, w.Action(evicted(t)), blocked)
	equal(t, "comments", len(w.GitHub.Comments), 1)
}

func TestACredentialStaysOpenInAFileThatCannotBeRead(t *testing.T) {
	t.Parallel()
	line := "token = '" + token("in a dump") + "'\n"
	w := world(t, nil, rig.Files{"dump.dat": line})
	ends(t, w, w.Action(alone), blocked)
	w.Push(rig.Files{"dump.dat": line + strings.Repeat("\x00\x01\x02", 500)})
	ends(t, w, w.Action(alone), blocked)
	w.Push(rig.Files{"dump.dat": line + strings.Repeat("some filler text\n", 500_000)})
	ends(t, w, w.Action(alone), blocked+" too_large")
	w.Push(rig.Files{"dump.dat": rig.Deleted})
	equal(t, "statuses", statuses(ends(t, w, w.Action(alone), passed).Report()), []string{"fixed"})
}

func TestARenamedCredentialKeepsItsWaiverAndAnotherDoesNot(t *testing.T) {
	t.Parallel()
	holding := func(seed string) string { return rig.Lines("setting", 20) + "const t = '" + token(seed) + "';\n" }
	w := world(t, nil, rig.Files{"a.ts": holding("first")})
	id := ends(t, w, w.Action(alone), blocked).Report().Findings[0].ID
	w.GitHub.Permissions["lead"] = "write"
	w.GitHub.Say("lead", "/council waive "+id+" A test key.")
	for _, move := range [][2]string{{"a.ts", "b.ts"}, {"b.ts", "c.ts"}} {
		w.Push(rig.Files{move[0]: rig.Deleted, move[1]: holding("first")})
		found := ends(t, w, w.Action(alone), passed).Report().Findings
		equal(t, "findings", []any{len(found), found[0].ID, found[0].Path, found[0].Status}, []any{1, id, move[1], scorecard.Waived})
	}
	w.Push(rig.Files{"c.ts": rig.Deleted, "d.ts": holding("second")})
	ends(t, w, w.Action(alone), blocked)
}

func TestABlockerThatTheBaseTookGatesOnlyIfTheChangeCausesIt(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]scorecard.Opinion{
		passed:  {Upheld: true, Target: login + ":21", Evidence: bug},
		blocked: {Upheld: true, Target: "caller.ts:1", Evidence: "signIn({trusted: true});"},
	} {
		w, _ := blockedOnce(t)
		w.Land(rig.Files{login: after})
		w.Origin.Git("reset", "--quiet", "--hard", "main")
		w.Push(rig.Files{"caller.ts": "signIn({trusted: true});\n"})
		w.Model.Follow(forgetful(answer))
		ends(t, w, w.Action(evicted(t)), want)
	}
}

func TestCreditDoesNotKeepARefutationThatIsTurnedOff(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.SecondOpinion() {
			return standin.Opinion(scorecard.Opinion{Target: login + ":2", Evidence: "const top_2 = compute(2);"})
		}
		return standin.Findings(blocker)
	})
	ends(t, w, w.Action(evicted(t)), passed)
	ends(t, w, w.Action(evicted(t, "second-opinion", "false")), blocked)
}

func TestABotCannotHideAPersonsPush(t *testing.T) {
	t.Parallel()
	const bot = "renovate[bot]"
	w := buggy(t, rig.Files{".github/council.yml": "skip-authors: ['" + bot + "']\n"}, nil)
	w.GitHub.Author = bot
	event := func(action, sender string, pairs ...string) *rig.Run {
		job := evicted(t, pairs...)
		job.Payload = fmt.Sprintf(`"action":%q,"sender":{"login":%q},"pull_request":%s`, action, sender, w.GitHub.PullJSON())
		return w.Action(job)
	}
	equal(t, "opened", fates(event("opened", bot).Report())[login], "skipped author")
	equal(t, "edited by a person", fates(event("edited", "person").Report())[login], "skipped author")
	w.Push(rig.Files{"more.ts": "more();\n"})
	equal(t, "a person's push, whose run breaks", event("synchronize", "person", "fail-on", "severe").Code, 2)
	w.Push(rig.Files{"more.ts": "rebased();\n"})
	ends(t, w, event("synchronize", bot), blocked)
}

func TestProseThatIsTooLargeToSearchIsAGap(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"notes.md": token("in long notes") + "\n" + strings.Repeat("some filler text\n", 500_000)})
	equal(t, "its fate", fates(ends(t, w, w.Action(alone), gapped+"too_large").Report())["notes.md"], "gap too_large")
	ends(t, w, w.Action(inputs("personas", "code-reviewer")), passed)
}
