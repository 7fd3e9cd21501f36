package ci

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/google/go-github/v60/github"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries        = 3
	firstBackoff   = 300 * time.Millisecond
	requestTimeout = 30 * time.Second
	// longestWait is how long a rate limit may hold up the job. The hourly limit can be far longer.
	longestWait = 3 * time.Minute
)

// transport waits out rate limits, and repeats reads. A write that failed in
// another way may have been stored, so it is left to writeOnce.
type transport struct{ reads, writes http.RoundTripper }

func newTransport() transport {
	retrying := func(repeatable bool) http.RoundTripper {
		c := retryablehttp.NewClient()
		c.Logger, c.RetryMax, c.HTTPClient.Timeout, c.ErrorHandler = nil, retries, requestTimeout, retryablehttp.PassthroughErrorHandler
		c.CheckRetry = func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			if wait, limited := rateLimit(resp); limited {
				return wait <= longestWait, ctx.Err()
			}
			return repeatable && ctx.Err() == nil && (err != nil || resp.StatusCode >= 500), ctx.Err()
		}
		c.Backoff = func(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
			if resp != nil && resp.StatusCode < 500 {
				return waitFor(resp.Header)
			}
			return firstBackoff << attempt
		}
		return &retryablehttp.RoundTripper{Client: c}
	}
	return transport{retrying(true), retrying(false)}
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	next := t.writes
	if req.Method == http.MethodGet {
		next = t.reads
	}
	resp, err := next.RoundTrip(req)
	if err == nil && resp.StatusCode < 400 {
		// Seeing that none is left, go-github would fail later calls itself, and we would never get to wait.
		resp.Header.Del("X-Ratelimit-Reset")
	}
	return resp, err
}

// rateLimit tells a rate limit, which can be a 403 too, from a missing permission.
// See https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api.
func rateLimit(resp *http.Response) (wait time.Duration, limited bool) {
	if resp == nil || resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	body, _ := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return waitFor(resp.Header), resp.StatusCode == http.StatusTooManyRequests || resp.Header.Get("Retry-After") != "" ||
		resp.Header.Get("X-Ratelimit-Remaining") == "0" || bytes.Contains(body, []byte("rate limit"))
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

// status returns the HTTP status behind an error, or 0 if no answer came.
func status(err error) int {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	_, primary := errors.AsType[*github.RateLimitError](err)
	if _, secondary := errors.AsType[*github.AbuseRateLimitError](err); primary || secondary {
		return http.StatusTooManyRequests
	}
	return 0
}

// writeOnce repeats a write that failed with a 5xx or no answer, unless stored finds that GitHub kept it anyway.
func writeOnce(ctx context.Context, write func() error, stored func() (bool, error)) error {
	for attempt := 0; ; attempt++ {
		err := write()
		if code := status(err); err == nil || code != 0 && code < 500 {
			return err
		}
		select {
		case <-time.After(firstBackoff << attempt):
		case <-ctx.Done():
			return err
		}
		found, lookupErr := stored()
		if found {
			return nil
		}
		if lookupErr != nil || attempt == retries {
			return err
		}
	}
}

// repeatable is the stored of a write that does no harm when it is made twice.
func repeatable() (bool, error) { return false, nil }
