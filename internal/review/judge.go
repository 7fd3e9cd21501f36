package review

import (
	"context"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/opinion"
)

// judger puts what would fail the gate to a second opinion, and earlier blockers to a recheck.
type judger struct {
	builder    calls.Builder
	dispatcher asker
	code       opinion.Code
	rules      opinion.Rules
	head       string
}

type judged struct {
	// findings are the carried and the new ones, as the answers leave them.
	findings []ledger.Finding
	answers  []dispatch.Result
}

func (j judger) judge(ctx context.Context, recalled recalled, found found) judged {
	findings := ledger.Join(recalled.carried, found.findings, j.rules.Gate)
	questions := opinion.Questions(findings, recalled.waivers, j.rules)
	answers := j.dispatcher.Run(ctx, "second opinions and rechecks", j.builder.Questions(questions, found.batches))
	findings = opinion.Apply(findings, questions, calls.Answers(answers), j.code, j.head)
	return judged{findings: ledger.DropSuperseded(findings, j.rules.Gate, found.coverage.reviewed), answers: answers}
}
