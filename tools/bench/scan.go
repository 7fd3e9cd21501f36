package main

import (
	"fmt"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// secondScan has open findings in files that do not change, so that a needless recheck would show too.
func (b bench) secondScan() []row {
	const files, findings = 2000, 10
	w := rig.NewWorld(b.t, b.binary, rig.Many(files, 40), nil)
	var planted []scorecard.Finding
	for n := range findings {
		planted = append(planted, scorecard.Finding{
			Target: fmt.Sprintf("pkg%d/unit%d.ts:7", n, n*10), Evidence: fmt.Sprintf("const u%d_7 = compute(7);", n*10),
			Severity: scorecard.High, Category: "correctness", Claim: "It overflows.", Ask: "Bound it.",
		})
	}
	w.Model.Follow(standin.Reviewer(planted...))
	job := rig.Job{Event: "schedule", Inputs: rig.Vars{"cache-dir": rig.TempDir(b.t), "max-tokens": "9000000"}}
	first := b.sent(w, job)
	w.Land(rig.Files{"pkg31/unit314.ts": rig.Lines("edited", 40)})
	second := b.sent(w, job)
	return []row{{
		"Second scan of 2,000 files with 10 open findings, after one file changed",
		fmt.Sprintf("%.0f kB sent", second/1e3), fmt.Sprintf("the first scan: %.0f kB", first/1e3), second / first, 0.02,
	}}
}
