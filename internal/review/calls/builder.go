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
	"github.com/council-action/council-action/scorecard"
)

const maxIntent = 4000

// Builder writes the calls about one change.
type Builder struct {
	settings  settings
	plan      *plan.Plan
	workspace *workspace.Workspace
	change    *change.Change
	// version is ours.
	version string
}

// settings are those that a call depends on.
type settings struct {
	baseURL, question      string
	timeout, contextWindow int
	intent, secondOpinion  bool
	modelFor               func(role string) (model, effort string)
	guidance               func(files []string) string
	findRule               func(file, target, quote string) (scorecard.Location, bool)
}

// NewBuilder returns the builder for a change and its plan. version is ours.
func NewBuilder(c *change.Change, in policy.InForce, p *plan.Plan, w *workspace.Workspace, version string) Builder {
	s := in.Settings
	return Builder{plan: p, workspace: w, change: c, version: version, settings: settings{
		baseURL: s.BaseURL, question: s.Question, timeout: s.Timeout, contextWindow: s.ContextWindow,
		intent: s.Intent, secondOpinion: s.SecondOpinion, modelFor: s.ModelFor, guidance: in.Guidance, findRule: in.FindRule,
	}}
}

// Intent returns what the author says of a change, or failing that its commits' messages, fit for a prompt, and a notice if it was cut.
func (b Builder) Intent(ctx context.Context, said string) (intent string, notices []string) {
	if !b.settings.intent || b.change.Commits.Scan() {
		return "", nil
	}
	if strings.TrimSpace(said) == "" {
		said = b.change.Messages(ctx)
	}
	// A credential that the cut runs through must still be whole when it is looked for.
	intent = strings.TrimSpace(b.workspace.Mask(text.Clip(strings.ReplaceAll(said, "\r\n", "\n"), 16*maxIntent)))
	if len(intent) <= maxIntent {
		return intent, nil
	}
	return text.Clip(intent, maxIntent) + "\n[cut]", []string{fmt.Sprintf("What the author says of the change is long, so the reviewer was given its first %d bytes.", maxIntent)}
}

// Reviews makes a call of each batch. Only the code reviewer is told the intent: a reassuring one makes a model miss vulnerabilities (arXiv 2603.18740).
func (b Builder) Reviews(batches []plan.Batch, intent string) (calls []dispatch.Call) {
	for _, batch := range batches {
		task, files := b.Review(batch, intent), plan.Paths(batch.Parts)
		calls = append(calls, dispatch.Call{
			Task: task, Files: files, Personas: []string{batch.Persona.Name}, Tokens: task.EstimatedTokens(), Fingerprint: b.fingerprint(task, files),
		})
	}
	return calls
}

// Review writes the task of one batch.
func (b Builder) Review(batch plan.Batch, intent string) delegate.Task {
	files := plan.Paths(batch.Parts)
	task := b.task(batch.Persona, delegate.Request{
		Persona: batch.Persona.Name, Target: files[0], ContextFiles: files[1:], Question: b.question(), TimeoutSeconds: b.settings.timeout,
	}, files)
	task.Material = b.workspace.MaskDiff(plan.Diff(batch.Parts))
	if batch.Persona.Name == policy.CodeReviewer {
		task.Intent = intent
	}
	return task
}

func (b Builder) question() string {
	question := "Review this part of a change."
	if b.change.Commits.Scan() {
		question = "Review these files as they stand. This is a scan, so every line is shown as added."
	}
	if extra := b.settings.question; extra != "" {
		question += "\nAlso answer this, through findings: " + b.workspace.Mask(extra)
	}
	return question
}

func (b Builder) task(persona *policy.Persona, request delegate.Request, files []string) delegate.Task {
	t := delegate.Task{Request: request, Brief: persona.Brief, Guidance: b.settings.guidance(files), Schema: persona.Schema, SchemaFile: persona.SchemaFile}
	t.Model, t.Effort = b.settings.modelFor(persona.Name)
	return t
}
