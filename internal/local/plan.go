package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/forecast"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// planView is what `plan` prints.
type planView struct {
	Base        string                `json:"base"`
	Head        string                `json:"head"`
	Delegations []forecast.Delegation `json:"delegations"`
	Files       []scorecard.File      `json:"files"`
	forecast.Total
	Settings   []policy.Origin    `json:"settings"`
	Guidelines []policy.Guideline `json:"guidelines"`
	Notices    []string           `json:"notices,omitempty"`
}

// Plan prints what Review would delegate and skip, as text or json.
func (t Terminal) Plan(ctx context.Context, c Change, format string) error {
	p, err := t.plan(ctx, c)
	if err != nil {
		return err
	}
	defer p.Change.Repo.Close()
	delegations, err := forecast.Delegations(ctx, p.Change, p.InForce, p.plan)
	if err != nil {
		return err
	}
	view := newPlanView(p.Subject, p.plan, delegations)
	if format == "json" {
		return writeJSON(t.Out, view)
	}
	return t.write(annotate.Printable(view.text(p.Subject)))
}

func newPlanView(s review.Subject, p *plan.Plan, delegations []forecast.Delegation) planView {
	v := planView{
		Base: s.Change.Commits.Base, Head: s.Change.Commits.Head, Files: p.Files(),
		Delegations: delegations, Total: forecast.Sum(delegations, s.Settings.Budget()),
		Settings: s.Origins(), Guidelines: append([]policy.Guideline{}, s.Guidelines()...), Notices: s.Notices,
	}
	if s.Invalid != nil {
		v.Notices = append(v.Notices, fmt.Sprintf("The change makes the policy invalid, which is a blocker: %v.", s.Invalid))
	}
	return v
}

var oneLine = strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace

func (v planView) text(s review.Subject) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Plan for %s.\n\n", s.Change.Commits)
	v.writeSettings(&b)
	for _, call := range v.Delegations {
		fmt.Fprintf(&b, "%s, about %d tokens", call.Persona, call.Tokens)
		if call.Model != "" {
			fmt.Fprintf(&b, " of %s", call.Model)
		}
		b.WriteString("\n")
		for _, file := range call.Files {
			fmt.Fprintf(&b, "  %s\n", oneLine(file))
		}
	}
	for _, f := range v.Files {
		if f.Status != scorecard.FileReviewed {
			fmt.Fprintf(&b, "%s (%s): %s\n", f.Status, f.Reason, oneLine(f.Path))
		}
	}
	for _, g := range v.Guidelines {
		fmt.Fprintf(&b, "guidelines: %s\n", oneLine(g.Path))
	}
	for _, notice := range v.Notices {
		fmt.Fprintf(&b, "note: %s\n", notice)
	}
	fmt.Fprintf(&b, "\nFiles: %d. Delegations: %d. Tokens: about %d of a budget of %d, before reuse and the model's own reading.\n",
		len(v.Files), len(v.Delegations), v.Tokens, s.Settings.MaxTokens)
	b.WriteString(v.costLine())
	if len(v.OverBudget) > 0 {
		fmt.Fprintf(&b, "Reviews may take only a part of the budget, since a share is kept for second opinions.\n"+
			"Unless responses are reused, the last delegations will be the gap over_budget. Raise %s, or run again to continue.\n", strings.Join(v.OverBudget, " and "))
	}
	return b.String()
}

func (v planView) writeSettings(b *strings.Builder) {
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Setting\tFrom\tValue")
	for _, s := range v.Settings {
		if s.Locked {
			s.From += " (locked)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", s.Name, oneLine(s.From), cmp.Or(oneLine(text.Clip(s.Value, 300)), "-"))
	}
	_ = table.Flush() // a Builder takes all
	b.WriteString("\n")
}

func (v planView) costLine() string {
	switch {
	case len(v.Delegations) == 0:
		return ""
	case slices.Contains(v.Unpriced, ""):
		return "To see the cost, name a `model` and give it `prices` in the policy.\n"
	case !v.Cost.Known:
		return fmt.Sprintf("To see the cost, give %s `prices` in the policy.\n", strings.Join(v.Unpriced, " and "))
	default:
		return fmt.Sprintf("Estimated cost of those tokens: %s.\n", text.Dollars(v.Cost.Dollars))
	}
}
