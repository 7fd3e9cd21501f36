package ledger

import (
	"fmt"
	"slices"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Disputes are those that were heard, by the id of their finding. They outlast their comments, so deleting one gives none back.
type Disputes map[string][]scorecard.Dispute

// Plea is a dispute as someone posted it.
type Plea struct {
	// ID is the finding's, and Comment identifies the comment.
	ID, Comment string
	By, Reason  string
}

// Heard reports whether a plea has had its answer.
func (d Disputes) Heard(p Plea) bool {
	return slices.ContainsFunc(d[p.ID], func(heard scorecard.Dispute) bool { return heard.Comment == p.Comment })
}

// Left returns how many more disputes a finding can have.
func (d Disputes) Left(id string) int { return max(scorecard.MaxDisputes-len(d[id]), 0) }

// With returns the disputes of both.
func (d Disputes) With(more Disputes) Disputes {
	all := union(d)
	for id, disputes := range more {
		for _, dispute := range disputes {
			if !all.Heard(Plea{ID: id, Comment: dispute.Comment}) {
				all = union(all, Disputes{id: append(slices.Clip(all[id]), dispute)})
			}
		}
	}
	return all
}

// lost returns the disputes that left their finding standing.
func (d Disputes) lost() Disputes {
	lost := Disputes{}
	for id, disputes := range d {
		lost[id] = slices.DeleteFunc(slices.Clone(disputes), func(dispute scorecard.Dispute) bool { return !dispute.Upheld })
	}
	return lost
}

func (d Disputes) count() (n int) {
	for _, disputes := range d {
		n += len(disputes)
	}
	return n
}

// clipped keeps every dispute, with at most limit bytes of each text.
func (d Disputes) clipped(limit int) (short Disputes) {
	for id, disputes := range d {
		disputes = slices.Clone(disputes)
		for i := range disputes {
			disputes[i].Reason = text.Clip(disputes[i].Reason, limit)
			disputes[i].Answer = clippedOpinion(disputes[i].Answer, limit)
		}
		short = union(short, Disputes{id: disputes})
	}
	return short
}

// Refusal says why a finding cannot be disputed, or is "". all are the claims that are known.
func (d Disputes) Refusal(id string, all []Finding) string {
	claims := slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return f.ID != id && f.FormerID != id })
	has := func(test func(Finding) bool) bool { return slices.ContainsFunc(claims, test) }
	switch {
	case len(claims) == 0:
		return "it is no longer reported"
	case !has(func(f Finding) bool { return !f.Static }):
		return "it was found without a model, so there is no opinion to argue with"
	case !has(Finding.CanBeDisputed):
		return "it is not open"
	case d.Left(id) == 0:
		return fmt.Sprintf("it has had its %d disputes", scorecard.MaxDisputes)
	default:
		return ""
	}
}

// CanBeDisputed reports whether the finding is of the kind that a dispute is about.
func (f Finding) CanBeDisputed() bool { return !f.Static && !f.hidden && f.Status == scorecard.Open }

// Answered returns the finding as a report shows it, with its waiver, if any, and its disputes. hearsMore says that the run hears disputes.
func (f Finding) Answered(waiver *scorecard.Waiver, heard Disputes, hearsMore bool) scorecard.Checked {
	if waiver != nil && f.Status != scorecard.Refuted && f.Status != scorecard.Fixed {
		f.Status, f.Waiver = scorecard.Waived, waiver
	}
	f.Disputes = heard[f.ID]
	f.Disputable = hearsMore && f.CanBeDisputed() && heard.Left(f.ID) > 0
	return f.Checked
}

func (l Ledger) undisputable() map[string]string {
	byID := map[string][]Finding{}
	for _, f := range l.Findings {
		byID[f.ID] = append(byID[f.ID], f)
	}
	refusals := map[string]string{}
	for id, claims := range byID {
		if why := l.Disputes.Refusal(id, claims); why != "" {
			refusals[id] = why
		}
	}
	return refusals
}
