package ci

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	firstBackoff, longestBackoff = 300 * time.Millisecond, 5 * time.Second
	// usualRetrying is how long a call is repeated, and shortRetrying how long once GitHub is known to be down.
	usualRetrying, shortRetrying = time.Minute, 2 * time.Second
	usualTimeout, shortTimeout   = 30 * time.Second, 10 * time.Second
	// longestWait is how long a rate limit may hold up the job. The hourly limit can be far longer.
	longestWait = 3 * time.Minute
	// watchedRetrying is how long a call is repeated while a person waits for it.
	watchedRetrying = 10 * time.Second
	// mostWaits is how many rate limits in a row a watched call waits out.
	mostWaits = 10
)

// retrier is shared by a client's calls, so that a long outage costs one minute, and not one for each call.
type retrier struct {
	// watcher, if there is one, is told of each rate limit, which is then waited out however long it is.
	watcher func(wait time.Duration)

	mu     sync.Mutex
	gaveUp time.Time
}

// down reports whether a call has lately run out of patience.
func (p *retrier) down() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.gaveUp) < usualRetrying
}

func (p *retrier) requestTimeout() time.Duration {
	if p.down() {
		return shortTimeout
	}
	return usualTimeout
}

// retry repeats attempt while its failure is temporary, and returns the last one.
func (p *retrier) retry(ctx context.Context, attempt func() error) error {
	if p.watcher != nil {
		return p.retryWatched(ctx, attempt)
	}
	return p.retryFor(ctx, usualRetrying, attempt)
}

// retryWatched keeps rate limits from retryFor, so that a wait does not count as an outage.
func (p *retrier) retryWatched(ctx context.Context, attempt func() error) error {
	for waits := 0; ; waits++ {
		var limit *rateLimited
		err := p.retryFor(ctx, watchedRetrying, func() error {
			err := attempt()
			if limited, ok := errors.AsType[rateLimited](err); ok {
				limit = &limited
				return nil
			}
			return err
		})
		if limit == nil {
			return err
		}
		if waits == mostWaits {
			return *limit
		}
		wait := max(limit.wait, time.Second)
		p.watcher(wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return *limit
		}
	}
}

func (p *retrier) retryFor(ctx context.Context, patience time.Duration, attempt func() error) error {
	began := time.Now()
	for backoff := firstBackoff; ; backoff = min(2*backoff, longestBackoff) {
		err := attempt()
		if !temporary(err) || ctx.Err() != nil {
			return err
		}
		limit, longest := patience, longestWait
		if p.down() {
			limit, longest = shortRetrying, shortRetrying
		}
		limited, _ := errors.AsType[rateLimited](err)
		if limited.wait > longest {
			return err
		}
		if time.Since(began) >= limit {
			p.mu.Lock()
			p.gaveUp = time.Now()
			p.mu.Unlock()
			return err
		}
		select {
		case <-time.After(max(backoff, limited.wait)):
		case <-ctx.Done():
			return err
		}
	}
}

// writeOnce repeats a write that failed, unless stored finds that GitHub kept it anyway.
func (p *retrier) writeOnce(ctx context.Context, write func() error, stored func() (bool, error)) error {
	unsure := false
	return p.retry(ctx, func() error {
		if unsure {
			if found, err := stored(); found || err != nil {
				return err
			}
		}
		err := write()
		if _, limited := errors.AsType[rateLimited](err); !limited {
			unsure = true
		}
		return err
	})
}
