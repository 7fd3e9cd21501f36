package standin

import (
	"cmp"
	"net/http"
)

// WorkflowRun is a run of a workflow.
type WorkflowRun struct {
	// ID is set from its key in Runs.
	ID      int64  `json:"id"`
	Status  string `json:"status"`
	Attempt int    `json:"run_attempt"`
	Event   string `json:"event"`
	Head    string `json:"head_sha"`
	Path    string `json:"path"`
	// Old says that it began more than 30 days ago.
	Old bool `json:"-"`
}

type runList struct {
	Runs []*WorkflowRun `json:"workflow_runs"`
}

func (g *GitHub) listRuns(_ http.Header, r *http.Request, _ nothing) (found runList, _ *refusal) {
	for id, run := range g.Runs {
		run.ID = id
		if cmp.Or(r.FormValue("head_sha"), run.Head) == run.Head && cmp.Or(r.FormValue("event"), run.Event) == run.Event {
			found.Runs = append(found.Runs, run)
		}
	}
	return found, nil
}

func (g *GitHub) getRun(_ http.Header, r *http.Request, _ nothing) (*WorkflowRun, *refusal) {
	if run := g.Runs[pathID(r)]; run != nil {
		run.ID = pathID(r)
		return run, nil
	}
	return nil, notFound
}

// rerun answers with no body, and refuses with the same status as for a missing permission.
func (g *GitHub) rerun(h http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	switch run, refused := g.getRun(h, r, nothing{}); {
	case refused != nil:
		return "", refused
	case run.Status != "completed":
		return "", &refusal{http.StatusForbidden, "This workflow is already running"}
	case run.Old:
		return "", &refusal{http.StatusForbidden, "The run is too old to be repeated"}
	default:
		run.Status = "queued"
		run.Attempt++
		return "", nil
	}
}
