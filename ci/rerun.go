package ci

import (
	"context"
	"net/http"
	"net/url"
	"slices"
)

// workflowRun is a run of the workflow file at Path.
type workflowRun struct {
	Status, Event, Path string
	Head                string `json:"head_sha"`
	Attempt             int    `json:"run_attempt"`
}

func (r workflowRun) going() bool { return r.Status != "completed" }

// rerun runs every job of a workflow run again, unless it or a twin is still going.
// See https://docs.github.com/rest/actions/workflow-runs#re-run-a-workflow.
func (c *Client) rerun(ctx context.Context, id int64) (going bool, err error) {
	path := c.path("actions/runs/%d", id)
	before, err := get[workflowRun](ctx, c, path)
	if err != nil {
		return false, err
	}
	if before.going() || c.twinGoing(ctx, before) {
		return true, nil
	}
	return false, c.retrier.writeOnce(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, path+"/rerun", struct{}{}, nil)
		return err
	}, func() (bool, error) {
		now, err := get[workflowRun](ctx, c, path)
		return err == nil && now != before, err
	})
}

// twinGoing reports whether the same workflow is at work on the same commit, as after an edit of the
// pull request's title. The two would share a concurrency group, so a re-run would cancel that review.
func (c *Client) twinGoing(ctx context.Context, run workflowRun) bool {
	query := url.Values{"head_sha": {run.Head}, "event": {run.Event}, "per_page": {"100"}}
	listed, _ := get[struct { // with no list, the re-run is still worth a try
		Runs []workflowRun `json:"workflow_runs"`
	}](ctx, c, c.path("actions/runs?%s", query.Encode()))
	return slices.ContainsFunc(listed.Runs, func(r workflowRun) bool { return r.Path == run.Path && r.going() })
}
