package ci

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/council-action/council-action/scorecard"
)

// comment is a comment on a pull request, or on its diff.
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

	onDiff bool
}

// key tells comments apart. Those on the diff have ids of their own.
func (c comment) key() string {
	if c.onDiff {
		return fmt.Sprint("r", c.ID)
	}
	return fmt.Sprint("c", c.ID)
}

// isAt reports whether a review comment is on exactly these lines.
func (c comment) isAt(l scorecard.Location) bool {
	return l == scorecard.Location{Path: c.Path, StartLine: cmp.Or(c.StartLine, c.Line), EndLine: c.Line}
}

func (c *Client) comments(ctx context.Context, number int) ([]comment, error) {
	return list[comment](ctx, c, c.path("issues/%d/comments", number))
}

func (c *Client) reviewComments(ctx context.Context, number int) ([]comment, error) {
	all, err := list[comment](ctx, c, c.path("pulls/%d/comments", number))
	for i := range all {
		all[i].onDiff = true
	}
	return all, err
}
