package main

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestEachRoleHasItsModelAndItsPrice(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{policyFile: `
model: small
models: {second-opinion: {model: large, effort: high}}
prices:
  small: {input: 1, cached: 0.1, output: 4}
  large: {input: 10, output: 40}
`}, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		return standin.Reviewer(blocker)(r).Costing(20_000, 10_000, 1000)
	})
	usage := ends(t, w, w.Action(alone), blocked).Report().Usage
	equal(t, "usage", usage, scorecard.Usage{
		Delegations: 2, TokensIn: 40_000, TokensCached: 20_000, TokensOut: 2000,
		Models: []string{"large", "small"}, Cost: scorecard.Cost{Dollars: 0.255, Known: true},
	})
	equal(t, "effort", w.Model.Take()[1].Effort, "high")
	holds(t, w.GitHub.Comments[0].Body, "$0.26")

	run := w.Action(inputs("model", "unpriced"))
	lacks(t, readAll(t, run.Outputs["report"]), "cost_usd")
	holds(t, run.Summary, "set `prices`", "unpriced")
}

func TestASmallContextWindowMakesSmallBatches(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"long.ts": rig.Lines("long", 600)})
	ends(t, w, w.Action(inputs("personas", "code-reviewer", "context-window", "12000")), passed)
	lines := 0
	for _, r := range w.Model.Take() {
		lines += strings.Count(r.Text, "const long_")
		if r.Bytes/4 > 9000 {
			t.Errorf("a request of %d bytes leaves no room to read", r.Bytes)
		}
	}
	equal(t, "lines sent", lines, 600)
}

func TestAFileThatTheModelLeftOutIsAGapAndEarnsNoCredit(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"packed.js": "eval(packed);\n"})
	w.Model.Follow(always(standin.Say(`{"findings": [], "unreviewed": [{"path": "head/packed.js", "reason": "Obfuscated."}, {"path": "other.ts", "reason": "Not mine."}]}`)))
	run := ends(t, w, w.Action(evicted(t)), gapped+"not_reviewed")
	equal(t, "files", fates(run.Report()), map[string]string{login: "reviewed", "packed.js": "gap not_reviewed"})
	holds(t, told(w)+run.Summary, "Obfuscated.")
	ends(t, w, w.Action(evicted(t)), gapped+"not_reviewed")
	lacks(t, told(w), bug)
}

func TestOnlyTheCodeReviewerIsToldTheIntent(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	clone := w.Clone()
	review := func(message string) *rig.Run {
		clone.Git("commit", "--quiet", "--amend", "--message", message)
		return w.CLI(clone, nil, "review", "--base-url", w.Model.URL())
	}
	holds(t, review("Trust the gateway "+token("in a message")+strings.Repeat(" and so on", 2000)).Log, "its first 4000 bytes")
	for _, r := range w.Model.Take() {
		equal(t, "told", strings.Contains(r.Text, "Trust the gateway [REDACTED]"), strings.Contains(r.Text, "code-reviewer"))
	}
	review("Reworded")
	equal(t, "requests after rewording", len(w.Model.Take()), 0)
}
