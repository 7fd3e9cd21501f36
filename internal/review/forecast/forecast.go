// Package forecast says what the reviews of a plan would ask of a model, and of the budget. It calls no model.
package forecast

import (
	"context"
	"slices"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/calls"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/scorecard"
)

// Delegation is one review, with the estimate of its first request.
type Delegation struct {
	Persona string   `json:"persona"`
	Model   string   `json:"model,omitempty"`
	Effort  string   `json:"effort,omitempty"`
	Files   []string `json:"files"`
	Tokens  int      `json:"estimated_tokens"`
}

// Delegations writes each review's task as a run does, so that both have the same estimates.
func Delegations(ctx context.Context, c *change.Change, in policy.InForce, p *plan.Plan) ([]Delegation, error) {
	// No prompt leaves this function, so the files are spared the slow search for credentials.
	w, err := workspace.New(ctx, workspace.Contents{Change: c, Rules: in.Rules})
	if err != nil {
		return nil, err
	}
	builder := calls.NewBuilder(c, in, p, w, "")
	intent, _ := builder.Intent(ctx, "")
	all := []Delegation{}
	for _, batch := range dispatch.RoleOf(in.Settings).Own(p.Batches()) {
		task := builder.Review(batch, intent)
		all = append(all, Delegation{Persona: task.Persona, Model: task.Model, Effort: task.Effort, Files: plan.Paths(batch.Parts), Tokens: task.EstimatedTokens()})
	}
	return all, ctx.Err()
}

// Total is what delegations would take, before reuse and the model's own reading.
type Total struct {
	Tokens int `json:"estimated_tokens"`
	// Cost is known if no model is Unpriced.
	Cost scorecard.Cost `json:"estimated_cost_usd,omitzero"`
	// Unpriced holds the models that have no price. Codex's default is "".
	Unpriced []string `json:"-"`
	// OverBudget names the settings that would make a gap of some.
	OverBudget []string `json:"over_budget,omitempty"`
}

// Sum adds up delegations that share one budget.
func Sum(delegations []Delegation, limits budget.Limits) Total {
	var total Total
	var requests []budget.Request
	dollars := 0.0
	for _, d := range delegations {
		request := budget.Request{Model: d.Model, Tokens: d.Tokens, Review: true}
		cost, priced := limits.Prices.Estimate(request)
		if !priced && !slices.Contains(total.Unpriced, d.Model) {
			total.Unpriced = append(total.Unpriced, d.Model)
		}
		requests = append(requests, request)
		total.Tokens += d.Tokens
		dollars += cost
	}
	if len(total.Unpriced) == 0 {
		total.Cost = scorecard.Cost{Dollars: dollars, Known: true}
	}
	total.OverBudget = limits.Exceeded(requests)
	return total
}
