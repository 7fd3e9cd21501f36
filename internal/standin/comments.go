package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Comment is a comment on the pull request, or with a Path on its diff.
type Comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"user"`
	Path      string `json:"path,omitempty"`
	StartLine int    `json:"start_line,omitempty"`
	Line      int    `json:"line,omitempty"`
	Commit    string `json:"commit_id,omitempty"`
}

// Say adds a comment by login.
func (g *GitHub) Say(login, body string) { g.add(&g.Comments, login, Comment{Body: body}) }

func (g *GitHub) add(to *[]*Comment, login string, c Comment) *Comment {
	if c.ID, c.User.Login, c.User.Type = g.nextID(), login, "User"; strings.HasSuffix(login, "[bot]") {
		c.User.Type = "Bot"
	}
	*to = append(*to, &c)
	return &c
}

func validateBody(body string) *refusal {
	if n := utf8.RuneCountInString(body); n == 0 || n > 65_536 {
		return invalid("a body has %d characters, and must have 1 to 65536", n)
	}
	return nil
}

func (g *GitHub) list(comments *[]*Comment) func(http.Header, *http.Request, nothing) ([]*Comment, *refusal) {
	return func(h http.Header, r *http.Request, _ nothing) ([]*Comment, *refusal) {
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, page = min(cmp.Or(size, 30), 100), max(page, 1)
		from, to := min((page-1)*size, len(*comments)), min(page*size, len(*comments))
		if to < len(*comments) {
			h.Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, g.URL, r.URL.Path, size, page+1))
		}
		return append([]*Comment{}, (*comments)[from:to]...), nil
	}
}

func (g *GitHub) edit(comments *[]*Comment) func(http.Header, *http.Request, Comment) (*Comment, *refusal) {
	return func(_ http.Header, r *http.Request, in Comment) (*Comment, *refusal) {
		i := slices.IndexFunc(*comments, func(c *Comment) bool { return c.ID == pathID(r) })
		if i < 0 {
			return nil, notFound
		}
		if refused := validateBody(in.Body); refused != nil {
			return nil, refused
		}
		(*comments)[i].Body = in.Body
		return (*comments)[i], nil
	}
}

func (g *GitHub) createComment(_ http.Header, _ *http.Request, in Comment) (*Comment, *refusal) {
	if refused := validateBody(in.Body); refused != nil {
		return nil, refused
	}
	return g.add(&g.Comments, g.Login, in), nil
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// validatePlace wants a comment's lines within one hunk, on the head's side.
func (g *GitHub) validatePlace(c Comment) *refusal {
	diff, _ := g.git("diff", "--text", g.Base+"..."+c.Commit, "--", c.Path)
	if c.StartLine >= c.Line {
		return invalid("start_line must come before line")
	}
	for _, m := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		start, _ := strconv.Atoi(m[1])
		count, _ := strconv.Atoi(cmp.Or(m[2], "1"))
		if c.Path != g.RejectPath && cmp.Or(c.StartLine, c.Line) >= start && c.Line < start+count {
			return validateBody(c.Body)
		}
	}
	return invalid("Line could not be resolved")
}

func (g *GitHub) createReviewComment(_ http.Header, _ *http.Request, in Comment) (*Comment, *refusal) {
	if refused := g.validatePlace(in); refused != nil || in.Commit == "" {
		return nil, cmp.Or(refused, invalid("commit_id is required"))
	}
	return g.add(&g.ReviewComments, g.Login, in), nil
}

type review struct {
	Event, Body string
	Commit      string `json:"commit_id"`
	Comments    []Comment
}

// createReview stores nothing if one comment is bad.
func (g *GitHub) createReview(_ http.Header, _ *http.Request, in review) (raw, *refusal) {
	if in.Event != "COMMENT" || validateBody(in.Body) != nil {
		return "", invalid("a review needs an event and a body")
	}
	for i := range in.Comments {
		in.Comments[i].Commit = cmp.Or(in.Commit, g.Head)
		if refused := g.validatePlace(in.Comments[i]); refused != nil {
			return "", refused
		}
	}
	for _, c := range in.Comments {
		g.add(&g.ReviewComments, g.Login, c)
	}
	g.Reviews++
	return "{}", nil
}
