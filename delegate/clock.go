package delegate

import (
	"context"
	"sync"
	"time"
)

// clock is a delegation's timeout. It stands still while the delegation waits for us, and not for the model.
type clock struct {
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	// holds counts those who have stopped it, since heldAt.
	holds  int
	heldAt time.Time
}

// startClock returns a context that ends when the time is up.
func startClock(parent context.Context, limit time.Duration) (context.Context, *clock, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	c := &clock{timer: time.AfterFunc(limit, cancel), deadline: time.Now().Add(limit)}
	return ctx, c, func() {
		c.timer.Stop()
		cancel()
	}
}

func (c *clock) left() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holds > 0 {
		return c.deadline.Sub(c.heldAt)
	}
	return time.Until(c.deadline)
}

// hold stops the clock until resume is called.
func (c *clock) hold() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds++
	if c.holds == 1 {
		c.timer.Stop()
		c.heldAt = time.Now()
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.holds--
		if c.holds == 0 {
			c.deadline = c.deadline.Add(time.Since(c.heldAt))
			c.timer.Reset(time.Until(c.deadline))
		}
	}
}
