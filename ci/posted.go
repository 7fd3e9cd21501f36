package ci

import (
	"context"
	"fmt"
	"time"
)

// editSlack is how far a comment's two times can differ with no edit.
const editSlack = 5 * time.Second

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

	onDiff bool
}

// key tells comments apart. Those on the diff have ids of their own.
func (c comment) key() string {
	if c.onDiff {
		return fmt.Sprint("r", c.ID)
	}
	return fmt.Sprint("c", c.ID)
}

func (c comment) edited() bool { return c.Updated.Sub(c.Created) > editSlack }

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
