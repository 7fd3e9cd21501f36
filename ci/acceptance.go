package ci

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// issueEvent is something that happened to a pull request.
// See https://docs.github.com/rest/using-the-rest-api/issue-event-types#base_ref_changed.
type issueEvent struct {
	Event   string
	Created time.Time `json:"created_at"`
}

// lapse says why an acceptance of gaps no longer counts, or is "". On another base branch the same commit is another change.
// The ledger cannot tell that alone: a fork's runs write none, and the branch may be changed before any run has read the comment.
func (d *Discussion) lapse(ctx context.Context, acceptance comment) string {
	events, err := list[issueEvent](ctx, d.client, d.client.path("issues/%d/events", d.number))
	retargets := func(e issueEvent) bool { return e.Event == "base_ref_changed" && !e.Created.Before(acceptance.Created) }
	switch {
	case err != nil && status(err) != http.StatusNotFound: // the token could read the comment, so 404 is not about access
		return fmt.Sprintf("the base branch may have been changed since, and GitHub did not say (%s). Re-run the job", shortCause(err))
	case slices.ContainsFunc(events, retargets):
		return "it accepted this commit's gaps when the pull request had another base. Any gaps that it has now need a new comment"
	default:
		return ""
	}
}
