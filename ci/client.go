package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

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
	// attempt is the one that this process is part of.
	attempt attempt
	retrier *retrier
	viewer  *atomic.Pointer[string]
}

// Client returns a client for the workflow's repository, at the API that the runner names.
func (r *Runner) Client(token string) (*Client, error) {
	c, err := newClient(r.getenv("GITHUB_API_URL"), token, &retrier{})
	if err != nil {
		return nil, err
	}
	c.graphQL, c.attempt = r.getenv("GITHUB_GRAPHQL_URL"), r.attempt()
	return c.in(r.getenv("GITHUB_REPOSITORY")), nil
}

func newClient(address, token string, shared *retrier) (*Client, error) {
	var rt http.RoundTripper = &transport{retrier: shared, hasToken: token != ""}
	if token != "" {
		rt = &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), Base: rt}
	}
	c := &Client{api: github.NewClient(&http.Client{Transport: rt}), retrier: shared, viewer: new(atomic.Pointer[string])}
	// WithEnterpriseURLs would guess at a path that the runner already gives.
	base, err := url.Parse(strings.TrimRight(address, "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	c.api.BaseURL = base
	return c, nil
}

// in returns a client for the repository owner/name, which shares this one's connection.
func (c *Client) in(repository string) *Client {
	other := *c
	other.owner, other.repo, _ = strings.Cut(repository, "/")
	return &other
}

// path returns the API path of something in the repository.
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.owner + "/" + c.repo + "/" + fmt.Sprintf(format, args...)
}

// call decodes the answer into a type of ours. go-github v60's own fail on some repositories, and lack some fields.
func (c *Client) call(ctx context.Context, method, path string, body, into any) (*github.Response, error) {
	req, err := c.api.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	return c.api.Do(ctx, req, into)
}

func get[T any](ctx context.Context, c *Client, path string) (into T, err error) {
	_, err = c.call(ctx, http.MethodGet, path, nil, &into)
	return into, err
}

// list gets every page.
func list[T any](ctx context.Context, c *Client, path string) (all []T, err error) {
	for page := 1; page != 0; {
		var items []T
		resp, err := c.call(ctx, http.MethodGet, fmt.Sprintf("%s?per_page=100&page=%d", path, page), nil, &items)
		if err != nil {
			return nil, err
		}
		all, page = append(all, items...), resp.NextPage
	}
	return all, nil
}

// PullRequest returns a pull request as it is now.
func (c *Client) PullRequest(ctx context.Context, number int) (*PullRequest, error) {
	pull, err := get[pullJSON](ctx, c, c.path("pulls/%d", number))
	if denied(err) {
		return nil, fmt.Errorf("pull request %d cannot be read (check the number, and that the job has `pull-requests: read`): %w", number, err)
	} else if err != nil {
		return nil, fmt.Errorf("pull request %d cannot be read: %w", number, err)
	}
	return pull.pullRequest(), nil
}

// mergeBase returns the merge base of two commits, which a shallow checkout cannot tell.
func (c *Client) mergeBase(ctx context.Context, a, b string) (string, error) {
	comparison, err := get[struct {
		Commit struct{ SHA string } `json:"merge_base_commit"`
	}](ctx, c, c.path("compare/%s...%s?per_page=1", a, b))
	if err == nil && comparison.Commit.SHA == "" {
		err = fmt.Errorf("GitHub names no merge base of %s and %s", a, b)
	}
	return comparison.Commit.SHA, err
}

// login returns the author of what this token writes. GET /user refuses an app's token, but GraphQL answers any.
// It asks once, and with an error the login is a guess.
func (c *Client) login(ctx context.Context) (string, error) {
	if known := c.viewer.Load(); known != nil {
		return *known, nil
	}
	if c.graphQL == "" {
		return actionsBot, nil
	}
	var answer struct {
		Data   struct{ Viewer struct{ Login string } }
		Errors []struct{ Message string }
	}
	_, err := c.call(ctx, http.MethodPost, c.graphQL, map[string]string{"query": "{viewer{login}}"}, &answer)
	login := cmp.Or(answer.Data.Viewer.Login, actionsBot)
	if len(answer.Errors) > 0 && strings.Contains(answer.Errors[0].Message, "rate limit") { // it comes with status 200
		err = errors.New(answer.Errors[0].Message)
	}
	if err != nil && status(err) == 0 {
		return login, fmt.Errorf("asking whose token this is: %w", err)
	}
	c.viewer.Store(&login)
	return login, nil
}
