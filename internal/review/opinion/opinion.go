// Package opinion says which findings get a second opinion or a recheck, and what each answer does to them.
package opinion

import (
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/history"
	"github.com/council-action/council-action/scorecard"
)

// Question is one second opinion or recheck, about one line.
type Question struct {
	// Findings would fail the gate, and the answer decides them. Lesser are the line's other claims.
	Findings, Lesser []ledger.Finding
	// Since is set for a recheck: what changed since the findings were last checked.
	Since *history.Since
	// at holds the place of each of Findings in the run's list.
	at []int
}

// Rules say what is asked.
type Rules struct {
	Gate scorecard.Gate
	// SecondOpinions is the setting. Rechecks are made without it too.
	SecondOpinions bool
	// Carried says that this run asks about the ledger's findings.
	Carried bool
	// Queued says that the run is of a merge group.
	Queued bool
	Since  func(commit string) *history.Since
}

// since returns what changed since a finding was last checked. What a merge group had when it found one is not new to the next group.
func (r Rules) since(f ledger.Finding) *history.Since {
	if f.Left {
		return r.Since("") // the whole change, in which to look for a cause
	}
	if r.Queued && f.Queued != "" && !r.Since(f.Queued).Whole {
		return r.Since(f.Queued)
	}
	return r.Since(f.CheckedAt)
}

// topic is what findings must have in common to share a question.
type topic struct {
	id, origin string
	since      *history.Since
	gone       bool
}

// Questions returns the second opinions, and then the rechecks, that findings need.
func Questions(findings []ledger.Finding, waivers ledger.Waivers, r Rules) (questions []Question) {
	asked := map[topic]int{}
	ask := func(about topic, i int) {
		if _, known := asked[about]; !known {
			asked[about], questions = len(questions), append(questions, Question{Since: about.since})
		}
		q := &questions[asked[about]]
		q.Findings, q.at = append(q.Findings, findings[i]), append(q.at, i)
	}
	live := func(f ledger.Finding) bool {
		return !f.Static && !f.Hidden() && !f.Dormant && f.Status != scorecard.Fixed
	}
	decides := func(f ledger.Finding) bool {
		return live(f) && f.NeedsRecheck(r.Gate) && waivers.Of(f.Checked) == nil && (r.Carried || !f.Carried())
	}
	for i, f := range findings {
		if decides(f) && r.Gate.Stops(f.Severity) && r.SecondOpinions && !f.Judged && !f.Gone {
			ask(topic{id: f.ID, origin: f.Origin}, i)
		}
	}
	for i, f := range findings {
		if n, known := asked[topic{id: f.ID, origin: f.Origin}]; known && live(f) && !r.Gate.Stops(f.Severity) {
			questions[n].Lesser = append(questions[n].Lesser, f)
		}
		if decides(f) && f.Carried() && (f.Gone || f.Status == scorecard.Open && mayFix(r.since(f), f)) {
			ask(topic{id: f.ID, since: r.since(f), gone: f.Gone}, i)
		}
	}
	return questions
}

// mayFix reports whether more than prose changed, unless the finding is about that prose.
func mayFix(since *history.Since, f ledger.Finding) bool {
	return slices.ContainsFunc(since.Files, func(file *change.File) bool { return !filetype.Prose(file.Path) || file.Path == f.Path })
}

// Apply returns findings as the answers leave them. An answer is nil if its question got none, which changes nothing. head is the commit under review.
func Apply(findings []ledger.Finding, questions []Question, answers []*scorecard.Opinion, code Code, head string) []ledger.Finding {
	findings = slices.Clone(findings)
	for n, q := range questions {
		for _, i := range q.at {
			switch o := answers[n]; {
			case o == nil:
			case q.Since == nil:
				findings[i] = judge(findings[i], o, code)
			case findings[i].Gone || findings[i].Status == scorecard.Open:
				findings[i] = recheck(findings[i], o, code, q.Since, head)
			}
		}
	}
	return findings
}
