package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

// bare runs `codex exec` as it comes from npm, calls times, 8 at a time. Each call has a
// fresh home, as on a runner. Plugins and analytics are off: with no network they only add a wait.
func (b bench) bare(w *rig.World, calls int) time.Duration {
	checkout := w.Checkout(w.GitHub.Head)
	config := fmt.Sprintf("model_provider = 'p'\nanalytics.enabled = false\nfeatures.plugins = false\n[model_providers.p]\nname = 'p'\nbase_url = %q\n", w.Model.URL())
	homes := make([]string, calls)
	for i := range homes {
		homes[i] = rig.TempDir(b.t)
		rig.Must(b.t, os.WriteFile(homes[i]+"/config.toml", []byte(config), 0o600))
	}
	var group errgroup.Group
	group.SetLimit(8)
	started := time.Now()
	for _, home := range homes {
		run := make(chan *rig.Run, 1)
		group.Go(func() error { b.passed((<-run).Wait()); return nil })
		run <- w.Spawn(checkout, rig.Vars{"CODEX_HOME": home, rig.Stdin: "Review the change."}, "codex", "exec", "--json", "-")
	}
	_ = group.Wait()
	return time.Since(started)
}

func (b bench) wholeRun() []row {
	w := rig.NewWorld(b.t, b.binary, nil, rig.Many(60, 60))
	w.Model.Follow(func(standin.Request) standin.Reply { return standin.Findings().After(5 * time.Second) })
	calls := 0
	ours, peer := race(func() time.Duration {
		run := b.passed(w.Action(rig.Job{}))
		calls = run.Report().Usage.Delegations
		return run.Took
	}, func() time.Duration { return b.bare(w, calls) })
	return []row{{
		"Whole `action` run, 60 files, 5 s model latency", ours.String(),
		fmt.Sprintf("%d bare `codex exec`: %s", calls, peer), ours.over(peer), 0.95,
	}}
}

func (b bench) requestSize() []row {
	w := rig.NewWorld(b.t, b.binary, rig.Files{"a.ts": rig.Lines("a", 60)}, rig.Files{"a.ts": rig.Lines("a", 61)})
	b.passed(w.Action(rig.Job{}))
	ours := 0
	for _, r := range w.Model.Take() {
		ours = max(ours, r.Bytes)
	}
	b.bare(w, 1)
	peer := w.Model.Take()[0].Bytes
	return []row{{
		"Request for a one-line change", fmt.Sprintf("%.1f kB", float64(ours)/1e3),
		fmt.Sprintf("bare `codex exec`: %.1f kB", float64(peer)/1e3), float64(ours) / float64(peer), 0.5,
	}}
}
