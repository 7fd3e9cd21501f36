package main

import (
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestEveryPlaceSaysWhoReallyMayWaive(t *testing.T) {
	t.Parallel()
	w := buggy(t, rig.Files{policyFile: "waive-by: [admin]\nself-waive: false\n"}, nil)
	g := w.GitHub
	run := w.Action(inputs("personas", "security-reviewer", "inline-comments", "true"))
	g.Permissions["colleague"] = "write"
	w.Action(w.Commented(g.Reply(g.ReviewComments[0], "colleague", "/council waive Only in tests.")))
	for _, text := range []string{
		run.Report().Gate.WhoMayWaive, run.Summary, g.Comments[0].Body, g.Checks[0].Annotations[0].Message, g.ReviewComments[0].Body, g.ReviewComments[2].Body,
	} {
		holds(t, text, "with admin permission (not the author)")
	}
}

func TestAReplyToANitDoesNotWaiveTheBlockerThatTheLedgerHas(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	g, inline := w.GitHub, inputs("personas", "security-reviewer", "inline-comments", "true")
	g.Permissions["lead"] = "write"
	nit := blocker
	nit.Severity, nit.Claim = scorecard.Nit, "It has no braces."
	w.Model.Follow(standin.Reviewer(nit))
	ends(t, w, w.Action(inline), passed)

	w.Push(rig.Files{login: after + "more();\n"})
	w.Model.Follow(standin.Reviewer(blocker))
	ends(t, w, w.Action(inputs("personas", "security-reviewer")), blocked)
	thread := g.ReviewComments[0]
	g.Reply(thread, "lead", "/council waive We write no braces here.")
	ends(t, w, w.Action(inline), blocked)
	holds(t, thread.Body, blocker.Claim)
	holds(t, ends(t, w, w.Action(inline), blocked).Summary, "as nit. It is now blocker")

	g.Reply(thread, "lead", "/council waive Only tests set this flag.")
	ends(t, w, w.Action(inline), passed)
}
