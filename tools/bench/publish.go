package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func (b bench) republish() []row {
	const files, each, claim = 250, 4, "The result of compute is used unchecked."
	changed := rig.Many(files, each)
	var findings []scorecard.Finding
	var diagnostics strings.Builder
	for path, content := range changed {
		for i, line := range strings.Split(strings.TrimSuffix(content, "\n"), "\n") {
			target := fmt.Sprintf("%s:%d", path, i+1)
			findings = append(findings, scorecard.Finding{Target: target, Evidence: line, Claim: claim, Ask: "Check it.", Severity: scorecard.Medium})
			fmt.Fprintf(&diagnostics, "%s: %s\n", target, claim)
		}
	}
	w := rig.NewWorld(b.t, b.binary, nil, changed)
	w.Model.Follow(standin.Reviewer(findings...))
	job := rig.Job{Inputs: rig.Vars{"cache-dir": rig.TempDir(b.t)}}
	b.passed(w.Action(job))
	w.Model.Take()
	w.GitHub.Latency = 100 * time.Millisecond

	measure := func(calls *int, start func() *rig.Run) func() time.Duration {
		return func() time.Duration {
			w.GitHub.Calls, w.GitHub.Checks = nil, nil
			run := b.passed(start().Wait())
			*calls = len(w.GitHub.Calls)
			if len(w.Check().Annotations) != len(findings) || w.GitHub.Overlaps > 0 || len(w.Model.Take()) > 0 {
				b.t.Fatalf("%s did not publish every finding, one write at a time and with no model call", run.Cmd)
			}
			return run.Took
		}
	}
	var ourCalls, peerCalls int
	ours, peer := race(measure(&ourCalls, func() *rig.Run {
		job.Env = rig.Vars{"GITHUB_RUN_ID": fmt.Sprint(time.Now().UnixMilli())} // a comment that stayed the same would not be written
		return w.Start(job)
	}), measure(&peerCalls, func() *rig.Run {
		checkout, env := w.Prepare(rig.Job{Env: rig.Vars{
			"GITHUB_ACTIONS": "true", "GITHUB_API": w.GitHub.URL + standin.APIPath + "/",
			"REVIEWDOG_GITHUB_API_TOKEN": standin.Token, rig.Stdin: diagnostics.String(),
		}})
		return w.Spawn(checkout, env, b.reviewdog, "-efm=%f:%l: %m", "-name=peer", "-level=warning", "-reporter=github-pr-check")
	}))
	return []row{{
		"Re-run that publishes 1,000 findings on 250 files, 100 ms API latency", fmt.Sprintf("%s, %d calls", ours, ourCalls),
		fmt.Sprintf("reviewdog v0.20.3: %s, %d calls", peer, peerCalls), ours.over(peer), 1.1,
	}}
}
