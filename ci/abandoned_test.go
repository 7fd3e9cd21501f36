package ci

import (
	"net/http"
	"testing"

	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestTheNextRunClosesAnAbandonedCheck(t *testing.T) {
	const runLink = "https://github.example/acme/shop/actions/runs/7"
	for title, c := range map[string]struct {
		// run and attempt are the next run's. The check was begun by the first attempt of run 7.
		run, attempt string
		// state is run 7 as GitHub has it, or nil if the token may not read it. job is the status of its job on the head.
		state *standin.WorkflowRun
		job   string
		// externalID, if not empty, replaces the check's.
		externalID string
		closed     bool
	}{
		"its run has ended":             {run: "8", state: &standin.WorkflowRun{Status: "completed", Attempt: 1}, closed: true},
		"its run is going":              {run: "8", state: &standin.WorkflowRun{Status: "in_progress", Attempt: 1}},
		"its run is being run again":    {run: "8", state: &standin.WorkflowRun{Status: "in_progress", Attempt: 2}, closed: true},
		"this is its re-run":            {run: "7", attempt: "2", closed: true},
		"this is another job of it":     {run: "7", attempt: "1"},
		"only its ended job is seen":    {run: "8", job: "completed", closed: true},
		"only its going job is seen":    {run: "8", job: "in_progress"},
		"nothing is known of its run":   {run: "8"},
		"an earlier release began it":   {run: "8", job: "completed", externalID: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", closed: true},
		"an earlier release is at work": {run: "8", state: &standin.WorkflowRun{Status: "in_progress", Attempt: 2}, externalID: "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
		"another program began it":      {run: "8", job: "completed", externalID: "lint-1"},
	} {
		t.Run(title, func(t *testing.T) {
			h := newHub(t)
			h.env["GITHUB_SERVER_URL"] = "https://github.example"
			h.env["GITHUB_RUN_ID"] = "7"
			if err := h.start(Target{}).started(); err != nil {
				t.Fatal(err)
			}
			left := h.Checks[0]
			if c.externalID != "" {
				left.ExternalID = c.externalID
			}
			if c.state != nil {
				h.Runs[7] = c.state
			} else {
				h.Fail(standin.Fault{PathHolds: "/actions/runs/", Status: http.StatusForbidden})
			}
			if c.job != "" {
				h.Checks = append(h.Checks, &standin.Check{ID: 99, Name: new("review"), Head: h.Head, Status: c.job, DetailsURL: runLink + "/job/99"})
			}

			h.env["GITHUB_RUN_ID"], h.env["GITHUB_RUN_ATTEMPT"] = c.run, c.attempt
			h.start(Target{}).publish(t.Context(), h.report(), Stored.Ledger)
			want := ""
			if c.closed {
				want = "cancelled"
			}
			if own := h.Checks[len(h.Checks)-1]; left.Conclusion != want || own.Conclusion != "success" || h.Overlaps > 0 {
				t.Errorf("the earlier check is %q, want %q. This run's is %q, with %d writes at once", left.Conclusion, want, own.Conclusion, h.Overlaps)
			}
		})
	}
}

func TestACompletedCheckKeepsItsVerdict(t *testing.T) {
	h := newHub(t)
	h.env["GITHUB_RUN_ID"] = "7"
	h.blocked()
	h.env["GITHUB_RUN_ATTEMPT"] = "2"
	h.start(Target{}).publish(t.Context(), h.report(), Stored.Ledger)
	if got := h.Checks[0].Conclusion; got != "failure" {
		t.Errorf("the first attempt's check is %q", got)
	}
}
