package conductor

import (
	"slices"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

// call is one delegation of a review, and then its result.
type call struct {
	task delegate.Task
	// parts are the diff that it is given, and files all that it is about.
	parts []*part
	files []string

	result
}

// result is what became of a call.
type result struct {
	delegate.Outcome
	// Withheld is why it was not made, or did not finish. Outcome is then empty.
	Withheld scorecard.Class `json:"withheld,omitempty"`
	Reused   bool            `json:"reused,omitempty"`
}

// reviews makes a call of each batch.
func (p *Plan) reviews(h *head) (calls []*call) {
	question := "Review this part of a change."
	if p.Base == "" {
		question = "Review these files as they stand. This is a scan, so every line is shown as added."
	}
	if p.Settings.Question != "" {
		question += "\nAlso answer this, through findings: " + h.Mask(p.Settings.Question)
	}
	for _, b := range p.Batches {
		files := b.Files()
		task := p.task(b.persona, delegate.Request{
			Persona: b.persona.Name, Target: files[0], ContextFiles: files[1:], Question: question, TimeoutSeconds: p.Settings.Timeout,
		}, files)
		task.Material = h.known.Mask(material(b.parts))
		calls = append(calls, &call{task: task, parts: b.parts, files: files})
	}
	return calls
}

func (s *Subject) task(persona *policy.Persona, request delegate.Request, files []string) delegate.Task {
	return delegate.Task{
		Request: request, Brief: persona.Brief + s.instructions(files), Schema: persona.Schema, SchemaFile: persona.SchemaFile,
	}
}

// instructions returns the policy's guidance for any of files, as an addition to a brief.
func (s *Subject) instructions(files []string) string {
	var b strings.Builder
	for _, in := range s.policy.Instructions {
		if slices.ContainsFunc(files, in.Paths.Match) {
			b.WriteString("\n\nThe maintainers say of " + strings.Join(in.Paths, ", ") + ": " + in.Text)
		}
	}
	return b.String()
}
