package ci

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/google/go-github/v60/github"
)

var errExpired = errors.New("the token has expired: GitHub accepted it earlier in this run, and now answers 401. " +
	"An app's token lasts an hour, so make it just before this step")

// rateLimited is a request that GitHub turned away, and so did not store.
type rateLimited struct{ wait time.Duration }

func (e rateLimited) Error() string {
	return fmt.Sprintf("GitHub's rate limit is reached, and it asks for a wait of %v", e.wait.Round(time.Second))
}

// transport repeats reads. A write that failed may have been stored, so it is left to writeOnce.
type transport struct {
	retrier  *retrier
	hasToken bool
	worked   atomic.Bool
}

func (t *transport) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	if req.Method != http.MethodGet {
		return t.send(req)
	}
	err = t.retrier.retry(req.Context(), func() error {
		resp, err = t.send(req) //nolint:bodyclose // the caller's to close
		return err
	})
	return resp, err
}

// send makes one attempt. Answers that call for patience become errors here, because
// go-github would remember a rate limit, and fail later calls without asking.
func (t *transport) send(req *http.Request) (*http.Response, error) {
	// Redirects are followed here, below the token's transport, so that the token stays with its host.
	resp, err := (&http.Client{Timeout: t.retrier.requestTimeout()}).Do(req)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the address
	}
	body, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	switch code := resp.StatusCode; {
	case err != nil:
		return nil, err
	case isRateLimit(resp, body):
		return nil, rateLimited{waitFor(resp.Header)}
	case code >= http.StatusInternalServerError:
		return nil, fmt.Errorf("GitHub answered %s", resp.Status)
	case code == http.StatusUnauthorized && t.hasToken && t.worked.Load():
		return nil, errExpired
	case code < http.StatusBadRequest:
		t.worked.Store(true)
	}
	resp.Header.Del("X-Ratelimit-Reset")
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// isRateLimit tells a rate limit, which can be a 403 too, from a missing permission.
// See https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api.
func isRateLimit(resp *http.Response, body []byte) bool {
	return resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusForbidden &&
		(resp.Header.Get("Retry-After") != "" || resp.Header.Get("X-Ratelimit-Remaining") == "0" || bytes.Contains(body, []byte("rate limit")))
}

func waitFor(header http.Header) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), 0) + time.Second
	}
	return time.Minute
}

// status returns the HTTP status with which GitHub refused a request, or 0 if err is no refusal.
func status(err error) int {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// shortCause is err in GitHub's words, if it has some, and without the request's address.
func shortCause(err error) string {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return refusal.Message
	}
	return cmp.Or(errors.Unwrap(err), err).Error()
}

// temporary reports whether another attempt may end otherwise.
func temporary(err error) bool { return err != nil && status(err) == 0 && !errors.Is(err, errExpired) }

// denied reports whether the token has no access. GitHub answers 404 for what a token may not see.
func denied(err error) bool {
	code := status(err)
	return code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusNotFound
}
