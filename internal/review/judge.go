package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/opinion"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// maxReason is how many characters of a dispute's reason are heard.
const maxReason = 2000

// judger puts what would fail the gate to a second opinion and earlier blockers to a recheck, and hears disputes.
type judger struct {
	builder    calls.Builder
	dispatcher asker
	terms      opinion.Terms
	rulings    opinion.Judge
	// pleas are the disputes in the comments, with their reasons masked, and heardBefore those that have had their answer.
	pleas       []ledger.Plea
	heardBefore ledger.Disputes
}

type judged struct {
	// findings are the carried and the new ones, as the answers leave them.
	findings []ledger.Finding
	answers  []dispatch.Result
	heard    ledger.Disputes
	notices  []string
}

func (j judger) judge(ctx context.Context, recalled recalled, found found) judged {
	fresh := slices.Clone(found.findings)
	for i, f := range fresh {
		fresh[i].Rules = j.terms.Rules.RulesDigest(f.Path)
	}
	findings := ledger.Join(recalled.carried, fresh, j.terms.Gate)
	pleas, notices := j.pending(findings)
	if recalled.vouch.Holds() || j.terms.Queued || !j.terms.Carried {
		pleas = nil // this run has no model, or could not record the answer
	}
	questions := opinion.Questions(findings, recalled.waivers, pleas, j.terms)
	answers := j.dispatcher.Run(ctx, "second opinions and rechecks", j.builder.Questions(questions, found.batches))
	findings, heard := j.rulings.Apply(findings, questions, calls.Answers(answers))
	return judged{findings: ledger.DropSuperseded(findings, j.terms.Gate, found.coverage.reviewed), answers: answers, heard: heard, notices: notices}
}

// pending returns the disputes that are still to be heard, and says why any that is about an open finding will not be.
func (j judger) pending(findings []ledger.Finding) (pleas []ledger.Plea, notices []string) {
	counted := j.heardBefore
	for _, plea := range j.pleas {
		open := slices.ContainsFunc(findings, func(f ledger.Finding) bool { return f.ID == plea.ID && f.Status == scorecard.Open })
		if !open || counted.Heard(plea) {
			continue
		}
		why := counted.Refusal(plea.ID, findings)
		if !j.terms.SecondOpinions {
			why = "`second-opinion` is off"
		}
		if why != "" {
			notices = append(notices, fmt.Sprintf("The dispute of `%s` by `%s` is not heard: %s.", plea.ID, plea.By, why))
			continue
		}
		pleas = append(pleas, plea)
		counted = counted.With(ledger.Disputes{plea.ID: {{Comment: plea.Comment}}})
	}
	return pleas, slices.Compact(notices)
}

// bounded masks a reason that a person gave, and cuts it. A credential that the cut runs through must still be whole when it is looked for.
func bounded(reason string, mask func(string) string) string {
	characters := []rune(mask(text.Clip(reason, 16*maxReason)))
	if len(characters) <= maxReason {
		return string(characters)
	}
	return string(characters[:maxReason-1]) + "…"
}
