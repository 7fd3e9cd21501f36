package scorecard

import (
	"strings"
	"time"
)

// Class names the kind of a failure or gap.
type Class string

// The classes of a failed delegation.
const (
	NotInstalled          Class = "codex_not_installed"
	AuthExpired           Class = "codex_auth_expired"
	Timeout               Class = "codex_timeout"
	SandboxViolation      Class = "codex_sandbox_violation"
	JSONParseError        Class = "codex_json_parse_error"
	SchemaInvalid         Class = "codex_schema_invalid"
	SchemaValidationError Class = "codex_schema_validation_error"
	Unknown               Class = "codex_unknown"
)

// The classes of the other gaps.
const (
	UnverifiedFinding Class = "unverified_finding"
	TooLarge          Class = "too_large"
	OverBudget        Class = "over_budget"
	ShardMissing      Class = "shard_missing"
	NotReviewed       Class = "not_reviewed"
	LedgerUnread      Class = "ledger_unread"
	Cancelled         Class = "cancelled"
)

var remedies = map[Class]string{
	NotInstalled: "Install Codex with `npm install -g @openai/codex` or `brew install --cask codex`, " +
		"then sign in with `codex login`.",
	AuthExpired: "In a workflow, set `openai-api-key` to a secret that holds a valid key. " +
		"On a laptop, set `OPENAI_API_KEY` or run `codex login`.",
	Timeout: "Re-run, narrow the request with `paths` or `exclude`, or raise `timeout`.",
	SandboxViolation: "See what was tried, and look in the change for text that gives orders to a model. " +
		"Widening the sandbox needs a threat-model review.",
	JSONParseError:        "Re-run. The raw output is in `codex-errors.log` in the run folder.",
	SchemaInvalid:         "Fix that schema file, or use a provider that supports strict JSON schemas.",
	SchemaValidationError: "Re-run. The whole answer is in `codex-errors.log` in the run folder.",
	Unknown:               "Act on the cause, then re-run. `council-action doctor` tests the same call.",
	UnverifiedFinding:     "Read the claim yourself. Fix the code if it is true, and waive the finding if it is not.",
	TooLarge:              "Review the file yourself, and list it under `exclude` if no persona should read it.",
	OverBudget:            "Re-run to continue, since finished delegations are reused, or raise `max-tokens` or `max-cost`.",
	ShardMissing: "Re-run the shard jobs, and give the collecting job their output " +
		"and the same settings, `base-url`, `model` and `effort` included.",
	NotReviewed: "Act on the cause and re-run, or review the files yourself.",
	LedgerUnread: "Re-run. If the gap stays, make sure that the blockers of earlier runs were fixed or waived, " +
		"and then comment `/council accept-gaps HEAD_SHA REASON`.",
	Cancelled: "Re-run. Finished delegations are reused.",
}

// FlaggedRemedy ends the message of an Unknown gap, in place of that class's remedy, if the provider refused the request as a cyber risk.
const FlaggedRemedy = "The provider takes this content for a cyber risk, so a re-run does not help. " +
	"Review the files yourself, set another `model`, or ask the provider to allow security work for your account."

// These end the message of an AuthExpired gap, in place of that class's remedy, where GitHub gives a pull request's own runs no secrets.
const (
	ForkRemedy = "Someone with write access comments `/council review`: that reviews this commit with the repository's key, " +
		"and then runs this job again. Each push needs a new comment."
	DependabotRemedy = ForkRemedy + " To review Dependabot's pull requests without one, add `OPENAI_API_KEY` under Settings, Secrets and variables, Dependabot. " +
		"To let them pass with no model's review, list `dependabot[bot]` under `skip-authors` in the policy."
)

var ownRemedies = map[Class][]string{Unknown: {FlaggedRemedy}, AuthExpired: {ForkRemedy, DependabotRemedy}}

// Remedy says what to do about a gap of this class, unless the gap has its own.
func (c Class) Remedy() string { return remedies[c] }

// Message joins the cause of a gap to the class's remedy.
func (c Class) Message(cause string) string { return cause + " " + c.Remedy() }

// Failure is a delegation_failed entry.
type Failure struct {
	Class       Class         `json:"class"`
	Message     string        `json:"message"`
	AttemptedAt time.Time     `json:"attempted_at" yaml:"attempted_at"`
	Request     FailedRequest `json:"request"`
	// Recovered says that the delegation still ended in a valid answer, so no coverage was lost.
	Recovered bool `json:"recovered,omitempty" yaml:"recovered,omitempty"`
}

// FailedRequest identifies the request behind a Failure.
type FailedRequest struct {
	Target   string `json:"target"`
	Question string `json:"question"`
}

// Gap is missing coverage. It says nothing about the code.
type Gap struct {
	Class     Class    `json:"class"`
	Persona   string   `json:"persona"`
	Message   string   `json:"message"`
	Files     []string `json:"files"`
	Recovered bool     `json:"recovered"`
}

// Remedy says what to do about the gap.
func (g Gap) Remedy() string {
	for _, remedy := range ownRemedies[g.Class] {
		if strings.HasSuffix(g.Message, remedy) {
			return remedy
		}
	}
	return g.Class.Remedy()
}

// Cause is the message without the remedy, for readers that show each remedy once.
func (g Gap) Cause() string { return strings.TrimSuffix(g.Message, " "+g.Remedy()) }
