// Package report makes the report, whole, from all that a run found and spent.
package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/scorecard"
)

// Run is all that a report is made from.
type Run struct {
	Commits     change.Commits
	InForce     policy.InForce
	PullRequest *scorecard.PullRequest
	Coverage    Coverage
	Findings    []ledger.Finding
	// Results are those of the reviews, the second opinions and the rechecks.
	Results []dispatch.Result
	// Gaps are those of no delegation.
	Gaps         []scorecard.Gap
	Waivers      ledger.Waivers
	GapsAccepted *scorecard.Waiver
	Notices      []string
}

// Make returns the report, and the hooks' records that it is tied to.
func Make(run Run) (*scorecard.Report, []json.RawMessage) {
	gate := run.InForce.Settings.Gate()
	gate.GapsAccepted = run.GapsAccepted
	if run.PullRequest != nil {
		gate.WhoMayWaive = run.InForce.Settings.WhoMayWaive()
	}
	gaps := slices.Clone(run.Gaps)
	var decisions []json.RawMessage
	for _, result := range run.Results {
		gaps, decisions = append(gaps, result.Gaps()...), append(decisions, result.Decisions...)
	}
	r := scorecard.Chair(run.scorecards(), gaps, gate)
	r.Base = run.Commits.Base
	r.Head = run.Commits.Head
	r.PullRequest = run.PullRequest
	r.Files = run.Coverage.Files
	r.Usage, r.Decisions = usage(run.Results, run.InForce.Settings.Prices), runfolder.Digest(decisions)
	r.Usage.Credited = run.Coverage.Credited
	r.Notices = slices.Concat(run.InForce.Notices, expired(run.InForce.Policy.Waivers, r.Open()), run.Waivers.Outgrown(r.Open()), run.Notices)
	return r, decisions
}

// Coverage is what became of the changed files.
type Coverage struct {
	Files []scorecard.File
	// Reviewed holds those that this run's reviews covered whole, and Credited counts those that needed none.
	Reviewed map[string]bool
	Credited int
}

// Cover gives each file of a plan the class of the first gap that cost it its review.
func Cover(p *plan.Plan, credited map[string]bool, reviews []dispatch.Result) Coverage {
	lost := map[string]scorecard.Class{}
	for _, review := range reviews {
		for _, gap := range review.Gaps() {
			for _, file := range gap.Files {
				if !gap.Recovered && lost[file] == "" {
					lost[file] = gap.Class
				}
			}
		}
	}
	c := Coverage{Files: p.Files(), Reviewed: map[string]bool{}, Credited: len(credited)}
	for i, f := range c.Files {
		if class := lost[f.Path]; class != "" {
			c.Files[i].Status, c.Files[i].Reason = scorecard.FileGap, string(class)
		} else if f.Status == scorecard.FileReviewed && !credited[f.Path] {
			c.Reviewed[f.Path] = true
		}
	}
	return c
}

// Waivers lists those of the policy that hold now, and then those of comments.
func Waivers(inPolicy []policy.Waiver, commented []ledger.Waiver) (all []ledger.Waiver) {
	for _, w := range inPolicy {
		if !w.Expired(time.Now()) {
			all = append(all, ledger.Waiver{Waiver: w.Waiver})
		}
	}
	return append(all, commented...)
}

func expired(waivers []policy.Waiver, open []scorecard.Checked) (notices []string) {
	for _, w := range waivers {
		if w.Expired(time.Now()) && slices.ContainsFunc(open, func(f scorecard.Checked) bool { return f.ID == w.ID || f.FormerID == w.ID }) {
			notices = append(notices, fmt.Sprintf("The waiver of `%s` at `%s` expired after %s.", w.ID, w.By, w.Expires.Format(time.DateOnly)))
		}
	}
	return notices
}

func (run Run) scorecards() (all []scorecard.Scorecard) {
	cards := map[string]*scorecard.Scorecard{}
	of := func(persona string) *scorecard.Scorecard {
		if cards[persona] == nil {
			cards[persona] = &scorecard.Scorecard{Persona: persona, Findings: []scorecard.Checked{}}
		}
		return cards[persona]
	}
	for _, f := range run.Findings {
		if w := run.Waivers.Of(f.Checked); w != nil && f.Status != scorecard.Refuted && f.Status != scorecard.Fixed {
			f.Status, f.Waiver = scorecard.Waived, w
		}
		of(f.Persona()).Findings = append(of(f.Persona()).Findings, f.Checked)
	}
	for _, r := range run.Results {
		for _, persona := range r.Call.Personas {
			of(persona).Failures = append(of(persona).Failures, r.Response.Failures...)
		}
	}
	for _, persona := range slices.Sorted(maps.Keys(cards)) {
		all = append(all, *cards[persona])
	}
	return all
}
