package ci

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// tidyingTime is how long the checks of earlier runs may hold up this run's. What is left falls to the next run.
const tidyingTime = 10 * time.Second

// listedCheck is anyone's check run on a commit. The jobs of workflows are among them.
type listedCheck struct {
	ID           int64
	Name, Status string
	Conclusion   string
	ExternalID   string `json:"external_id"`
	DetailsURL   string `json:"details_url"`
}

func (c listedCheck) pending() bool { return c.Status != "completed" }

// closeAbandoned closes checks that were begun and will never be completed.
func (c *Client) closeAbandoned(ctx context.Context, abandoned []listedCheck) {
	for _, check := range abandoned {
		old := checkRun{Client: c, name: check.Name, id: check.ID}
		// A refusal is no fault of this review, and GitHub may not let one workflow run end another's check.
		_ = old.update(ctx, "cancelled", "Never completed", "The run that began this check ended without completing it, so it holds no verdict.", nil)
	}
}

// abandonedChecks returns our pending checks on head whose attempt is known to be over.
func (c *Client) abandonedChecks(ctx context.Context, head string) (abandoned []listedCheck) {
	checks, err := c.checksOn(ctx, head)
	if err != nil {
		return nil
	}
	for _, check := range checks {
		if by, ours := check.begunBy(); !ours || !check.pending() || !c.over(ctx, by, checks) {
			continue
		}
		// The run may have completed its check, and ended, since the list was made.
		if now, err := get[listedCheck](ctx, c, c.path("check-runs/%d", check.ID)); err == nil && now.pending() {
			abandoned = append(abandoned, check)
		}
	}
	return abandoned
}

func (c *Client) checksOn(ctx context.Context, head string) (all []listedCheck, _ error) {
	for page := 1; page != 0; {
		var listed struct {
			Checks []listedCheck `json:"check_runs"`
		}
		resp, err := c.call(ctx, http.MethodGet, c.path("commits/%s/check-runs?filter=all&per_page=100&page=%d", head, page), nil, &listed)
		if err != nil {
			return nil, err
		}
		all = append(all, listed.Checks...)
		page = resp.NextPage
	}
	return all, nil
}

// over reports whether an attempt is known to have ended. checks are all those on the head.
func (c *Client) over(ctx context.Context, a attempt, checks []listedCheck) bool {
	if a.run == c.attempt.run {
		return max(a.number, 1) < c.attempt.number
	}
	if run, err := get[workflowRun](ctx, c, c.path("actions/runs/%d", a.run)); err == nil {
		return !run.going() || a.number != 0 && a.number < run.Attempt
	}
	// In a private repository that takes `actions: read`, which a review does not ask for. The run's jobs tell as much, if they are on this head.
	jobLink := fmt.Sprintf("/actions/runs/%d/job/", a.run)
	jobs := slices.DeleteFunc(slices.Clone(checks), func(check listedCheck) bool {
		_, ours := check.begunBy()
		return ours || !strings.Contains(check.DetailsURL, jobLink)
	})
	return len(jobs) > 0 && !slices.ContainsFunc(jobs, listedCheck.pending)
}
