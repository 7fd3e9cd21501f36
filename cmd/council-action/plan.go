package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/scorecard"
)

// planView is what `plan` prints.
type planView struct {
	Base        string           `json:"base"`
	Head        string           `json:"head"`
	Delegations []plannedCall    `json:"delegations"`
	Files       []scorecard.File `json:"files"`
	Tokens      int              `json:"estimated_tokens"`
	Notices     []string         `json:"notices,omitempty"`
}

type plannedCall struct {
	Persona string   `json:"persona"`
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
	v := planView{Base: s.Change.Commits.Base, Head: s.Change.Commits.Head, Delegations: []plannedCall{}, Files: p.Files(), Notices: s.Notices}
	for _, b := range p.Batches() {
		call := plannedCall{b.Persona.Name, plan.Paths(b.Parts), plan.Tokens(b.Parts)}
		v.Delegations, v.Tokens = append(v.Delegations, call), v.Tokens+call.Tokens
	}
	if s.Invalid != nil {
		v.Notices = append(v.Notices, fmt.Sprintf("The change makes the policy invalid, which is a blocker: %v.", s.Invalid))
	}
	return v
}

func (v planView) text(s conductor.Subject) string {
	var b strings.Builder
	oneLine := strings.NewReplacer("\n", `\n`).Replace
	fmt.Fprintf(&b, "Plan for %s.\n\n", s.Change.Commits)
	for _, call := range v.Delegations {
		fmt.Fprintf(&b, "%s, about %d tokens\n", call.Persona, call.Tokens)
		for _, file := range call.Files {
			fmt.Fprintf(&b, "  %s\n", oneLine(file))
		}
	}
	for _, f := range v.Files {
		if f.Status != scorecard.FileReviewed {
			fmt.Fprintf(&b, "%s (%s): %s\n", f.Status, f.Reason, oneLine(f.Path))
		}
	}
	for _, notice := range v.Notices {
		fmt.Fprintf(&b, "note: %s\n", notice)
	}
	fmt.Fprintf(&b, "\nFiles: %d. Delegations: %d. Tokens: about %d of a budget of %d, before reuse and the model's own reading.\n",
		len(v.Files), len(v.Delegations), v.Tokens, s.Settings.MaxTokens)
	if v.Tokens > s.Settings.MaxTokens {
		b.WriteString("The last delegations will be the gap over_budget. Raise max-tokens, or run again to continue.\n")
	}
	return b.String()
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
