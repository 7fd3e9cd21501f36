package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/scorecard"
)

// reportParts are all that a report is made from.
type reportParts struct {
	run         scorecard.Run
	commits     change.Commits
	pullRequest *scorecard.PullRequest
	gate        scorecard.Gate
	prices      budget.Prices
	coverage    coverage
	findings    []ledger.Finding
	// results are those of the reviews, the second opinions and the rechecks.
	results []dispatch.Result
	// gaps are those of no delegation.
	gaps    []scorecard.Gap
	waivers ledger.Waivers
	// disputes are all that were heard. hearsDisputes says that another could be.
	disputes      ledger.Disputes
	hearsDisputes bool
	writeRule     ruleWriter
	// policyWaivers include those that have expired.
	policyWaivers []policy.Waiver
	// policyNotices come first, and notices last.
	policyNotices, notices []string
}

// assemble returns the report, and the hooks' records that it is tied to.
func (p reportParts) assemble() (*scorecard.Report, []json.RawMessage) {
	gaps := slices.Clone(p.gaps)
	var decisions []json.RawMessage
	for _, result := range p.results {
		gaps = append(gaps, result.Gaps()...)
		decisions = append(decisions, result.Decisions...)
	}
	r := scorecard.Chair(p.scorecards(), gaps, p.gate)
	r.Base, r.Head = p.commits.Base, p.commits.Head
	r.PullRequest, r.Run = p.pullRequest, p.run
	r.Files = p.coverage.files
	r.Usage = usage(p.results, p.prices)
	r.Usage.Credited = p.coverage.credited
	r.Decisions = runfolder.Digest(decisions)
	r.Notices = slices.Concat(p.policyNotices, expired(p.policyWaivers, r.Open()), p.waivers.Outgrown(r.Open()), p.notices)
	return r, decisions
}

func expired(waivers []policy.Waiver, open []scorecard.Checked) (notices []string) {
	for _, w := range waivers {
		if w.Expired(time.Now()) && slices.ContainsFunc(open, func(f scorecard.Checked) bool { return f.ID == w.ID || f.FormerID == w.ID }) {
			notices = append(notices, fmt.Sprintf("The waiver of `%s` at `%s` expired after %s.", w.ID, w.By, w.Expires.Format(time.DateOnly)))
		}
	}
	return notices
}

// answered returns a finding with what people have said to it.
func (p reportParts) answered(f ledger.Finding) scorecard.Checked {
	waiver := p.waivers.Of(f.Checked)
	if f.Static {
		return f.Answered(waiver, nil, false) // no rule or argument changes what a check finds
	}
	f.Checked = f.Answered(waiver, p.disputes, p.hearsDisputes)
	switch won := f.WonDispute(); {
	case p.pullRequest == nil, f.Rule != nil:
	case f.Waiver != nil:
		f.Lesson = p.writeRule.lesson(f.Checked, f.Waiver.Reason)
	case won != nil:
		f.Lesson = p.writeRule.lesson(f.Checked, won.Reason)
	}
	return f.Checked
}

func (p reportParts) scorecards() (all []scorecard.Scorecard) {
	cards := map[string]*scorecard.Scorecard{}
	of := func(persona string) *scorecard.Scorecard {
		if cards[persona] == nil {
			cards[persona] = &scorecard.Scorecard{Persona: persona, Findings: []scorecard.Checked{}}
		}
		return cards[persona]
	}
	for _, f := range p.findings {
		of(f.Persona()).Findings = append(of(f.Persona()).Findings, p.answered(f))
	}
	for _, r := range p.results {
		for _, persona := range r.Call.Personas {
			of(persona).Failures = append(of(persona).Failures, r.Response.Failures...)
		}
	}
	for _, persona := range slices.Sorted(maps.Keys(cards)) {
		all = append(all, *cards[persona])
	}
	return all
}
