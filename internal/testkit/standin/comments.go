package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Comment is a comment on the pull request, or with a Path on its diff.
type Comment struct {
	ID     int64  `json:"id"`
	NodeID string `json:"node_id"`
	Body   string `json:"body"`
	User   struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"user"`
	Path      string `json:"path,omitempty"`
	StartLine int    `json:"start_line,omitempty"`
	Line      int    `json:"line,omitempty"`
	Commit    string `json:"commit_id,omitempty"`
	// Thread is the review comment that this one answers.
	Thread    int64     `json:"in_reply_to_id,omitempty"`
	Created   time.Time `json:"created_at,omitzero"`
	Updated   time.Time `json:"updated_at,omitzero"`
	Reactions []string  `json:"-"`
	// Editor last edited it, or is "" if nobody has. Only GraphQL tells.
	Editor string `json:"-"`
}

// Say adds a comment by login.
func (g *GitHub) Say(login, body string) *Comment {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.add(&g.Comments, login, Comment{Body: body})
}

// Reply adds an answer by login to the thread that a review comment began.
func (g *GitHub) Reply(to *Comment, login, body string) *Comment {
	return g.add(&g.ReviewComments, login, Comment{Body: body, Path: to.Path, Thread: to.ID})
}

// Edit is EditAs by the comment's author.
func (c *Comment) Edit(body string) { c.EditAs(c.User.Login, body) }

// EditAs has login change a comment, as anyone with write permission can.
func (c *Comment) EditAs(login, body string) {
	c.Body, c.Editor = body, login
	c.Updated = time.Now()
}

func (g *GitHub) add(to *[]*Comment, login string, c Comment) *Comment {
	c.ID = g.nextID()
	c.User.Login = login
	c.User.Type = "User"
	if strings.HasSuffix(login, "[bot]") {
		c.User.Type = "Bot"
	}
	c.NodeID = fmt.Sprint("IC_", c.ID)
	c.Created = time.Now()
	c.Updated = c.Created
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
		return pageOf(*comments, g.URL, h, r), nil
	}
}

// pageOf returns the page that a request asks for, and links to the next.
func pageOf[T any](all []T, server string, h http.Header, r *http.Request) []T {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	from, to := min((page-1)*size, len(all)), min(page*size, len(all))
	if to < len(all) {
		next := r.URL.Query()
		next.Set("page", strconv.Itoa(page+1))
		h.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, server, r.URL.Path, next.Encode()))
	}
	return append([]T{}, all[from:to]...)
}

func (g *GitHub) edit(comments *[]*Comment) func(http.Header, *http.Request, Comment) (*Comment, *refusal) {
	return func(_ http.Header, r *http.Request, in Comment) (*Comment, *refusal) {
		c, refused := find(*comments, r)
		refused = cmp.Or(refused, validateBody(in.Body))
		if refused != nil {
			return nil, refused
		}
		c.EditAs(g.Login, in.Body)
		return c, nil
	}
}

func (g *GitHub) deleteComment(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	c, refused := find(g.Comments, r)
	g.Comments = slices.DeleteFunc(g.Comments, func(other *Comment) bool { return other == c })
	return "", refused
}

func find(comments []*Comment, r *http.Request) (*Comment, *refusal) {
	if i := slices.IndexFunc(comments, func(c *Comment) bool { return c.ID == pathID(r) }); i >= 0 {
		return comments[i], nil
	}
	return nil, notFound
}

type reaction struct{ Content string }

// react keeps one reaction of each kind.
func (g *GitHub) react(comments *[]*Comment) func(http.Header, *http.Request, reaction) (reaction, *refusal) {
	return func(_ http.Header, r *http.Request, in reaction) (reaction, *refusal) {
		c, refused := find(*comments, r)
		switch {
		case refused != nil:
			return in, refused
		case !slices.Contains(strings.Fields("+1 -1 laugh confused heart hooray rocket eyes"), in.Content):
			return in, invalid("%q is not a reaction", in.Content)
		case !slices.Contains(c.Reactions, in.Content):
			c.Reactions = append(c.Reactions, in.Content)
		}
		return in, nil
	}
}

func (g *GitHub) createReply(_ http.Header, r *http.Request, in Comment) (*Comment, *refusal) {
	to, refused := find(g.ReviewComments, r)
	refused = cmp.Or(refused, validateBody(in.Body))
	if refused != nil {
		return nil, refused
	}
	if to.Thread != 0 {
		return nil, invalid("only the first comment of a thread takes replies")
	}
	return g.Reply(to, g.Login, in.Body), nil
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
