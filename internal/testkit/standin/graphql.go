package standin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type graphQuery struct {
	Query     string
	Variables struct{ IDs []string }
}

type graphError struct {
	Message string `json:"message"`
}

// graphQL answers `viewer`, and `nodes` of comments. As on GitHub, a failure comes with status 200.
func (g *GitHub) graphQL(_ http.Header, _ *http.Request, in graphQuery) (raw, *refusal) {
	switch {
	case strings.Contains(in.Query, "viewer"):
		return raw(`{"data":{"viewer":{"login":` + toJSON(g.Login) + `}}}`), nil
	case !strings.Contains(in.Query, "nodes(ids: $ids)"):
		return `{"errors":[{"message":"The query is not known."}]}`, nil
	case len(in.Variables.IDs) > 100:
		return `{"errors":[{"message":"You may not provide more than 100 node ids."}]}`, nil
	}
	comments := slices.Concat(g.Comments, g.ReviewComments)
	for _, r := range g.Submitted {
		comments = append(comments, r.Comment)
	}
	var nodes []string
	var failures []graphError
	for _, id := range in.Variables.IDs {
		if i := slices.IndexFunc(comments, func(c *Comment) bool { return c.NodeID == id }); i >= 0 {
			nodes = append(nodes, comments[i].node())
			continue
		}
		nodes = append(nodes, "null")
		failures = append(failures, graphError{fmt.Sprintf("Could not resolve to a node with the global id of '%s'", id)})
	}
	return raw(fmt.Sprintf(`{"data":{"nodes":[%s]},"errors":%s}`, strings.Join(nodes, ","), toJSON(failures))), nil
}

// node names a bot without "[bot]", and has no editor for "ghost", which stands for a deleted account.
func (c *Comment) node() string {
	edited, editor := "null", "null"
	if c.Editor != "" {
		edited = toJSON(c.Updated)
	}
	if c.Editor != "" && c.Editor != "ghost" {
		editor = fmt.Sprintf(`{"login":%q}`, strings.TrimSuffix(c.Editor, "[bot]"))
	}
	return fmt.Sprintf(`{"id":%q,"lastEditedAt":%s,"editor":%s}`, c.NodeID, edited, editor)
}
