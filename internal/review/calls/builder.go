// Package calls writes what each delegation is given: a batch to review, claims to test, or a user's request.
package calls

import (
	"context"
	"fmt"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/text"
)

const maxIntent = 4000

// Builder writes the calls about one change.
type Builder struct {
	InForce   policy.InForce
	Plan      *plan.Plan
	Workspace *workspace.Workspace
	Scan      bool
	// Version is ours, and Blob identifies the content of a file of the head.
	Version string
	Blob    func(path string) string
}

// Intent returns what the author says of a change, or failing that its commits' messages, fit for a prompt, and a notice if it was cut.
func (w Builder) Intent(ctx context.Context, said string, c *change.Change) (intent string, notices []string) {
	if !w.InForce.Settings.Intent || w.Scan {
		return "", nil
	}
	if strings.TrimSpace(said) == "" {
		said = c.Messages(ctx)
	}
	// A credential that the cut runs through must still be whole when it is looked for.
	intent = strings.TrimSpace(w.Workspace.Mask(text.Clip(strings.ReplaceAll(said, "\r\n", "\n"), 16*maxIntent)))
	if len(intent) <= maxIntent {
		return intent, nil
	}
	return text.Clip(intent, maxIntent) + "\n[cut]", []string{fmt.Sprintf("What the author says of the change is long, so the reviewer was given its first %d bytes.", maxIntent)}
}

// Reviews makes a call of each batch. Only the code reviewer is told the intent: a reassuring one makes a model miss vulnerabilities (arXiv 2603.18740).
func (w Builder) Reviews(batches []plan.Batch, intent string) (calls []dispatch.Call) {
	question := w.question()
	for _, b := range batches {
		files := plan.Paths(b.Parts)
		task := w.task(b.Persona, delegate.Request{
			Persona: b.Persona.Name, Target: files[0], ContextFiles: files[1:], Question: question, TimeoutSeconds: w.InForce.Settings.Timeout,
		}, files)
		task.Material = w.Workspace.MaskDiff(plan.Diff(b.Parts))
		if b.Persona.Name == policy.CodeReviewer {
			task.Intent = intent
		}
		calls = append(calls, dispatch.Call{
			Task: task, Files: files, Personas: []string{b.Persona.Name}, Tokens: task.EstimatedTokens(), Fingerprint: w.fingerprint(task, files),
		})
	}
	return calls
}

func (w Builder) question() string {
	question := "Review this part of a change."
	if w.Scan {
		question = "Review these files as they stand. This is a scan, so every line is shown as added."
	}
	if extra := w.InForce.Settings.Question; extra != "" {
		question += "\nAlso answer this, through findings: " + w.Workspace.Mask(extra)
	}
	return question
}

func (w Builder) task(persona *policy.Persona, request delegate.Request, files []string) delegate.Task {
	t := delegate.Task{Request: request, Brief: persona.Brief, Guidance: w.InForce.Guidance(files), Schema: persona.Schema, SchemaFile: persona.SchemaFile}
	t.Model, t.Effort = w.InForce.Settings.ModelFor(persona.Name)
	return t
}
