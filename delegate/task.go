package delegate

import (
	"context"
	"encoding/json"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/codex/answer"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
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
	// Kind is Review unless it is set.
	Kind Kind
	// Where Kind is not set, SecondOpinion alone stands for the kind SecondOpinion, and with Recheck for Recheck.
	SecondOpinion, Recheck bool

	// Guidance is trusted text that all personas share, such as a team's guidelines.
	Guidance string
	// Intent is what the author says of the change, which a review is asked to test.
	// It is fenced as untrusted data, and must already be masked and bounded.
	Intent string
	// Objection is the reason of a Dispute. It is fenced as untrusted data, and must already be masked and bounded.
	Objection string
	// Model and Effort, if set, beat the Session's.
	Model, Effort string
	// Holds, if set, checks the answer's quotes in place of the Workspace's.
	Holds func(target, quote string) bool
	// Budget, if set, is asked before each request.
	Budget Budget
	// GapsByFile says that the caller makes a gap of each file in Outcome.Unreviewed.
	// Otherwise the response has one not_reviewed entry for them all.
	GapsByFile bool
}

func (t Task) shape() answer.Shape {
	if t.kind().AsksOpinion() {
		return answer.Shape{Opinion: true}
	}
	return answer.Shape{Custom: t.Schema}
}

// Digest identifies all that the model is told: the instructions, the prompt and the schema.
// It leaves out Intent, so that rewording it buys no new review, and says nothing of Model or Effort.
func (t Task) Digest() string {
	t.Intent = ""
	return text.Digest(instructions(true), t.prompt(true), t.shape().Schema())
}

// cacheKey is the same for each persona of a batch, and in each run. One key for a whole run would
// miss the provider's cache, since a key serves only about 15 requests a minute.
func (t Task) cacheKey() string { return "council-" + text.Digest(t.Target, t.Material)[:32] }

// Budget decides whether the provider may be asked. Its methods are called concurrently.
type Budget interface {
	// Admit is asked before each request, a repeated one too, or before each run of Codex with a ChatGPT
	// login. It may block until ctx ends, which does not count against the delegation's timeout.
	//
	// An error, whose text should be a whole sentence, ends the delegation as over_budget.
	// Otherwise settle is called exactly once, with what the provider reported: zeros if
	// nothing was answered, and the estimate as In if an answer came with no usage.
	Admit(ctx context.Context, model string, estimatedTokens int) (settle func(Spent), err error)
}

// Spent is the tokens of one request, in the fields In, Cached, CacheWrite and Out, and the Model that it named.
// In includes Cached and CacheWrite.
type Spent = budget.Spent

// Outcome is a response with what the hooks showed on the way to it.
type Outcome struct {
	Response Response `json:"response"`
	// Opinion answers a task whose Kind asks for one.
	Opinion *scorecard.Opinion `json:"opinion,omitempty"`
	// Decisions are the hooks' records, one line of decisions.jsonl each.
	Decisions []json.RawMessage `json:"decisions,omitempty"`
	// Trace is nil unless the output of every command was seen.
	Trace *Trace `json:"-"`
	// Earlier has the findings of each answer before the final one, in order, misquoted
	// ones too. If the delegation reached no final answer, it has those of every answer.
	Earlier [][]scorecard.Finding `json:"earlier,omitempty"`
	// Unreviewed is what any answer says was not reviewed, since sending the model back erases nothing.
	Unreviewed []Unreviewed `json:"unreviewed,omitempty"`
}

// Unreviewed is a file that the model did not review, in its own words.
type Unreviewed struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Trace is what the model ran and what that printed, masked.
type Trace struct{ Commands, Outputs []string }
