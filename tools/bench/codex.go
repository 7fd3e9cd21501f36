package main

import (
	"fmt"
	"os"
	"strings"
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
		"Whole `action` run, 60 files, 5 s model latency", fmt.Sprintf("%.2f s", ours),
		fmt.Sprintf("%d bare `codex exec`: %.2f s", calls, peer), ours / peer, 0.95, false,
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
		fmt.Sprintf("bare `codex exec`: %.1f kB", float64(peer)/1e3), float64(ours) / float64(peer), 0.5, false,
	}}
}

// sharedPrefix is the part of its first input that the second persona can have at a provider's cached price.
func (b bench) sharedPrefix() []row {
	const diffBytes = 40_000
	var content strings.Builder
	for n := 1; content.Len()+len("+000: ")*n < diffBytes; n++ {
		fmt.Fprintf(&content, "  const value_%d = compute(%[1]d);\n", n)
	}
	w := rig.NewWorld(b.t, b.binary, nil, rig.Files{"a.ts": content.String()})
	b.passed(w.Action(rig.Job{}))
	requests := w.Model.Take()
	if len(requests) != 2 {
		b.t.Fatalf("the diff took %d requests, and not one for each of two personas", len(requests))
	}
	input := func(persona string) string {
		r := requests[0]
		if !strings.Contains(r.Text, persona) {
			r = requests[1]
		}
		return r.Tools + r.Schema + r.Text
	}
	first := input("code-reviewer")
	second := input("security-reviewer")
	shared := 0
	for shared < min(len(first), len(second)) && first[shared] == second[shared] {
		shared++
	}
	return []row{{
		"Prefix that the second persona shares with the first, 40 kB diff", fmt.Sprintf("%.1f kB", float64(shared)/1e3),
		fmt.Sprintf("its whole input: %.1f kB", float64(len(second))/1e3), float64(shared) / float64(len(second)), 0.9, true,
	}}
}
