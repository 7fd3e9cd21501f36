package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Why a Reader got nothing, where its user can mend it.
var (
	ErrBadToken = errors.New("GitHub does not accept the token")
	ErrUnseen   = errors.New("it does not exist, or the token may not read it")
)

// Reader reads what earlier runs posted, from outside the job that reviews. It writes nothing, and waits out any rate limit.
type Reader struct {
	client *Client
	logins []string
}

// ReaderConfig says where a Reader asks, and whose comments are ours.
type ReaderConfig struct {
	// Address is the API's.
	Address, Token string
	// Logins count besides github-actions[bot].
	Logins []string
	// Waiting is told how long a rate limit will last.
	Waiting func(time.Duration)
}

// NewReader makes no request.
func NewReader(cfg ReaderConfig) (*Reader, error) {
	client, err := newClient(cfg.Address, cfg.Token, &retrier{watcher: cfg.Waiting})
	if err != nil {
		return nil, err
	}
	if base := client.api.BaseURL; base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("GITHUB_API_URL is no address such as https://HOST/api/v3")
	}
	return &Reader{client, append([]string{actionsBot}, cfg.Logins...)}, nil
}

// Summary is a summary comment of ours.
type Summary struct {
	PullRequest int
	// Review stands for the review's name. A pull request has one summary for each, or two after first runs that posted at once.
	Review string
	// Ledger is as in Discussion.
	Ledger  string
	Updated time.Time
}

// summaryMarker matches only a summary. A reply of ours, which may quote anyone, has another.
var summaryMarker = regexp.MustCompile(`^` + markerStart + `([0-9a-f]{12}) -->`)

// isLoginOf reports whether a login that someone typed is an author's. It may be in any case, and lack an app's "[bot]".
func isLoginOf(typed, author string) bool {
	return strings.EqualFold(author, typed) || strings.EqualFold(author, typed+"[bot]")
}

// summary goes by the author, because anyone can paste a marker.
func (r *Reader) summary(c comment, number int) (_ Summary, ours bool) {
	wrote := func(login string) bool { return isLoginOf(login, c.User.Login) }
	m := summaryMarker.FindStringSubmatch(c.Body)
	if m == nil || !slices.ContainsFunc(r.logins, wrote) {
		return Summary{}, false
	}
	s := parseSummary(c.Body[len(m[0]):])
	return Summary{PullRequest: number, Review: m[1], Ledger: s.ledger, Updated: c.Updated}, true
}

// pullRequest returns a pull request of the repository owner/name, as it is now.
func (r *Reader) pullRequest(ctx context.Context, repository string, number int) (*PullRequest, error) {
	c := r.client.in(repository)
	pull, err := get[pullJSON](ctx, c, c.path("pulls/%d", number))
	if err != nil {
		return nil, plainly(err)
	}
	return pull.pullRequest(), nil
}

// SummariesSince lists a repository's comments that were last written at or after since. It hands over each page's summaries,
// with the number of comments read so far, and keeps none. A comment that is edited meanwhile can make another come twice.
func (r *Reader) SummariesSince(ctx context.Context, repository string, since time.Time, take func(page []Summary, read int)) error {
	c := r.client.in(repository)
	// In the order of their last edit, a run that ended meanwhile would push a comment onto a page that is already read.
	query := url.Values{"since": {since.UTC().Format(time.RFC3339)}, "sort": {"created"}, "direction": {"asc"}, "per_page": {"100"}}
	read := 0
	for page := 1; page != 0; {
		query.Set("page", strconv.Itoa(page))
		var comments []struct {
			comment
			Issue string `json:"issue_url"`
		}
		resp, err := c.call(ctx, http.MethodGet, c.path("issues/comments?%s", query.Encode()), nil, &comments)
		if page > 1 && status(err) == http.StatusUnprocessableEntity {
			return fmt.Errorf("GitHub lists no more than its first %d comments, so ask for a shorter period", read)
		} else if err != nil {
			return plainly(err)
		}
		var summaries []Summary
		for _, listed := range comments {
			number, _ := strconv.Atoi(path.Base(listed.Issue))
			if s, ours := r.summary(listed.comment, number); ours {
				summaries = append(summaries, s)
			}
		}
		read += len(comments)
		take(summaries, read)
		page = resp.NextPage
	}
	return nil
}

// Repositories returns, as owner/name, those of an organisation that the token can see.
func (r *Reader) Repositories(ctx context.Context, organisation string) (names []string, _ error) {
	all, err := list[struct {
		Name string `json:"full_name"`
	}](ctx, r.client, "orgs/"+organisation+"/repos")
	for _, repository := range all {
		names = append(names, repository.Name)
	}
	return names, plainly(err)
}

// plainly says why a request failed, without its address.
func plainly(err error) error {
	switch code := status(err); {
	case err == nil:
		return nil
	case code == http.StatusUnauthorized:
		return ErrBadToken
	case code == http.StatusNotFound:
		return ErrUnseen
	case code == http.StatusForbidden:
		return fmt.Errorf("%w (%s)", ErrUnseen, shortCause(err))
	case code != 0:
		return fmt.Errorf("GitHub answered %d: %s", code, shortCause(err))
	default:
		return cmp.Or(errors.Unwrap(err), err)
	}
}
