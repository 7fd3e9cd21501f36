// Package checks makes the findings that need no model: credentials, conflict markers and an invalid policy.
package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/internal/workspace"
	"github.com/council-action/council-action/scorecard"
)

// Result is what the checks found. Each finding names its one persona.
type Result struct {
	Findings []scorecard.Checked
	Notices  []string
}

// Run checks the changed files that were read.
func Run(files []*change.File, w *workspace.Workspace, in policy.InForce) (r Result) {
	add := func(persona string, place scorecard.Location, f scorecard.Finding) {
		m := w.At(place)
		if f.Target = place.Ref(); len(m.Text) > 0 {
			f.Evidence = text.Clip(w.Mask(m.Text[0]), 300)
		}
		checked := m.Place(f)
		checked.Status, checked.Personas = scorecard.Open, []string{persona} // a policy can break on a line that the change did not touch
		r.Findings = append(r.Findings, checked)
	}
	for _, f := range files {
		if slices.Contains(in.Settings.Personas, policy.SecurityReviewer) {
			for _, leak := range w.Leaks(f) {
				if place := (scorecard.Location{Path: f.Path, StartLine: leak.StartLine, EndLine: leak.EndLine}); adds(f, place) {
					add(policy.SecurityReviewer, place, credential(leak))
				}
			}
		}
		if slices.Contains(in.Settings.Personas, policy.CodeReviewer) {
			for _, place := range conflicts(f) {
				add(policy.CodeReviewer, place, scorecard.Finding{
					Severity: scorecard.Blocker, Category: "merge-conflict",
					Claim: "An unresolved merge conflict is committed.", Ask: "Resolve the conflict, and remove its markers.",
				})
			}
		}
	}
	if e := in.Invalid; e != nil {
		add(policy.Validator, scorecard.Location{Path: e.File, StartLine: e.Line, EndLine: e.Line}, scorecard.Finding{
			Severity: scorecard.Blocker, Category: "invalid-policy",
			Claim: "This policy is invalid, and once merged would stop every review: " + w.Mask(e.Message) + ".",
			Ask:   "Mend it, and check it with `council-action plan --config FILE`.",
		})
	}
	return r
}

func credential(leak secrets.Leak) scorecard.Finding {
	f := scorecard.Finding{
		Severity: scorecard.Blocker, Category: "credential",
		Claim: fmt.Sprintf("A credential is committed (gitleaks rule `%s`).", leak.Rule),
		Ask:   "Revoke it, since it stays in git's history, and read its replacement from a secret store.",
	}
	if leak.Generic() {
		f.Severity, f.Claim = scorecard.Medium, fmt.Sprintf("This looks like a credential (gitleaks rule `%s`).", leak.Rule)
	}
	return f
}

// adds reports whether the change added any line of place.
func adds(f *change.File, place scorecard.Location) bool {
	return slices.ContainsFunc(f.Hunks, func(hunk change.Hunk) bool {
		return slices.ContainsFunc(hunk, func(l change.Line) bool {
			return l.Op == change.Added && int(l.New) >= place.StartLine && int(l.New) <= place.EndLine
		})
	})
}

// conflicts finds whole sets of markers, of which the change added at least one. A lone ======= underlines a heading.
func conflicts(f *change.File) (places []scorecard.Location) {
	var opened, divided int
	marker := func(line, mark string) bool { return line == mark || strings.HasPrefix(line, mark+" ") }
	added := func(line int) bool { return adds(f, scorecard.Location{StartLine: line, EndLine: line}) }
	for i, line := range f.New.Lines {
		switch n := i + 1; {
		case marker(line, "<<<<<<<"):
			opened, divided = n, 0
		case opened > 0 && line == "=======":
			divided = n
		case divided > 0 && marker(line, ">>>>>>>"):
			if added(opened) || added(divided) || added(n) {
				places = append(places, scorecard.Location{Path: f.Path, StartLine: opened, EndLine: n})
			}
			opened, divided = 0, 0
		}
	}
	return places
}
