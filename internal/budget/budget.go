// Package budget counts, estimates and prices tokens, and keeps a run's requests within max-tokens and max-cost.
package budget

import (
	"context"
	"sync"
)

// Budget is shared by all the requests of a run. It is safe for concurrent use.
type Budget struct {
	limits Limits

	mu       sync.Mutex
	spent    Amount
	reserved map[*Reservation]Amount
	// released is closed, and replaced, whenever a reservation ends.
	released chan struct{}
}

// New returns a budget of which nothing is spent.
func New(l Limits) *Budget {
	return &Budget{limits: l, reserved: map[*Reservation]Amount{}, released: make(chan struct{})}
}

// Reservation is a request's estimate, set aside until it is committed.
type Reservation struct{ budget *Budget }

// Reserve sets a request's estimate aside, in place of an earlier reservation if one is given. If it does not
// fit, it waits for those in flight, which may cost less than they reserved. The error is that of Fits, or ctx's.
func (b *Budget) Reserve(ctx context.Context, r Request, instead *Reservation) (*Reservation, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release(instead)
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := b.limits.Fits(b.spent, r); err != nil {
			return nil, err
		}
		if b.limits.Fits(b.used(), r) == nil {
			reservation := &Reservation{b}
			b.reserved[reservation] = b.limits.amount(r)
			return reservation, nil
		}
		released := b.released
		b.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
		}
		b.mu.Lock()
	}
}

// used is what is spent or reserved.
func (b *Budget) used() Amount {
	total := b.spent
	for _, amount := range b.reserved {
		total = total.plus(amount)
	}
	return total
}

func (b *Budget) release(r *Reservation) {
	if _, reserved := b.reserved[r]; reserved {
		delete(b.reserved, r)
		close(b.released)
		b.released = make(chan struct{})
	}
}

// Commit replaces the estimate with what was spent.
func (r *Reservation) Commit(s Spent) {
	b := r.budget
	dollars, _ := b.limits.Prices.Cost(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = b.spent.plus(Amount{max(s.In, 0) + max(s.Out, 0), dollars})
	b.release(r)
}
