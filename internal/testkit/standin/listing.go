package standin

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// lastPage is where GitHub ends a listing of a repository's comments.
const lastPage = 300

// Listed is a comment as a repository's listing has it.
type Listed struct {
	*Comment
	IssueURL string `json:"issue_url"`
}

// SayOn adds a comment to any pull request of any repository, which exists from then on. Only the listings show it.
func (g *GitHub) SayOn(repository string, number int, login, body string) *Comment {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.add(new([]*Comment), login, Comment{Body: body})
	g.elsewhere[repository] = append(g.elsewhere[repository], g.listed(repository, number, c))
	return c
}

func (g *GitHub) listed(repository string, number int, c *Comment) Listed {
	return Listed{c, fmt.Sprintf("%s%s/repos/%s/issues/%d", g.URL, APIPath, repository, number)}
}

func (g *GitHub) listRepositoryComments(h http.Header, r *http.Request, _ nothing) ([]Listed, *refusal) {
	repository := strings.ToLower(r.PathValue("owner") + "/" + r.PathValue("repo"))
	stored, exists := g.elsewhere[repository]
	if !exists {
		return nil, notFound
	}
	since, err := time.Parse(time.RFC3339, cmp.Or(r.FormValue("since"), "1970-01-01T00:00:00Z"))
	if err != nil {
		return nil, invalid("The since parameter needs to be in ISO 8601 format")
	}
	if page, _ := strconv.Atoi(r.FormValue("page")); page > lastPage {
		return nil, invalid("pagination is limited for this resource")
	}
	all := slices.Clone(stored)
	if repository == Repository {
		for _, c := range g.Comments {
			all = append(all, g.listed(repository, PullNumber, c))
		}
	}
	all = slices.DeleteFunc(all, func(c Listed) bool { return c.Updated.Before(since) })
	slices.SortFunc(all, func(a, b Listed) int { return cmp.Compare(a.ID, b.ID) })
	if r.FormValue("sort") == "updated" {
		slices.SortStableFunc(all, func(a, b Listed) int { return a.Updated.Compare(b.Updated) })
	}
	if r.FormValue("sort") != "" && r.FormValue("direction") != "asc" {
		slices.Reverse(all)
	}
	return pageOf(all, g.URL, h, r), nil
}

type listedRepository struct {
	Name string `json:"full_name"`
	// Properties is as in RepositoryJSON.
	Properties map[string][]string `json:"custom_properties"`
}

func (g *GitHub) listRepositories(h http.Header, r *http.Request, _ nothing) (all []listedRepository, _ *refusal) {
	for _, name := range slices.Sorted(maps.Keys(g.elsewhere)) {
		if strings.HasPrefix(name, strings.ToLower(r.PathValue("org"))+"/") {
			all = append(all, listedRepository{name, map[string][]string{"teams": {"web"}}})
		}
	}
	if len(all) == 0 {
		return nil, notFound
	}
	return pageOf(all, g.URL, h, r), nil
}
