package standin

import (
	"net/http"
	"time"
)

type issueEvent struct {
	Event   string    `json:"event"`
	Created time.Time `json:"created_at"`
}

// Happen adds an event of the given type, such as base_ref_changed, to the pull request's history.
func (g *GitHub) Happen(event string) {
	g.events = append(g.events, issueEvent{Event: event, Created: time.Now()})
}

func (g *GitHub) listEvents(h http.Header, r *http.Request, _ nothing) ([]issueEvent, *refusal) {
	return pageOf(g.events, g.URL, h, r), nil
}
