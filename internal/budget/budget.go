// Package budget keeps a run's requests within max-tokens and max-cost.
package budget

import (
	"context"
	"fmt"
	"sync"
)

const (
	// opinionTokens is about what a second opinion's first request takes.
	opinionTokens = 8000
)

// Request is a request that is about to be made.
type Request struct {
	// Model is empty if Codex has yet to choose it.
	Model  string
	Tokens int
	// Review says that it must leave the kept share alone.
	Review bool
}

// Spent is what a request really took. In includes Cached.
type Spent struct{ In, Cached, Out int }

type amount struct {
	tokens  int
	dollars float64
}

func (a amount) plus(b amount) amount { return amount{a.tokens + b.tokens, a.dollars + b.dollars} }

// Budget is shared by all the requests of a run. It is safe for concurrent use.
type Budget struct {
	limit  amount
	prices Pricer

	mu    sync.Mutex
	spent amount
	held  map[*Hold]amount
	// settled is closed, and replaced, whenever a hold ends.
	settled chan struct{}
}

// Pricer prices a model's tokens.
type Pricer interface {
	Cost(model string, in, cached, out int) (dollars float64, known bool)
}

// Limits is what a run may spend.
type Limits struct {
	Tokens  int
	Dollars float64
	Prices  Pricer
}

// New returns a budget of which nothing is spent.
func New(l Limits) *Budget {
	return &Budget{limit: amount{l.Tokens, l.Dollars}, prices: l.Prices, held: map[*Hold]amount{}, settled: make(chan struct{})}
}

// Hold is a request's estimate, set aside until it is settled.
type Hold struct {
	budget *Budget
	model  string
}

// Refusal says, in a whole sentence, why a request may not be made.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Hold sets a request's estimate aside, in place of an earlier hold if one is given. If it does not fit,
// it waits for those in flight, which may cost less than was held. The error is a Refusal, or ctx's.
func (b *Budget) Hold(ctx context.Context, r Request, instead *Hold) (*Hold, error) {
	dollars, priced := b.prices.Cost(r.Model, max(r.Tokens-answerTokens, 0), 0, answerTokens)
	estimate := amount{r.Tokens, dollars}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release(instead)
	if b.limit.dollars > 0 && r.Model != "" && !priced {
		return nil, Refusal(fmt.Sprintf("The model `%s` has no entry in `prices`, so `max-cost` could not be kept.", r.Model))
	}
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		total := b.spent.plus(estimate)
		if refusal := b.refuse(total, r); refusal != "" {
			return nil, refusal
		}
		for _, held := range b.held {
			total = total.plus(held)
		}
		if b.refuse(total, r) == "" {
			h := &Hold{b, r.Model}
			b.held[h] = estimate
			return h, nil
		}
		settled := b.settled
		b.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
		b.mu.Lock()
	}
}

func (b *Budget) refuse(total amount, r Request) Refusal {
	tokens, dollars, why := float64(b.limit.tokens), b.limit.dollars, ""
	if r.Review {
		opinion, _ := b.prices.Cost(r.Model, opinionTokens-answerTokens, 0, answerTokens)
		tokens, dollars, why = forReviews(tokens, opinionTokens), forReviews(dollars, opinion), ", of which a share is kept for second opinions"
	}
	switch {
	case float64(total.tokens) > tokens:
		return Refusal(fmt.Sprintf("The next request did not fit in the budget of %d tokens%s.", b.limit.tokens, why))
	case b.limit.dollars > 0 && total.dollars > dollars:
		return Refusal(fmt.Sprintf("The next request did not fit in the budget of $%g%s.", b.limit.dollars, why))
	default:
		return ""
	}
}

// forReviews is what reviews may take of a limit. They leave a tenth for second opinions and
// rechecks, or enough for one if that is more, unless the limit is so small that it would starve them.
func forReviews(limit, opinion float64) float64 { return min(0.9*limit, max(limit-opinion, 2*opinion)) }

func (b *Budget) release(h *Hold) {
	if _, held := b.held[h]; held {
		delete(b.held, h)
		close(b.settled)
		b.settled = make(chan struct{})
	}
}

// Settle replaces the estimate with what was spent.
func (h *Hold) Settle(s Spent) {
	b := h.budget
	dollars, _ := b.prices.Cost(h.model, s.In, s.Cached, s.Out)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = b.spent.plus(amount{max(s.In, 0) + max(s.Out, 0), max(dollars, 0)})
	b.release(h)
}
