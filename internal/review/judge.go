package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/council-action/council-action/delegate"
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
	pleas, notices := j.pending(findings, recalled.waivers)
	if recalled.vouch.Holds() || j.terms.Queued || !j.terms.Carried {
		pleas = nil // this run has no model, or could not record the answer
	}
	questions := opinion.Questions(findings, recalled.waivers, pleas, j.terms)
	answers := j.dispatcher.Run(ctx, "second opinions and rechecks", j.builder.Questions(questions, found.batches))
	findings, heard := j.rulings.Apply(findings, questions, calls.Answers(answers))
	findings = ledger.DropSuperseded(findings, j.terms.Gate, found.coverage.reviewed, heard)
	answers, postponed := postpone(questions, answers)
	return judged{findings: findings, answers: answers, heard: heard, notices: slices.Concat(notices, postponed)}
}

// postpone turns the gaps of each dispute that got no answer into a notice. Nothing went unreviewed, so they must not fail the gate.
func postpone(questions []opinion.Question, answers []dispatch.Result) (kept []dispatch.Result, notices []string) {
	for i, answer := range answers {
		gaps := answer.Gaps()
		lost := slices.IndexFunc(gaps, func(g scorecard.Gap) bool { return !g.Recovered })
		if questions[i].Kind != delegate.Dispute || lost < 0 || answer.Withheld == scorecard.Cancelled {
			kept = append(kept, answer)
			continue
		}
		notices = append(notices, fmt.Sprintf("A dispute by `%s` could not be heard (`%s`), so it is not counted, and the next review tries again. %s",
			questions[i].Plea.By, gaps[lost].Class, gaps[lost].Cause()))
		if answer.Withheld == "" { // the call was made, so what it spent counts
			answer.Response.Failures = nil
			kept = append(kept, answer)
		}
	}
	return kept, notices
}

// pending returns the disputes that are still to be heard, and says why any that is about an open finding will not be.
func (j judger) pending(findings []ledger.Finding, waivers ledger.Waivers) (pleas []ledger.Plea, notices []string) {
	counted := j.heardBefore
	for _, plea := range j.pleas {
		open := func(f ledger.Finding) bool { return f.ID == plea.ID && f.Status == scorecard.Open }
		if !slices.ContainsFunc(findings, open) || counted.Heard(plea) {
			continue
		}
		why := counted.Refusal(plea.ID, findings)
		switch {
		case !j.terms.SecondOpinions:
			why = "`second-opinion` is off"
		case !slices.ContainsFunc(findings, func(f ledger.Finding) bool { return open(f) && waivers.Of(f.Checked) == nil }):
			why = "it is waived"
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
