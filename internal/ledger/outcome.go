package ledger

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// How much of a report an Outcome keeps.
const (
	gapsPerClass = 4
	filesPerGap  = 10
	maxNotices   = 6
	// sentenceBytes is for a gap's cause, a notice or a reason.
	sentenceBytes = 600
)

// Outcome is what the report of the ledger's commit said beside its findings. No run goes by it: it is for showing that report again.
type Outcome struct {
	Verdict scorecard.Verdict    `json:"verdict"`
	Gate    scorecard.Gate       `json:"gate"`
	Base    string               `json:"base,omitempty"`
	Files   scorecard.FileCounts `json:"files,omitzero"`
	Gaps    []scorecard.Gap      `json:"gaps,omitempty"`
	Notices []string             `json:"notices,omitempty"`
	// Disputable says that the run heard disputes.
	Disputable bool `json:"disputable,omitempty"`
}

// Reported is what that report made of one finding. No run goes by it either.
type Reported struct {
	Omitted bool              `json:"omitted,omitempty"`
	Waiver  *scorecard.Waiver `json:"waiver,omitempty"`
}

// NewOutcome keeps a report's verdict, its gate, every class of its gaps, and the start of the rest.
func NewOutcome(r *scorecard.Report) *Outcome {
	o := Outcome{Verdict: r.Verdict, Gate: r.Gate, Base: r.Base, Files: r.CountFiles(), Gaps: r.Gaps, Notices: r.Notices}
	o.Disputable = slices.ContainsFunc(r.Findings, func(f scorecard.Checked) bool { return f.Disputable })
	return o.cut(gapsPerClass, filesPerGap, maxNotices, sentenceBytes)
}

func (o Outcome) cut(gapsPerClass, filesPerGap, notices, textBytes int) *Outcome {
	short := o
	short.Gaps, short.Notices = nil, nil
	short.Gate.GapsAccepted = clippedWaiver(o.Gate.GapsAccepted, textBytes)
	for _, notice := range o.Notices[:min(len(o.Notices), notices)] {
		short.Notices = append(short.Notices, text.Clip(notice, textBytes))
	}
	type kind struct {
		class     scorecard.Class
		recovered bool
	}
	seen := map[kind]int{}
	leftOut := len(o.Notices) > notices
	for _, gap := range o.Gaps {
		k := kind{gap.Class, gap.Recovered}
		seen[k]++
		if seen[k] > gapsPerClass {
			leftOut = true
			continue
		}
		leftOut = leftOut || len(gap.Files) > filesPerGap
		gap.Message = text.Clip(gap.Cause(), textBytes) + " " + gap.Remedy()
		gap.Files = append([]string{}, gap.Files[:min(len(gap.Files), filesPerGap)]...)
		short.Gaps = append(short.Gaps, gap)
	}
	if leftOut {
		short.Notices = append(short.Notices, "The ledger keeps only some of the gaps' files, causes and notes. The run's summary has the others.")
	}
	return &short
}

// cutOutcome makes room at the cost of what no run needs.
func (t *fitter) cutOutcome() bool {
	if t.ledger.Outcome == nil {
		return false
	}
	t.ledger.Outcome = t.ledger.Outcome.cut(1, 0, 0, bare)
	return true
}

func clippedWaiver(w *scorecard.Waiver, limit int) *scorecard.Waiver {
	if w == nil {
		return nil
	}
	return &scorecard.Waiver{ID: w.ID, By: w.By, Reason: text.Clip(w.Reason, limit)}
}

var className = regexp.MustCompile(`^[a-z_]{1,40}$`)

// valid holds an outcome that anyone may have written to what is shown unescaped, or decides the gate.
func (o Outcome) valid() bool {
	return slices.Contains([]scorecard.Verdict{scorecard.Pass, scorecard.Incomplete, scorecard.Blocked}, o.Verdict) &&
		slices.Contains(append(scorecard.Severities(), scorecard.Never), o.Gate.FailOn) && commit.MatchString(o.Base) &&
		!slices.ContainsFunc(o.Gaps, func(g scorecard.Gap) bool { return !className.MatchString(string(g.Class)) })
}

// Read opens the ledger in a pull request's comments, as in Sources, for someone who has no key to check its seal with.
func Read(comments []string) (Ledger, error) {
	l, _ := inComment.decodeAll(comments, seal.Key{})
	if l.Outcome != nil && !l.Outcome.valid() {
		return Ledger{}, errors.New(damaged.cause())
	}
	if l.Head == "" && l.Lost != "" {
		return Ledger{}, errors.New(l.Lost.cause())
	}
	return l, nil
}

// Waiving returns the ledger with other waivers for its report, by the id of their finding.
func (l Ledger) Waiving(waivers map[string]*scorecard.Waiver) Ledger {
	l.Findings = slices.Clone(l.Findings)
	for i, f := range l.Findings {
		l.Findings[i].Reported.Waiver = waivers[f.ID]
	}
	return l
}

// Report shows the ledger's findings under an outcome. A blocker that was added since, by a run that did not finish, blocks it.
func (l Ledger) Report(o Outcome) *scorecard.Report {
	r := scorecard.Chair(l.scorecards(o.Disputable), nil, o.Gate)
	r.Gaps = append([]scorecard.Gap{}, o.Gaps...) // the Chair's own are among them
	if r.Verdict != scorecard.Blocked {
		r.Verdict = o.Verdict
	}
	r.Base, r.Head = o.Base, l.Head
	r.Unlisted = o.Files
	r.Usage.Models = []string{}
	r.Notices = slices.Clone(o.Notices)
	if l.Unlisted != "" {
		r.Notices = append(r.Notices, fmt.Sprintf("The ledger had no room for some findings, the worst of them %s. The run's summary has them.", l.Unlisted))
	}
	if l.Lost != "" && !slices.Contains(r.GapClasses(), scorecard.LedgerUnread) {
		r.Withhold(Gap(l.Lost.cause()))
	}
	return r
}

func (l Ledger) scorecards(disputable bool) (cards []scorecard.Scorecard) {
	for _, f := range l.Findings {
		if f.Reported.Omitted {
			continue
		}
		i := slices.IndexFunc(cards, func(card scorecard.Scorecard) bool { return card.Persona == f.Persona() })
		if i < 0 {
			i = len(cards)
			cards = append(cards, scorecard.Scorecard{Persona: f.Persona()})
		}
		cards[i].Findings = append(cards[i].Findings, l.asReported(f, disputable))
	}
	return cards
}

func (l Ledger) asReported(f Finding, disputable bool) scorecard.Checked {
	f.Target = f.Ref()
	if f.Since == l.Head {
		f.Since = ""
	}
	return f.Answered(f.Reported.Waiver, l.Disputes, disputable)
}
