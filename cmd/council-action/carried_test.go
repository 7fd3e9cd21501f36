package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestANoteAboveOurCommentHidesNoBlocker(t *testing.T) {
	t.Parallel()
	w, comment := blockedOnce(t)
	comment.EditAs("lead", "Ann is on this.\r\n\r\n"+strings.ReplaceAll(comment.Body, "\n", "\r\n"))
	for range 2 {
		ends(t, w, w.Action(evicted(t)), blocked)
	}
	equal(t, "comments", len(w.GitHub.Comments), 1)
}

func TestAnotherWorkflowsCommentThatRepeatsOursIsLeftAlone(t *testing.T) {
	t.Parallel()
	w, comment := blockedOnce(t)
	repeated := "The description says:\n" + comment.Body
	comment.Edit(repeated)
	ends(t, w, w.Action(evicted(t)), passed)
	equal(t, "its comment", comment.Body, repeated)
}

func TestASkippedAuthorCanFixAnEarlierBlocker(t *testing.T) {
	t.Parallel()
	const bot = "renovate[bot]"
	w := buggy(t, rig.Files{policyFile: "skip-authors: ['" + bot + "']\n"}, nil)
	w.GitHub.Author = bot
	event := func(action, sender string) *rig.Run {
		job := evicted(t)
		job.Payload = fmt.Sprintf(`"action":%q,"sender":{"login":%q},"pull_request":%s`, action, sender, w.GitHub.PullJSON())
		return w.Action(job)
	}
	ends(t, w, event("ready_for_review", "person"), blocked)
	w.Push(rig.Files{login: before + "verify(token);\n"})
	w.Model.Follow(forgetful(scorecard.Opinion{Reason: "It is verified now."}))
	report := ends(t, w, event("synchronize", bot), passed).Report()
	equal(t, "the file's fate, and the statuses", append(statuses(report), fates(report)[login]), []string{"fixed", "skipped author"})
}

func TestARemovalThatTheBaseTookNoLongerGates(t *testing.T) {
	t.Parallel()
	const guard = "  if (!verify(token)) throw new Error('unsigned');"
	for name, left := range map[string]string{"a line": before, "the file": rig.Deleted} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world(t, rig.Files{"guard.ts": guard + "\n" + before}, rig.Files{"guard.ts": left})
			removal := blocker
			removal.Target, removal.Evidence = "guard.ts:1", guard
			w.Model.Follow(standin.Reviewer(removal))
			ends(t, w, w.Action(evicted(t)), blocked)

			w.Land(rig.Files{"guard.ts": left})
			w.Origin.Git("reset", "--quiet", "--hard", "main")
			w.Push(rig.Files{"cart.ts": "cart();\n"})
			w.Model.Follow(forgetful(scorecard.Opinion{Upheld: true, Target: "cart.ts:1", Evidence: "skipTheGuard();"}))
			ends(t, w, w.Action(evicted(t)), gapped+"unverified_finding")
			w.Model.Follow(forgetful(scorecard.Opinion{Upheld: true, Target: removal.Target, Evidence: guard}))
			ends(t, w, w.Action(evicted(t)), passed)
		})
	}
}

func TestCreditKeepsARetractedMisquoteForAStricterGate(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	misquote := blocker
	misquote.Severity, misquote.Evidence = scorecard.High, "nothing like this is there();"
	w.Model.Follow(func(r standin.Request) standin.Reply {
		switch {
		case r.SecondOpinion():
			return standin.Opinion(scorecard.Opinion{Upheld: true, Target: blocker.Target, Evidence: bug})
		case r.Turn == 0:
			return standin.Findings(misquote)
		default:
			return standin.Findings()
		}
	})
	for range 2 {
		equal(t, "findings", len(ends(t, w, w.Action(evicted(t)), passed).Report().Findings), 0)
	}
	equal(t, "files with credit", ends(t, w, w.Action(evicted(t, "fail-on", "high")), blocked).Report().Usage.Credited, 1)
}

func TestACredentialKeepsItsWaiverThroughARenameThatGitMisses(t *testing.T) {
	t.Parallel()
	line := "const t = '" + token("moved") + "';\n"
	w := world(t, nil, rig.Files{"a.ts": line})
	id := ends(t, w, w.Action(alone), blocked).Report().Findings[0].ID
	w.GitHub.Permissions["lead"] = "write"
	w.GitHub.Say("lead", "/council waive "+id+" A test key.")
	w.Push(rig.Files{"a.ts": rig.Deleted, "b.ts": rig.Lines("more", 20) + line})
	found := ends(t, w, w.Action(alone), passed).Report().Findings
	equal(t, "findings", []any{len(found), found[0].ID, found[0].Ref()}, []any{1, id, "b.ts:21"})

	w.Push(rig.Files{"copy.ts": line})
	equal(t, "what blocks", ends(t, w, w.Action(alone), blocked).Report().Open()[0].Path, "copy.ts")
}
