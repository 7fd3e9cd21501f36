package ci

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	editsQuery = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Comment { id lastEditedAt editor { login } } } }`
	// maxNodes is how many ids GitHub takes in one `nodes` query.
	maxNodes = 100
	// deletedAccount is what GitHub shows in place of an account that is gone.
	deletedAccount = "ghost"
)

// edit is the last change to a comment's text. It is zero for a comment that was never edited.
type edit struct {
	by string
	at time.Time
}

// byOther reports whether someone other than the comment's author wrote its text. GraphQL names a bot without "[bot]".
func (e edit) byOther(c comment) bool {
	return e.by != "" && !strings.EqualFold(e.by, strings.TrimSuffix(c.User.Login, "[bot]"))
}

// touched reports whether a comment may have been edited. Other things move its time too, and a review has none.
func (c comment) touched() bool { return c.isReview || !c.Updated.Equal(c.Created) }

// lastEdits returns the last edit of each comment, by its key. Anyone with write permission can edit
// any comment, and only GraphQL says who did. It asks only about those that were touched.
// A comment is missing from the result only if there is an error, and the others still hold then.
func (c *Client) lastEdits(ctx context.Context, comments ...comment) (map[string]edit, error) {
	edits := map[string]edit{}
	var touched []comment
	for _, one := range comments {
		if one.touched() {
			touched = append(touched, one)
		} else {
			edits[one.key()] = edit{}
		}
	}
	var failure error
	for batch := range slices.Chunk(touched, maxNodes) {
		answer, err := c.askEdits(ctx, batch)
		if err != nil {
			return edits, err
		}
		for _, one := range batch {
			if last, found := answer.of(one); found {
				edits[one.key()] = last
			} else {
				failure = cmp.Or(failure, answer.failure())
			}
		}
	}
	return edits, failure
}

// editsAnswer has a null node for a comment that is gone, or that the token may not read.
type editsAnswer struct {
	Data struct {
		Nodes []struct {
			ID           string
			LastEditedAt time.Time
			Editor       struct{ Login string }
		}
	}
	Errors []struct{ Message string }
}

func (c *Client) askEdits(ctx context.Context, comments []comment) (answer editsAnswer, err error) {
	if c.graphQL == "" {
		return answer, errors.New("GITHUB_GRAPHQL_URL is not set")
	}
	var request struct {
		Query     string `json:"query"`
		Variables struct {
			IDs []string `json:"ids"`
		} `json:"variables"`
	}
	request.Query = editsQuery
	for _, one := range comments {
		request.Variables.IDs = append(request.Variables.IDs, one.NodeID)
	}
	err = c.retrier.retry(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, c.graphQL, request, &answer)
		return err
	})
	return answer, err
}

func (a editsAnswer) of(c comment) (last edit, found bool) {
	for _, node := range a.Data.Nodes {
		if node.ID == "" || node.ID != c.NodeID {
			continue
		}
		if node.LastEditedAt.IsZero() && node.Editor.Login == "" {
			return edit{}, true
		}
		return edit{by: cmp.Or(node.Editor.Login, deletedAccount), at: node.LastEditedAt}, true
	}
	return edit{}, false
}

func (a editsAnswer) failure() error {
	if len(a.Errors) > 0 {
		return errors.New(a.Errors[0].Message)
	}
	return errors.New("GitHub's answer leaves the comment out")
}
