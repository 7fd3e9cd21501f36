package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// answerTokens is the part of a delegation's estimate that is priced as output.
const answerTokens = 500

// planView is what `plan` prints.
type planView struct {
	Base        string           `json:"base"`
	Head        string           `json:"head"`
	Delegations []plannedCall    `json:"delegations"`
	Files       []scorecard.File `json:"files"`
	Tokens      int              `json:"estimated_tokens"`
	// Cost is known if every delegation's model has a price.
	Cost       scorecard.Cost     `json:"estimated_cost_usd,omitzero"`
	Settings   []policy.Origin    `json:"settings"`
	Guidelines []policy.Guideline `json:"guidelines"`
	Notices    []string           `json:"notices,omitempty"`

	// unpriced holds the models that have no price. Codex's default is "".
	unpriced []string
}

type plannedCall struct {
	Persona string   `json:"persona"`
	Model   string   `json:"model,omitempty"`
	Effort  string   `json:"effort,omitempty"`
	Files   []string `json:"files"`
	Tokens  int      `json:"estimated_tokens"`
}

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "plan", Short: "Show what review would delegate and skip, without calling a model", Args: cobra.NoArgs,
		Example: `  council-action plan
  council-action plan --config .github/council.yml    # check a policy before it is merged`,
	}
	l, format := a.addLocal(cmd), addFormat(cmd, formats[:2])
	cmd.Run = a.does(func(ctx context.Context, _ []string) (exitCode, error) {
		format, err := format()
		if err != nil {
			return 0, err
		}
		return l.withPlan(ctx, func(s conductor.Subject, p *plan.Plan) (exitCode, error) {
			view := newPlanView(s, p)
			if format == "json" {
				return exitPassed, writeJSON(a.out, view)
			}
			_, err := io.WriteString(a.out, annotate.Printable(view.text(s)))
			return exitPassed, err
		})
	})
	return cmd
}

func newPlanView(s conductor.Subject, p *plan.Plan) planView {
	v := planView{
		Base: s.Change.Commits.Base, Head: s.Change.Commits.Head, Delegations: []plannedCall{}, Files: p.Files(),
		Settings: s.Origins(), Guidelines: append([]policy.Guideline{}, s.Guidelines()...), Notices: s.Notices,
	}
	for _, b := range p.Batches() {
		files := plan.Paths(b.Parts)
		call := plannedCall{Persona: b.Persona.Name, Files: files, Tokens: plan.Tokens(b.Parts, s.Guidance(files))}
		call.Model, call.Effort = s.Settings.ModelFor(call.Persona)
		dollars, priced := s.Settings.Prices.Cost(call.Model, call.Tokens-answerTokens, 0, answerTokens)
		if !priced && !slices.Contains(v.unpriced, call.Model) {
			v.unpriced = append(v.unpriced, call.Model)
		}
		v.Delegations, v.Tokens, v.Cost.Dollars = append(v.Delegations, call), v.Tokens+call.Tokens, v.Cost.Dollars+dollars
	}
	if v.Cost.Known = len(v.unpriced) == 0; !v.Cost.Known {
		v.Cost = scorecard.Cost{}
	}
	if s.Invalid != nil {
		v.Notices = append(v.Notices, fmt.Sprintf("The change makes the policy invalid, which is a blocker: %v.", s.Invalid))
	}
	return v
}

var oneLine = strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace

func (v planView) text(s conductor.Subject) string {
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
	const overBudget = "The last delegations will be the gap over_budget. Raise %s, or run again to continue.\n"
	if v.Tokens > s.Settings.MaxTokens {
		fmt.Fprintf(&b, overBudget, "max-tokens")
	}
	if s.Settings.MaxCost > 0 && v.Cost.Dollars > s.Settings.MaxCost {
		fmt.Fprintf(&b, overBudget, "max-cost")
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
	case slices.Contains(v.unpriced, ""):
		return "To see the cost, name a `model` and give it `prices` in the policy.\n"
	case !v.Cost.Known:
		return fmt.Sprintf("To see the cost, give %s `prices` in the policy.\n", strings.Join(v.unpriced, " and "))
	case v.Cost.Dollars > 0 && v.Cost.Dollars < 0.01:
		return "Cost of those tokens: under $0.01.\n"
	}
	return fmt.Sprintf("Cost of those tokens: about $%.2f.\n", v.Cost.Dollars)
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
