package ci

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// workflowRun is a run of the workflow file at Path.
type workflowRun struct {
	ID                  int64
	Status, Event, Path string
	Attempt             int `json:"run_attempt"`
}

func (r workflowRun) going() bool { return r.Status != "completed" }

// file is the workflow's file name. The path of one that a ruleset requires ends in its ref.
func (r workflowRun) file() string {
	file, _, _ := strings.Cut(r.Path, "@")
	return path.Base(file)
}

// rerun runs the pull request's job again. It returns "" if it did, or else what the reader should do.
func (a Answerer) rerun(ctx context.Context, h *hearing) string {
	head := h.PullRequest.Head
	runs, file, err := a.Client.runsOn(ctx, head, h.recorded, a.Workflow)
	switch {
	case err == nil && len(runs) == 0:
		return fmt.Sprintf("The workflow `%s` has no run for the head, `%.7s`, so nothing was re-run. If the review's workflow has another file name, "+
			"set the input `workflow` in this one. If the pull request is a draft or has conflicts, its next review applies the command.", file, head)
	case slices.ContainsFunc(runs, workflowRun.going): // they share a concurrency group, so a re-run would cancel it
		return "The review is still running, and may have read the comments before this one. When it ends, re-run its job if it has not applied the command."
	case err == nil:
		err = a.Client.rerun(ctx, runs[0])
	}
	if h.comment.foreseen(err) {
		return readOnlyAdvice
	}
	if err != nil {
		a.Runner.warn("The review was not re-run", "actions: write", err)
		return fmt.Sprintf("The review's workflow could not be re-run (%s). That takes `actions: write` in this job's `permissions`, "+
			"and a run of the last 30 days. Re-run it by hand or push a commit: the next review reads the command.", shortCause(err))
	}
	return ""
}

// runsOn returns the runs of the review's workflow on a commit, and that workflow's file. The newest comes first, since only that
// one counts for branch protection. The workflow is that of the recorded run, or else the one in the file that is given.
func (c *Client) runsOn(ctx context.Context, head string, recorded Recorded, given string) (runs []workflowRun, file string, _ error) {
	like := workflowRun{Event: "pull_request", Path: given}
	if recorded.Run != 0 {
		run, err := get[workflowRun](ctx, c, c.path("actions/runs/%d", recorded.Run))
		switch {
		case err == nil:
			like = run
		case status(err) != http.StatusNotFound: // runs are deleted in time
			return nil, "", err
		}
	}
	query := url.Values{"head_sha": {head}, "event": {like.Event}, "per_page": {"100"}}
	listed, err := get[struct {
		Runs []workflowRun `json:"workflow_runs"`
	}](ctx, c, c.path("actions/runs?%s", query.Encode()))
	runs = slices.DeleteFunc(listed.Runs, func(r workflowRun) bool { return r.file() != like.file() })
	slices.SortFunc(runs, func(a, b workflowRun) int { return cmp.Compare(b.ID, a.ID) })
	if len(runs) == 0 && like.ID != 0 && recorded.Head == head { // a run's own head_sha need not be the pull request's
		return []workflowRun{like}, like.file(), nil
	}
	return runs, like.file(), err
}

// rerun runs every job of a workflow run again.
// See https://docs.github.com/rest/actions/workflow-runs#re-run-a-workflow.
func (c *Client) rerun(ctx context.Context, run workflowRun) error {
	address := c.path("actions/runs/%d", run.ID)
	return c.retrier.writeOnce(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, address+"/rerun", struct{}{}, nil)
		return err
	}, func() (bool, error) {
		now, err := get[workflowRun](ctx, c, address)
		return err == nil && now != run, err
	})
}
