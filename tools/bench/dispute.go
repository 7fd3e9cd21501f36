package main

import (
	"fmt"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// dispute starts each run with an empty cache, so that the ledger alone saves anything.
func (b bench) dispute() []row {
	const bug = "trust(input);"
	files := rig.Many(12, 300)
	files["login.ts"] = bug + "\n"
	w := rig.NewWorld(b.t, b.binary, nil, files)
	w.Model.Follow(standin.Reviewer(scorecard.Finding{Target: "login.ts:1", Evidence: bug, Severity: scorecard.Blocker, Claim: "Input is trusted."}))
	blocked := func() *scorecard.Report {
		report := w.Action(rig.Job{Inputs: rig.Vars{"cache-dir": rig.TempDir(b.t)}}).Report()
		if report.Verdict != scorecard.Blocked {
			b.t.Fatalf("the verdict is %s", report.Verdict)
		}
		return report
	}
	first := blocked()
	w.GitHub.Say("author", "/council dispute "+first.Open()[0].ID+" It is checked elsewhere.")
	second := blocked()
	if len(second.Open()[0].Disputes) != 1 {
		b.t.Fatalf("the dispute was not heard")
	}
	return []row{{
		measure: "Delegations for a dispute on an unchanged pull request, empty cache",
		ours:    fmt.Sprint(second.Usage.Delegations), peer: fmt.Sprintf("1; the first push took %d", first.Usage.Delegations),
		ratio: float64(second.Usage.Delegations), target: 1,
	}}
}
