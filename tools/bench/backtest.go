package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
)

// backtest reviews prose, which needs no model, and so times our own part alone.
func (b bench) backtest() []row {
	w := rig.NewWorld(b.t, b.binary, rig.Many(200, 100), nil)
	w.Origin.Git("checkout", "--quiet", "main")
	for n := range 100 {
		w.Origin.Commit(rig.Files{fmt.Sprintf("docs/page%d.md", n%20): rig.Lines(fmt.Sprint("v", n), 2000)})
	}
	w.Origin.Git("gc", "--quiet")
	peak := map[int]float64{}
	last := func(changes int) func() time.Duration {
		return func() time.Duration {
			run := b.passed(w.CLI(w.Origin, nil, "backtest", "--last", fmt.Sprint(changes), "--base-url", w.Model.URL()))
			if !strings.HasPrefix(run.Stdout, fmt.Sprintf("0 of the last %d changes would have been blocked, and none incomplete", changes)) || len(w.Model.Take()) > 0 {
				b.t.Fatalf("the backtest did not pass every change without a model:\n%.500s", run.Stdout)
			}
			peak[changes] = max(peak[changes], peakMB(run))
			return run.Took
		}
	}
	many, few := race(last(100), last(10))
	return []row{
		{"`backtest` of 100 changes that need no model", many.String(), fmt.Sprintf("10 changes: %s", few), many.over(few), 12},
		{"Its peak memory", fmt.Sprintf("%.0f MB", peak[100]), fmt.Sprintf("10 changes: %.0f MB", peak[10]), peak[100] / peak[10], 1.25},
	}
}
