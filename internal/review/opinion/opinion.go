// Package opinion says which findings get a second opinion, a recheck or the hearing of a dispute, and what each answer does to them.
package opinion

import (
	"slices"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/scorecard"
)

// Question is one call for an opinion, about one line.
type Question struct {
	Kind delegate.Kind
	// Findings are decided by the answer. Lesser are the line's other claims.
	Findings, Lesser []ledger.Finding
	// Settled is set for a second opinion, if another claim on the line was withdrawn.
	Settled *scorecard.Opinion
	// Since is set for a recheck: what changed since the findings were last checked.
	Since *track.Since
	// Plea is set for a dispute.
	Plea ledger.Plea
	// at holds the place of each of Findings in the run's list.
	at []int
}

// Terms say what is asked.
type Terms struct {
	Gate scorecard.Gate
	// SecondOpinions is the setting. Rechecks are made without it too.
	SecondOpinions bool
	// Carried says that this run asks about the ledger's findings.
	Carried bool
	// Queued says that the run is of a merge group.
	Queued bool
	Since  func(commit string) *track.Since
	Rules  Rules
	// Scan is nil but for a scan of every file.
	Scan *track.Scan
}

// Rules are the maintainers', as the default branch has them.
type Rules interface {
	// FindRule looks for a quote in the rule that target names, if that applies to a file.
	FindRule(file, target, quote string) (scorecard.Location, bool)
	// RulesDigest is "" for a file that has no rules.
	RulesDigest(file string) string
	// HoldsRules reports whether a file is one that rules are read from.
	HoldsRules(path string) bool
}

// since returns what changed since a finding was last checked. What a merge group had when it found one is not new to the next group.
func (t Terms) since(f ledger.Finding) *track.Since {
	if t.Scan != nil {
		return t.Scan.Since(f)
	}
	if f.Left {
		return t.Since("") // the whole change, in which to look for a cause
	}
	if t.Queued && f.Queued != "" && !t.Since(f.Queued).Whole {
		return t.Since(f.Queued)
	}
	return t.Since(f.CheckedAt)
}

// topic is what findings must have in common to share a question.
type topic struct {
	kind       delegate.Kind
	id, origin string
	since      *track.Since
	gone       bool
	plea       ledger.Plea
}

// agenda gathers the questions about a run's findings.
type agenda struct {
	findings  []ledger.Finding
	questions []Question
	asked     map[topic]int
}

func (a *agenda) ask(about topic, i int) {
	if _, known := a.asked[about]; !known {
		a.asked[about] = len(a.questions)
		a.questions = append(a.questions, Question{Kind: about.kind, Since: about.since, Plea: about.plea})
	}
	q := &a.questions[a.asked[about]]
	q.Findings = append(q.Findings, a.findings[i])
	q.at = append(q.at, i)
}

// Questions returns the second opinions, the disputes and then the rechecks that findings need. pleas are the disputes to hear.
func Questions(findings []ledger.Finding, waivers ledger.Waivers, pleas []ledger.Plea, t Terms) []Question {
	a := agenda{findings: findings, asked: map[topic]int{}}
	live := func(f ledger.Finding) bool {
		return !f.Static && !f.Hidden() && !f.Dormant && f.Status != scorecard.Fixed && f.Status != scorecard.Refuted
	}
	decides := func(f ledger.Finding) bool {
		return live(f) && f.NeedsRecheck(t.Gate) && waivers.Of(f.Checked) == nil && (t.Carried || !f.Carried())
	}
	secondOpinion := func(f ledger.Finding) topic { return topic{kind: delegate.SecondOpinion, id: f.ID, origin: f.Origin} }

	for i, f := range findings {
		if decides(f) && t.Gate.Stops(f.Severity) && t.SecondOpinions && !f.Judged && !f.Gone {
			a.ask(secondOpinion(f), i)
		}
	}
	for n, q := range a.questions {
		a.questions[n].Settled = ledger.SettledOn(q.Findings[0], findings)
	}
	for _, f := range findings {
		if n, known := a.asked[secondOpinion(f)]; known && live(f) && !t.Gate.Stops(f.Severity) {
			a.questions[n].Lesser = append(a.questions[n].Lesser, f)
		}
	}
	for _, plea := range pleas {
		for i, f := range findings {
			if f.ID == plea.ID && f.Carried() && f.CanBeDisputed() && waivers.Of(f.Checked) == nil {
				a.ask(topic{kind: delegate.Dispute, id: f.ID, plea: plea}, i)
			}
		}
	}
	for i, f := range findings {
		if decides(f) && f.Carried() && (f.Gone || f.Status == scorecard.Open && t.mayClear(f)) {
			a.ask(topic{kind: delegate.Recheck, id: f.ID, since: t.since(f), gone: f.Gone}, i)
		}
	}
	return a.questions
}

// mayClear reports whether the finding's file has other rules than at its last check, or more than prose changed. Prose counts for a finding about it.
// In a scan, the change must also bear on the finding.
func (t Terms) mayClear(f ledger.Finding) bool {
	if rules := t.Rules.RulesDigest(f.Path); rules != "" && rules != f.Rules {
		return true
	}
	if t.Scan != nil {
		return f.Due
	}
	return slices.ContainsFunc(t.since(f).Files, func(file *change.File) bool {
		return file.Path == f.Path || !filetype.Prose(file.Path) && !t.Rules.HoldsRules(file.Path)
	})
}
