// Package report makes the report, whole, from all that a run found and spent.
package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/dispatch"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/scorecard"
)

// Delegation is a call's result, with whom and what it concerns.
type Delegation struct {
	dispatch.Result
	Personas, Files []string
	// About opens the message of each of its gaps. It is empty for a review, whose gaps cost its files their coverage.
	About string
}

// Run is all that a report is made from.
type Run struct {
	Commits     change.Commits
	InForce     policy.InForce
	PullRequest *scorecard.PullRequest
	Files       []scorecard.File
	// Findings each name one persona.
	Findings     []scorecard.Checked
	Delegations  []Delegation
	Gaps         []scorecard.Gap
	Waivers      map[string]*scorecard.Waiver
	GapsAccepted *scorecard.Waiver
	Notices      []string
}

// Make returns the report, and the hooks' records that it is tied to.
func Make(run Run) (*scorecard.Report, []json.RawMessage) {
	gate := run.InForce.Settings.Gate()
	gate.GapsAccepted = run.GapsAccepted
	gaps, lost := run.gaps()
	r := scorecard.Chair(run.scorecards(), gaps, gate)
	r.Base, r.Head, r.PullRequest = run.Commits.Base, run.Commits.Head, run.PullRequest
	for _, f := range run.Files {
		if class := lost[f.Path]; class != "" {
			f.Status, f.Reason = scorecard.FileGap, string(class)
		}
		r.Files = append(r.Files, f)
	}
	var decisions []json.RawMessage
	for _, d := range run.Delegations {
		decisions = append(decisions, d.Decisions...)
	}
	r.Usage, r.Decisions = run.usage(), runfolder.Digest(decisions)
	r.Notices = slices.Concat(run.InForce.Notices, expired(run.InForce.Policy.Waivers, r.Open()), run.Notices)
	return r, decisions
}

// Waivers returns those that hold now, by finding id.
func Waivers(inPolicy []policy.Waiver, commented []scorecard.Waiver) map[string]*scorecard.Waiver {
	all := map[string]*scorecard.Waiver{}
	for _, w := range inPolicy {
		if !w.Expired(time.Now()) {
			all[w.ID] = &w.Waiver
		}
	}
	for _, w := range commented {
		all[w.ID] = &w
	}
	return all
}

func expired(waivers []policy.Waiver, open []scorecard.Checked) (notices []string) {
	for _, w := range waivers {
		if w.Expired(time.Now()) && slices.ContainsFunc(open, func(f scorecard.Checked) bool { return f.ID == w.ID }) {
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
		if w := run.Waivers[f.ID]; w != nil && f.Status != scorecard.Refuted {
			f.Status, f.Waiver = scorecard.Waived, w
		}
		of(f.Personas[0]).Findings = append(of(f.Personas[0]).Findings, f)
	}
	for _, d := range run.Delegations {
		for _, persona := range d.Personas {
			of(persona).Failures = append(of(persona).Failures, d.Response.Failures...)
		}
	}
	for _, persona := range slices.Sorted(maps.Keys(cards)) {
		all = append(all, *cards[persona])
	}
	return all
}

// gaps also returns the class of the first gap that cost each file its review.
func (run Run) gaps() (all []scorecard.Gap, lost map[string]scorecard.Class) {
	all, lost = slices.Clone(run.Gaps), map[string]scorecard.Class{}
	for _, d := range run.Delegations {
		for _, gap := range d.gaps(run.InForce.Settings) {
			all = append(all, gap)
			for _, file := range gap.Files {
				if d.About == "" && !gap.Recovered && lost[file] == "" {
					lost[file] = gap.Class
				}
			}
		}
	}
	return all, lost
}

func (d Delegation) gaps(s policy.Settings) (gaps []scorecard.Gap) {
	for _, persona := range d.Personas {
		for _, f := range d.Response.Failures {
			gaps = append(gaps, scorecard.Gap{Class: f.Class, Persona: persona, Message: d.About + f.Message, Files: d.Files, Recovered: f.Recovered})
		}
		if class := d.Withheld; class != "" {
			cause := map[scorecard.Class]string{
				scorecard.OverBudget:   fmt.Sprintf("The delegation did not fit in the budget of %d tokens.", s.MaxTokens),
				scorecard.ShardMissing: "No shard's output holds this delegation for this commit.",
				scorecard.Cancelled:    "The run was cancelled before the delegation finished.",
			}[class]
			gaps = append(gaps, scorecard.Gap{Class: class, Persona: persona, Message: d.About + class.Message(cause), Files: d.Files})
		}
	}
	return gaps
}

func (run Run) usage() (u scorecard.Usage) {
	for _, d := range run.Delegations {
		if d.Withheld != "" {
			continue
		}
		if u.Delegations++; d.Reused {
			u.Reused++
			continue
		}
		u.TokensIn += d.Response.Metadata.TokensIn
		u.TokensOut += d.Response.Metadata.TokensOut
	}
	return u
}
