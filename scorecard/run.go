package scorecard

import "time"

// Run says when and where a report was made.
type Run struct {
	Started time.Time `json:"started_at"`
	// Seconds is how long it took to come to the verdict.
	Seconds float64 `json:"duration_seconds"`
	// Version is ours.
	Version string `json:"version"`
	// Repository is owner/name, if that is known.
	Repository string      `json:"repository,omitempty"`
	Workflow   WorkflowRun `json:"workflow_run,omitzero"`
}

// WorkflowRun is one attempt at a run of a workflow.
type WorkflowRun struct {
	ID      int64 `json:"id"`
	Attempt int   `json:"attempt"`
}

// Spending is what all the runs on a pull request took.
type Spending struct {
	Runs, Tokens int
	// Dollars lacks the Unpriced runs.
	Dollars  float64
	Unpriced int
	// Late says that there were runs before the count began.
	Late bool
}
