package main

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
)

// sent runs a job, and returns how many bytes the model got.
func (b bench) sent(w *rig.World, job rig.Job) (bytes float64) {
	b.passed(w.Action(job))
	for _, r := range w.Model.Take() {
		bytes += float64(r.Bytes)
	}
	return bytes
}

func bytesRow(measure string, sent, first, target float64) row {
	return row{measure, fmt.Sprintf("%.0f kB sent", sent/1e3), fmt.Sprintf("the first push: %.0f kB", first/1e3), sent / first, target}
}

// credit starts each run with an empty cache, so that the ledger alone saves anything.
func (b bench) credit() []row {
	w := rig.NewWorld(b.t, b.binary, nil, rig.Many(12, 300))
	sent := func(job rig.Job) float64 {
		job.Inputs = rig.Vars{"cache-dir": rig.TempDir(b.t)}
		return b.sent(w, job)
	}
	first := sent(rig.Job{})
	w.Push(rig.Files{"pkg0/unit7.ts": rig.Lines("edited", 300)})
	second := sent(rig.Job{})
	w.Land(rig.Files{"landed.ts": "landed();\n"})
	return []row{
		bytesRow("Push that touches 1 of 12 files of 300 new lines, empty cache", second, first, 0.25),
		bytesRow("Its re-run and its merge group, empty cache", sent(rig.Job{})+sent(w.Queue()), first, 0),
	}
}

// reuse deletes the comment, so that the cache alone saves anything.
func (b bench) reuse() []row {
	w := rig.NewWorld(b.t, b.binary, nil, rig.Many(600, 100))
	job := rig.Job{Inputs: rig.Vars{"cache-dir": rig.TempDir(b.t), "max-tokens": "9000000"}}
	first := b.sent(w, job)
	w.GitHub.Comments = nil
	w.Push(rig.Files{"pkg31/unit314.ts": rig.Lines("edited", 120), "pkg7/added.ts": rig.Lines("added", 100)})
	return []row{bytesRow("Push that edits one file and adds one, of 600, no ledger", b.sent(w, job), first, 0.25)}
}

func (b bench) plan() []row {
	var peak float64
	planOf := func(files int) func() time.Duration {
		w := rig.NewWorld(b.t, b.binary, nil, rig.Many(files, 100))
		w.Origin.Git("gc", "--quiet")
		return func() time.Duration {
			run := b.passed(w.CLI(w.Origin, nil, "plan"))
			if !strings.Contains(run.Stdout, fmt.Sprintf("Files: %d.", files)) {
				b.t.Fatalf("the plan lacks files:\n%.500s", run.Stdout)
			}
			peak = max(peak, peakMB(run))
			return run.Took
		}
	}
	large, small := race(planOf(10_000), planOf(1000))
	return []row{
		{"`plan` on 10,000 files and a million added lines", large.String(), fmt.Sprintf("1,000 files: %s", small), large.over(small), 12},
		{"Its peak memory", fmt.Sprintf("%.0f MB", peak), "300 MB", peak / 300, 1},
	}
}

// peakMB is the most memory that a run, or any one process that it started, held.
func peakMB(run *rig.Run) float64 {
	bytes := float64(run.Cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		bytes *= 1024
	}
	return bytes / 1e6
}
