package standin

import (
	"fmt"
	"net/http"
	"time"
)

// RateLimit allows so many requests in each window, which starts with the first. The zero RateLimit allows all.
type RateLimit struct {
	Requests int
	Window   time.Duration
	// Secondary has it answer as GitHub's secondary limit does, with Retry-After, and not as the hourly one.
	Secondary bool
	// Refused counts the requests that it turned away.
	Refused int

	used  int
	reset time.Time
}

// admit sets the limit's headers, and returns nil if a request may go on.
func (l *RateLimit) admit(h http.Header) *refusal {
	if l.Requests == 0 {
		return nil
	}
	if now := time.Now(); now.After(l.reset) {
		l.used, l.reset = 0, now.Add(l.Window).Truncate(time.Second).Add(time.Second)
	}
	l.used++
	if !l.Secondary {
		h.Set("X-Ratelimit-Limit", fmt.Sprint(l.Requests))
		h.Set("X-Ratelimit-Remaining", fmt.Sprint(max(l.Requests-l.used, 0)))
		h.Set("X-Ratelimit-Reset", fmt.Sprint(l.reset.Unix()))
	}
	if l.used <= l.Requests {
		return nil
	}
	l.Refused++
	if l.Secondary {
		h.Set("Retry-After", fmt.Sprint(int(time.Until(l.reset).Seconds())+1))
		return &refusal{http.StatusTooManyRequests, "You have exceeded a secondary rate limit."}
	}
	return &refusal{http.StatusForbidden, "API rate limit exceeded."}
}
