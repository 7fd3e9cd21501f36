// Package dispatch gets each delegation its result: from a shard, from an earlier run, or from a model within the budget.
package dispatch

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Delegator runs one delegation. Any number may run at once.
type Delegator interface {
	Run(ctx context.Context, task delegate.Task) delegate.Outcome
}

// Call is one delegation to be made.
type Call struct {
	Task delegate.Task
	// Files are all that it is about.
	Files []string
	// Tokens estimates its first request and answer.
	Tokens int
}

// Result is what became of a call.
type Result struct {
	delegate.Outcome
	// Withheld is why it was not made, or did not finish. Outcome is then empty.
	Withheld scorecard.Class `json:"withheld,omitempty"`
	Reused   bool            `json:"reused,omitempty"`
}

// Dispatcher runs the calls of one review.
type Dispatcher struct {
	Delegator              Delegator
	Store                  *Store
	Concurrency, MaxTokens int
	// Progress gets one line at a time.
	Progress func(line string)

	mu sync.Mutex
	// spent counts the tokens of finished calls, and reserved the estimates of running ones.
	spent, reserved int
}

// Run starts calls in order, and returns when each has a result. kind names them in the progress.
func (d *Dispatcher) Run(ctx context.Context, kind string, calls []Call) []Result {
	results := make([]Result, len(calls))
	var fresh []int
	for i, c := range calls {
		var known bool
		if results[i], known = d.Store.recall(c); !known {
			fresh = append(fresh, i)
		}
	}
	if len(calls) > 0 {
		d.Progress(fmt.Sprintf("%s: %d planned, %d to delegate", kind, len(calls), len(fresh)))
	}

	var running sync.WaitGroup
	slots, done := make(chan struct{}, d.Concurrency), 0
	for _, i := range fresh {
		slots <- struct{}{}
		if results[i].Withheld = d.admit(ctx, calls[i], &running); results[i].Withheld != "" {
			<-slots
			continue
		}
		running.Go(func() {
			defer func() { <-slots }()
			if results[i] = d.delegate(ctx, calls[i]); results[i].Withheld == "" {
				d.mu.Lock()
				defer d.mu.Unlock()
				done++
				d.spent, d.reserved = d.spent+cost(calls[i], results[i]), d.reserved-calls[i].Tokens
				d.Progress(fmt.Sprintf("  [%d/%d] %s", done, len(fresh), describe(calls[i], results[i])))
			}
		})
	}
	running.Wait()

	for i, c := range calls {
		d.Store.share(c, results[i])
	}
	return results
}

// admit reserves a call's estimate, or says why it must not start.
func (d *Dispatcher) admit(ctx context.Context, c Call, running *sync.WaitGroup) scorecard.Class {
	reserve := func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		fits := d.spent+d.reserved+c.Tokens <= d.MaxTokens
		if fits {
			d.reserved += c.Tokens
		}
		return fits
	}
	fits := reserve()
	if !fits {
		running.Wait() // they may cost less than was reserved
		fits = reserve()
	}
	switch {
	case ctx.Err() != nil:
		return scorecard.Cancelled
	case !fits:
		return scorecard.OverBudget
	default:
		return ""
	}
}

func (d *Dispatcher) delegate(ctx context.Context, c Call) Result {
	r := Result{Outcome: d.Delegator.Run(ctx, c.Task)}
	if ctx.Err() != nil && r.Response.Status == delegate.Failed {
		return Result{Withheld: scorecard.Cancelled}
	}
	d.Store.keep(c, r)
	r.Trace = nil // it can hold megabytes
	return r
}

func cost(c Call, r Result) int {
	tokens := r.Response.Metadata.TokensIn + r.Response.Metadata.TokensOut
	for _, f := range r.Response.Failures {
		if f.Class == scorecard.Timeout {
			tokens = max(tokens, c.Tokens)
		}
	}
	if tokens == 0 && len(r.Decisions) > 0 {
		return c.Tokens // the model did answer, but a failed call reports no usage, and some providers never do
	}
	return tokens
}

func describe(c Call, r Result) string {
	about, status := text.QuoteName(c.Files[0]), "ok"
	if len(c.Files) > 1 {
		about += fmt.Sprintf(" and %d more", len(c.Files)-1)
	}
	for _, f := range r.Response.Failures {
		status = string(f.Class)
	}
	took := (time.Duration(r.Response.Metadata.DurationMS) * time.Millisecond).Round(100 * time.Millisecond)
	return fmt.Sprintf("%s on %s: %s (%s)", c.Task.Persona, about, status, took)
}
