// Package task writes what each delegation is given: a batch to review, a claim to test, or a user's request.
package task

import (
	"fmt"
	"slices"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/dispatch"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/internal/workspace"
	"github.com/council-action/council-action/scorecard"
)

// Writer writes the calls about one change.
type Writer struct {
	InForce   policy.InForce
	Plan      *plan.Plan
	Workspace *workspace.Workspace
	Scan      bool
}

// Reviews makes a call of each batch.
func (w Writer) Reviews(batches []plan.Batch) (calls []dispatch.Call) {
	question := "Review this part of a change."
	if w.Scan {
		question = "Review these files as they stand. This is a scan, so every line is shown as added."
	}
	if extra := w.InForce.Settings.Question; extra != "" {
		question += "\nAlso answer this, through findings: " + w.Workspace.Mask(extra)
	}
	for _, b := range batches {
		files := plan.Paths(b.Parts)
		task := w.task(b.Persona, delegate.Request{
			Persona: b.Persona.Name, Target: files[0], ContextFiles: files[1:], Question: question, TimeoutSeconds: w.InForce.Settings.Timeout,
		}, files)
		task.Material = w.Workspace.MaskDiff(plan.Diff(b.Parts))
		calls = append(calls, dispatch.Call{Task: task, Files: files, Tokens: plan.Tokens(b.Parts)})
	}
	return calls
}

func (w Writer) task(persona *policy.Persona, request delegate.Request, files []string) delegate.Task {
	return delegate.Task{
		Request: request, Brief: persona.Brief + w.InForce.Guidance(files), Schema: persona.Schema, SchemaFile: persona.SchemaFile,
	}
}

// SecondOpinion asks to disprove a finding that came from a review of parts.
func (w Writer) SecondOpinion(f scorecard.Checked, parts []*plan.Part) dispatch.Call {
	question := "Is the claim true?"
	if f.Status == scorecard.OutsideChange {
		question += " Its lines are outside the change. If this change causes the failure, uphold the claim and quote the changed line " +
			"that causes it. If the failure was there before, uphold it and leave the quote empty."
	} else if part := w.Plan.PartAt(f.Location); part != nil {
		parts = []*plan.Part{part}
	}
	files := append([]string{f.Path}, slices.DeleteFunc(plan.Paths(parts), func(file string) bool { return file == f.Path })...)
	claim := fmt.Sprintf("Claim: %q\nAt: %s\nQuoting: %q\n\n", text.Clip(f.Claim, 4000), text.QuoteName(f.Ref()), text.Clip(f.Evidence, 8000))
	return dispatch.Call{Files: files, Tokens: plan.Tokens(parts), Task: delegate.Task{
		Request: delegate.Request{
			Persona: f.Personas[0], Target: f.Ref(), ContextFiles: files[1:],
			Question: question + w.InForce.Guidance(files), TimeoutSeconds: w.InForce.Settings.Timeout,
		},
		Material: claim + w.Workspace.MaskDiff(plan.Diff(parts)), SecondOpinion: true,
	}}
}
