package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/review/forecast"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func planned(t *testing.T, run *rig.Run) (view plannedTotal) {
	t.Helper()
	rig.Must(t, json.Unmarshal([]byte(run.Stdout), &view))
	return view
}

func TestTheEstimateIsJustAboveWhatIsSent(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"quoted.ts": strings.Repeat("\tsay(\"a\", \"b\");\n", 1000)})
	clone := w.Clone()
	for _, model := range []string{"", "gpt-6-sol", "gpt-5.5", "house-model"} {
		flags := []string{"--personas", "code-reviewer", "--model", model}
		estimate := planned(t, w.CLI(clone, nil, append([]string{"plan", "--format", "json"}, flags...)...)).Tokens
		w.CLI(clone, nil, append([]string{"review", "--base-url", w.Model.URL()}, flags...)...)
		if sent := w.Model.Take()[0].Bytes / 4; estimate < sent || estimate > sent+700 {
			t.Errorf("model %q: estimated %d tokens, and sent %d", model, estimate, sent)
		}
	}
}

func TestPlanWarnsExactlyWhenAReviewIsOverBudget(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{policyFile: "model: m\npersonas: [code-reviewer]\nprices: {m: {input: 1, output: 1}}\n"}, nil)
	clone := w.Clone()
	estimate := planned(t, w.CLI(clone, nil, "plan", "--format", "json")).Tokens
	least := (estimate*10 + 8) / 9 // of which a tenth is kept
	for _, c := range []struct {
		setting, limit string
		over           bool
	}{
		{"max-tokens", fmt.Sprint(least), false},
		{"max-tokens", fmt.Sprint(least - 1), true},
		{"max-cost", fmt.Sprint(float64(least+1) / 1e6), false},
		{"max-cost", fmt.Sprint(float64(least-1) / 1e6), true},
	} {
		flag := "--" + c.setting + "=" + c.limit
		warned := strings.Contains(w.CLI(clone, nil, "plan", flag).Stdout, "over_budget. Raise "+c.setting+",")
		var report scorecard.Report
		review := w.CLI(clone, nil, "review", "--format", "json", "--base-url", w.Model.URL(), "--cache-dir", "none", flag)
		rig.Must(t, json.Unmarshal([]byte(review.Stdout), &report))
		over := slices.ContainsFunc(report.Gaps, func(g scorecard.Gap) bool { return g.Class == scorecard.OverBudget })
		equal(t, flag+": warned, and over", []bool{warned, over}, []bool{c.over, c.over})
	}
}

func TestABacktestWarnsOfTheKeptShare(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	clone := w.Clone()
	estimate := planned(t, w.CLI(clone, nil, "plan", "--format", "json")).Tokens
	for limit, over := range map[int]bool{estimate + 100: true, estimate * 2: false} {
		run := w.CLI(clone, nil, "backtest", "--head", "HEAD", "--last", "1", "--format", "json",
			"--base-url", w.Model.URL(), "--cache-dir", "none", "--max-tokens", fmt.Sprint(limit))
		warned := strings.Contains(run.Log, "over_budget. Raise --max-tokens,")
		equal(t, fmt.Sprint(limit, ": warned, and over"), []bool{warned, strings.Contains(run.Stdout, `"class": "over_budget"`)}, []bool{over, over})
	}
}

func TestReviewsLeaveEnoughForADearerSecondOpinion(t *testing.T) {
	t.Parallel()
	more := rig.Files{}
	for n := range 6 {
		more[fmt.Sprintf("z%d/long.ts", n)] = rig.Lines("long", 1200)
	}
	w := buggy(t, rig.Files{policyFile: `
model: cheap
models: {second-opinion: {model: careful}}
max-cost: 0.12
prices: {cheap: {input: 1, output: 4}, careful: {input: 10, output: 40}}
`}, more)
	report := ends(t, w, w.Action(inputs("personas", "code-reviewer", "concurrency", "1")), blocked+" over_budget").Report()
	equal(t, "models", report.Usage.Models, []string{"careful", "cheap"})
}

func TestACacheWriteHasItsOwnPrice(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{policyFile: `
prices:
  premium: {input: 4, cached: 1, cache-write: 5, output: 20}
  plain: {input: 4, cached: 1, output: 20}
`}, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		return standin.Reviewer()(r).Costing(100_000, 10_000, 1000).WritingCache(80_000)
	})
	for model, dollars := range map[string]float64{"premium": 0.47, "plain": 0.39} {
		usage := ends(t, w, w.Action(inputs("personas", "code-reviewer", "model", model)), passed).Report().Usage
		equal(t, model, []float64{usage.Cost.Dollars, float64(usage.TokensCacheWrite)}, []float64{dollars, 80_000})
	}
	// Reviews may take $0.45, so only the premium leaves no room for a second.
	ends(t, w, w.Action(inputs("model", "plain", "max-cost", "0.5", "concurrency", "1", "cache-dir", "none")), passed)
	ends(t, w, w.Action(inputs("model", "premium", "max-cost", "0.5", "concurrency", "1", "cache-dir", "none")), gapped+"over_budget")
}

// plannedTotal is the part of `plan --format json` that these tests read.
type plannedTotal struct {
	forecast.Total
	Delegations []forecast.Delegation
}
