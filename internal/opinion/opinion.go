// Package opinion says which findings get a second opinion or a recheck, and what each answer does to them.
package opinion

import (
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/history"
	"github.com/council-action/council-action/internal/ledger"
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
	Gate    scorecard.Gate
	Waivers ledger.Waivers
	// SecondOpinions is the setting. Rechecks are made without it too.
	SecondOpinions bool
	// Carried says that this run asks about the ledger's findings. Of a review's shards only one does.
	Carried bool
	Since   func(commit string) *history.Since
}

// Questions returns the second opinions, and then the rechecks, that findings need.
func Questions(findings []ledger.Finding, r Rules) []Question {
	type line struct{ id, origin, checkedAt string }
	var opinions, rechecks []Question
	places := map[*[]Question]map[line]int{&opinions: {}, &rechecks: {}}
	ask := func(list *[]Question, about line, i int) *Question {
		n, asked := places[list][about]
		if !asked {
			n, places[list][about], *list = len(*list), len(*list), append(*list, Question{})
		}
		q := &(*list)[n]
		q.Findings, q.at = append(q.Findings, findings[i]), append(q.at, i)
		return q
	}
	for i, f := range findings {
		if f.Own || !r.Gate.Stops(f.Severity) || r.Waivers.Of(f.Checked) != nil || f.Carried() && !r.Carried || f.Status == scorecard.Fixed {
			continue
		}
		if r.SecondOpinions && !f.Judged && !f.Gone {
			ask(&opinions, line{id: f.ID, origin: f.Origin}, i)
		}
		if f.Carried() && (f.Gone || f.Status == scorecard.Open && mayFix(r.Since(f.CheckedAt), f)) {
			ask(&rechecks, line{id: f.ID, checkedAt: f.CheckedAt}, i).Since = r.Since(f.CheckedAt)
		}
	}
	for _, f := range findings {
		if n, asked := places[&opinions][line{id: f.ID, origin: f.Origin}]; asked && !f.Own && !r.Gate.Stops(f.Severity) && f.Status != scorecard.Fixed {
			opinions[n].Lesser = append(opinions[n].Lesser, f)
		}
	}
	return append(opinions, rechecks...)
}

// mayFix reports whether more than prose changed, unless the finding is about that prose.
func mayFix(since *history.Since, f ledger.Finding) bool {
	return slices.ContainsFunc(since.Files, func(file *change.File) bool { return !change.Prose(file.Path) || file.Path == f.Path })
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
