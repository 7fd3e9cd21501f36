package standin

import (
	"encoding/json"
	"net/http"
	"time"
)

// Review is a person's review. Its Comment is the body.
type Review struct {
	*Comment
	State string
}

// Submit adds a review by login, in a state such as APPROVED or PENDING.
func (g *GitHub) Submit(login, state, body string) *Review {
	g.mu.Lock()
	defer g.mu.Unlock()
	review := &Review{Comment: g.add(new([]*Comment), login, Comment{Body: body}), State: state}
	g.Submitted = append(g.Submitted, review)
	return review
}

// MarshalJSON gives no time of an edit, as on GitHub.
func (r Review) MarshalJSON() ([]byte, error) {
	body := *r.Comment
	body.Created, body.Updated = time.Time{}, time.Time{}
	return json.Marshal(struct {
		Comment
		State     string    `json:"state"`
		Submitted time.Time `json:"submitted_at"`
	}{body, r.State, r.Created})
}

func (g *GitHub) listReviews(h http.Header, r *http.Request, _ nothing) ([]*Review, *refusal) {
	return pageOf(g.Submitted, g.URL, h, r), nil
}
