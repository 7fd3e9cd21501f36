package main

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/council-action/council-action/internal/rig"
)

func (b bench) secondPush() []row {
	w := rig.NewWorld(b.t, b.binary, nil, rig.Many(600, 100))
	job := rig.Job{Inputs: rig.Vars{"cache-dir": rig.TempDir(b.t), "max-tokens": "9000000"}}
	sent := func() (bytes float64) {
		b.passed(w.Action(job))
		for _, r := range w.Model.Take() {
			bytes += float64(r.Bytes)
		}
		return bytes
	}
	first := sent()
	w.Push(rig.Files{"pkg31/unit314.ts": rig.Lines("edited", 120), "pkg7/added.ts": rig.Lines("added", 100)})
	second := sent()
	return []row{{
		"Push that edits one file and adds one, of 600", fmt.Sprintf("%.2f MB sent", second/1e6),
		fmt.Sprintf("the first push: %.2f MB", first/1e6), second / first, 0.25, false,
	}}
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
		{"`plan` on 10,000 files and a million added lines", fmt.Sprintf("%.2f s", large), fmt.Sprintf("1,000 files: %.2f s", small), large / small, 12, false},
		{"Its peak memory", fmt.Sprintf("%.0f MB", peak), "300 MB", peak / 300, 1, false},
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
