package standin

import (
	"cmp"
	"net/http"
	"slices"
	"unicode/utf8"
)

// Check is a check run.
type Check struct {
	ID         int64   `json:"id"`
	Name       *string `json:"name"`
	Head       string  `json:"head_sha"`
	ExternalID string  `json:"external_id"`
	DetailsURL string  `json:"details_url"`
	Status     string  `json:"status"`
	Conclusion string  `json:"conclusion"`
	Output     *Output `json:"output"`
	// Annotations holds those of every request.
	Annotations []Annotation `json:"-"`
}

// Output is a check run's text.
type Output struct {
	Title   string `json:"title"`
	Summary string `json:"summary"`
	Count   int    `json:"annotations_count"`
}

type checkRequest struct {
	Check
	Output *outputRequest `json:"output"`
}

type outputRequest struct {
	Title, Summary *string
	Annotations    []Annotation
}

// Annotation is a note on some lines.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"`
	Title     string `json:"title"`
	Message   string `json:"message"`
}

func (o *outputRequest) validate() *refusal {
	switch {
	case o == nil:
		return nil
	case o.Title == nil || o.Summary == nil:
		return invalid("output needs a title and a summary")
	case len(*o.Summary) > 65_535:
		return invalid("the summary has %d bytes, and only 65535 are allowed", len(*o.Summary))
	case len(o.Annotations) > 50:
		return invalid("%d annotations, and only 50 are allowed", len(o.Annotations))
	}
	for _, a := range o.Annotations {
		if a.Path == "" || a.StartLine < 1 || a.EndLine < a.StartLine || !slices.Contains([]string{"notice", "warning", "failure"}, a.Level) ||
			a.Message == "" || len(a.Message) > 64<<10 || utf8.RuneCountInString(a.Title) > 255 {
			return invalid("invalid annotation at %s:%d", a.Path, a.StartLine)
		}
	}
	return nil
}

func (c *Check) apply(in checkRequest) *refusal {
	conclusions := []string{"", "success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"}
	switch refused := in.Output.validate(); {
	case refused != nil:
		return refused
	case in.Name != nil && *in.Name == "":
		return invalid("name cannot be empty")
	case !slices.Contains(conclusions, in.Conclusion), in.Status == "completed" && in.Conclusion == "":
		return invalid("invalid conclusion %q", in.Conclusion)
	}
	c.Status = cmp.Or(in.Status, c.Status)
	c.Conclusion = cmp.Or(in.Conclusion, c.Conclusion)
	if c.Conclusion != "" {
		c.Status = "completed"
	}
	if in.Output != nil {
		c.Annotations = append(c.Annotations, in.Output.Annotations...)
		c.Output = &Output{Title: *in.Output.Title, Summary: *in.Output.Summary, Count: len(c.Annotations)}
	}
	return nil
}

func (g *GitHub) createCheck(_ http.Header, _ *http.Request, in checkRequest) (*Check, *refusal) {
	if kind, _ := g.git("cat-file", "-t", in.Head); kind != "commit" || in.Name == nil {
		return nil, invalid("a name and a commit are required")
	}
	c := &Check{ID: g.nextID(), Name: in.Name, Head: in.Head, ExternalID: in.ExternalID, DetailsURL: in.DetailsURL, Status: "queued", Output: &Output{}}
	if refused := c.apply(in); refused != nil {
		return nil, refused
	}
	g.Checks = append(g.Checks, c)
	return c, nil
}

func (g *GitHub) getCheck(_ http.Header, r *http.Request, _ nothing) (*Check, *refusal) {
	if i := slices.IndexFunc(g.Checks, func(c *Check) bool { return c.ID == pathID(r) }); i >= 0 {
		return g.Checks[i], nil
	}
	return nil, notFound
}

func (g *GitHub) updateCheck(h http.Header, r *http.Request, in checkRequest) (*Check, *refusal) {
	c, refused := g.getCheck(h, r, nothing{})
	if refused != nil {
		return nil, refused
	}
	return c, c.apply(in)
}

func (g *GitHub) listChecks(_ http.Header, r *http.Request, _ nothing) (raw, *refusal) {
	runs := slices.DeleteFunc(append([]*Check{}, g.Checks...), func(c *Check) bool {
		return c.Head != r.PathValue("sha") || *c.Name != cmp.Or(r.FormValue("check_name"), *c.Name)
	})
	return raw(`{"check_runs":` + toJSON(runs) + "}"), nil
}
