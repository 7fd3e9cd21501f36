package delegate

import (
	"embed"
	"encoding/json"
	"strings"
	"text/template"

	"github.com/council-action/council-action/internal/answer"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

var (
	//go:embed prompts/instructions.md
	instructions string
	//go:embed prompts/*.tmpl
	promptFiles embed.FS
	prompts     = template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl"))
)

// Task is a request with what the prompt is made of. Only Request is required.
type Task struct {
	Request
	// Brief tells the persona what to look for. It is trusted.
	Brief string
	// Material is fenced as untrusted data, and must already be masked.
	// Without it, the model is told to read the request's files.
	Material string
	// Schema is the persona's own answer schema, and SchemaFile its name in messages.
	Schema, SchemaFile string
	// SecondOpinion asks to disprove the claim in Material, in place of findings.
	SecondOpinion bool
}

func (t Task) shape() answer.Shape {
	if t.SecondOpinion {
		return answer.Shape{Opinion: true}
	}
	return answer.Shape{Custom: t.Schema}
}

func (t Task) prompt() string {
	name := "review.md.tmpl"
	if t.SecondOpinion {
		name = "opinion.md.tmpl"
	}
	var b strings.Builder
	// The material cannot close a fence that is named by its own digest.
	err := prompts.ExecuteTemplate(&b, name, struct {
		Task
		Fence string
	}{t, text.Digest(t.Material)[:16]})
	if err != nil {
		panic(err) // the templates are embedded
	}
	return b.String()
}

// Digest identifies all that the model is told: the instructions, the prompt and the schema.
func (t Task) Digest() string { return text.Digest(instructions, t.prompt(), t.shape().Schema()) }

// Outcome is a response with what the hooks witnessed on the way to it.
type Outcome struct {
	Response Response `json:"response"`
	// Opinion answers a Task.SecondOpinion.
	Opinion *scorecard.Opinion `json:"opinion,omitempty"`
	// Decisions are the hooks' records, one line of decisions.jsonl each.
	Decisions []json.RawMessage `json:"decisions,omitempty"`
	// Trace is nil unless the output of every command was seen.
	Trace *Trace `json:"-"`
}

// Trace is what the model ran and what that printed, masked.
type Trace struct{ Commands, Outputs []string }
