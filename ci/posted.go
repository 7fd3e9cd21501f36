package ci

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/council-action/council-action/scorecard"
)

// comment is a comment on a pull request or on its diff, or the body of a review.
type comment struct {
	ID      int64
	NodeID  string `json:"node_id"`
	Body    string
	User    struct{ Login, Type string }
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
	// Thread is the review comment that this one answers.
	Thread int64 `json:"in_reply_to_id"`
	// Path, StartLine and Line are where a review comment is now. Line is 0 once it is outdated.
	Path      string
	StartLine int `json:"start_line"`
	Line      int

	onDiff, isReview bool
}

// reviewJSON is a review. It has no time of its last edit.
type reviewJSON struct {
	comment
	State     string
	Submitted time.Time `json:"submitted_at"`
}

// pending reports whether it is a draft, which only its author sees. Events give the state in lower case.
func (r reviewJSON) pending() bool { return strings.EqualFold(r.State, "pending") }

func (r reviewJSON) body() comment {
	c := r.comment
	c.Created = r.Submitted
	c.isReview = true
	return c
}

// key tells comments apart. Reviews, and comments on the diff, have ids of their own.
func (c comment) key() string {
	switch {
	case c.onDiff:
		return fmt.Sprint("r", c.ID)
	case c.isReview:
		return fmt.Sprint("v", c.ID)
	default:
		return fmt.Sprint("c", c.ID)
	}
}

// isAt reports whether a review comment is on exactly these lines.
func (c comment) isAt(l scorecard.Location) bool {
	return l == scorecard.Location{Path: c.Path, StartLine: cmp.Or(c.StartLine, c.Line), EndLine: c.Line}
}

func (c *Client) comments(ctx context.Context, number int) ([]comment, error) {
	return list[comment](ctx, c, c.path("issues/%d/comments", number))
}

// reviews returns the body of each review that was submitted.
func (c *Client) reviews(ctx context.Context, number int) (bodies []comment, err error) {
	all, err := list[reviewJSON](ctx, c, c.path("pulls/%d/reviews", number))
	for _, r := range all {
		if !r.pending() {
			bodies = append(bodies, r.body())
		}
	}
	return bodies, err
}

func (c *Client) reviewComments(ctx context.Context, number int) ([]comment, error) {
	all, err := list[comment](ctx, c, c.path("pulls/%d/comments", number))
	for i := range all {
		all[i].onDiff = true
	}
	return all, err
}
