package main

import (
	"encoding/json"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// alerts returns the fingerprints in a job's SARIF.
func alerts(t *testing.T, run *rig.Run) (all []string) {
	t.Helper()
	var log struct {
		Runs []struct {
			Results []struct{ PartialFingerprints map[string]string }
		}
	}
	rig.Must(t, json.Unmarshal([]byte(readAll(t, run.Outputs["sarif"])), &log))
	for _, result := range log.Runs[0].Results {
		all = append(all, result.PartialFingerprints["primaryLocationLineHash"])
	}
	return all
}

func TestANightlyScanKeepsItsAlerts(t *testing.T) {
	t.Parallel()
	w := buggy(t, rig.Files{login: after, "cart.ts": rig.Lines("cart", 20)}, nil)
	job := inputs("cache-dir", t.TempDir(), "fail-on", "never", "personas", "code-reviewer")
	job.Event = "schedule"
	run := w.Action(job)
	holds(t, run.Summary, "This is a first scan")
	equal(t, "remembered", run.Outputs["remembered"], "true")
	found := alerts(t, run)
	equal(t, "alerts", len(found), 1)

	w.Model.Follow(standin.Reviewer())
	w.Model.Take()
	w.Land(rig.Files{login: "first();\n" + after})
	run = w.Action(job)
	holds(t, run.Summary, "0 new, 1 open, 0 fixed")
	equal(t, "alerts after a review that missed it", alerts(t, run), found)
	sent := told(w)
	holds(t, sent, "What changed since the claim was last checked") // the shallow checkout got last night's commit
	lacks(t, sent, "cart_20")

	w.Land(rig.Files{login: before})
	equal(t, "alerts while no recheck has cleared it", alerts(t, w.Action(job)), found)

	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.SecondOpinion() {
			return standin.Opinion(scorecard.Opinion{Reason: "It is gone."})
		}
		return standin.Findings()
	})
	w.Land(rig.Files{login: before + "last();\n"})
	run = w.Action(job)
	holds(t, run.Summary, "0 new, 0 open, 1 fixed")
	equal(t, "alerts once it is fixed", len(alerts(t, run)), 0)
}

func TestAScanOnALaptopRemembers(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	scan := func() *rig.Run {
		return w.CLI(w.Clone(), nil, "review", "--scan", "--base-url", w.Model.URL(), "--personas", "code-reviewer")
	}
	holds(t, scan().Stdout, "This is a first scan")
	w.Model.Take()
	run := scan()
	holds(t, run.Stdout, "0 new, 1 open, 0 fixed")
	equal(t, "exit code and requests", []int{run.Code, len(w.Model.Take())}, []int{1, 0})
}
