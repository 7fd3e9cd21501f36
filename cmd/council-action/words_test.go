package main

import (
	"testing"

	"github.com/council-action/council-action/internal/rig"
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
