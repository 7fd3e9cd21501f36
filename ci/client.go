package ci

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v60/github"
	"golang.org/x/oauth2"
)

// actionsBot is the author of what GITHUB_TOKEN writes.
const actionsBot = "github-actions[bot]"

// Client reads from one repository on GitHub.
type Client struct {
	api         *github.Client
	owner, repo string
	graphQL     string
}

// Client returns a client for the workflow's repository, at the API that the runner names.
func (r *Runner) Client(token string) (*Client, error) {
	var rt http.RoundTripper = newTransport()
	if token != "" {
		rt = &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), Base: rt}
	}
	c := &Client{api: github.NewClient(&http.Client{Transport: rt}), graphQL: r.getenv("GITHUB_GRAPHQL_URL")}
	c.owner, c.repo, _ = strings.Cut(r.getenv("GITHUB_REPOSITORY"), "/")
	// WithEnterpriseURLs would guess at a path that the runner already gives.
	base, err := url.Parse(strings.TrimRight(r.getenv("GITHUB_API_URL"), "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	c.api.BaseURL = base
	return c, nil
}

// get decodes into a type of ours, for the answers that hold a repository.
func get[T any](ctx context.Context, c *Client, path string) (T, error) {
	var into T
	req, err := c.api.NewRequest(http.MethodGet, "repos/"+c.owner+"/"+c.repo+"/"+path, nil)
	if err == nil {
		_, err = c.api.Do(ctx, req, &into)
	}
	return into, err
}

// allPages calls list until no page is left.
func allPages[T any](list func(github.ListOptions) ([]T, *github.Response, error)) (all []T, err error) {
	for page := (github.ListOptions{PerPage: 100}); ; {
		items, resp, err := list(page)
		if err != nil {
			return nil, err
		}
		if all, page.Page = append(all, items...), resp.NextPage; page.Page == 0 {
			return all, nil
		}
	}
}

// PullRequest returns a pull request as it is now.
func (c *Client) PullRequest(ctx context.Context, number int) (*PullRequest, error) {
	pull, err := get[pullJSON](ctx, c, fmt.Sprintf("pulls/%d", number))
	if err != nil {
		return nil, fmt.Errorf("pull request %d cannot be read (check the number, and that the job has `pull-requests: read`): %w", number, err)
	}
	return pull.pullRequest(), nil
}

// MergeBase returns the merge base of two commits, which a shallow checkout cannot tell.
func (c *Client) MergeBase(ctx context.Context, a, b string) (string, error) {
	comparison, err := get[struct {
		Commit struct{ SHA string } `json:"merge_base_commit"`
	}](ctx, c, "compare/"+a+"..."+b+"?per_page=1")
	if err == nil && comparison.Commit.SHA == "" {
		err = fmt.Errorf("GitHub names no merge base of %s and %s", a, b)
	}
	return comparison.Commit.SHA, err
}

func (c *Client) comments(ctx context.Context, number int) ([]*github.IssueComment, error) {
	return allPages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.repo, number, &github.IssueListCommentsOptions{ListOptions: page})
	})
}

// login returns the author of what this token writes. GET /user refuses an app's token, but GraphQL answers any.
func (c *Client) login(ctx context.Context) string {
	if c.graphQL == "" {
		return actionsBot
	}
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	req, err := c.api.NewRequest(http.MethodPost, c.graphQL, map[string]string{"query": "{viewer{login}}"})
	if err == nil {
		_, err = c.api.Do(ctx, req, &answer)
	}
	if err != nil || answer.Data.Viewer.Login == "" {
		return actionsBot
	}
	return answer.Data.Viewer.Login
}
