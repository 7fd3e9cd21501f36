// Package dispatch gets each delegation its result: from a shard, from an earlier run, or from a model within the budget.
package dispatch

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Delegator runs one delegation. Any number may run at once.
type Delegator interface {
	Run(ctx context.Context, task delegate.Task) delegate.Outcome
}

// Dispatcher runs the calls of one review.
type Dispatcher struct {
	Delegator   Delegator
	Store       *Store
	Budget      *budget.Budget
	Concurrency int
	// Progress gets one line at a time.
	Progress func(line string)
}

// Run starts calls in order, and returns when each has a result. kind names them in the progress.
func (d Dispatcher) Run(ctx context.Context, kind string, calls []Call) []Result {
	results, fresh := d.recall(calls)
	if len(calls) > 0 {
		d.Progress(fmt.Sprintf("%s: %d planned, %d to delegate", kind, len(calls), len(fresh)))
	}

	var running sync.WaitGroup
	var counting sync.Mutex
	slots, done := make(chan struct{}, d.Concurrency), 0
	for _, i := range fresh {
		slots <- struct{}{}
		// Reserving for the first request here keeps the order, and starts no Codex for what cannot be paid.
		first, err := d.Budget.Reserve(ctx, calls[i].request(calls[i].Task.Model, calls[i].Tokens), nil)
		if err != nil {
			results[i] = withheld(ctx, err)
			<-slots
			continue
		}
		running.Go(func() {
			defer func() { <-slots }()
			results[i] = d.delegate(ctx, calls[i], first)
			counting.Lock()
			defer counting.Unlock()
			done++
			if results[i].Withheld == "" {
				d.Progress(fmt.Sprintf("  [%d/%d] %s", done, len(fresh), describe(calls[i], results[i])))
			}
		})
	}
	running.Wait()

	for i, c := range calls {
		results[i].Call = c
		results[i] = d.Store.share(results[i])
	}
	return results
}

// recall returns the results that the store has, and the places of the calls that need a delegation.
func (d Dispatcher) recall(calls []Call) (results []Result, fresh []int) {
	results, known := make([]Result, len(calls)), make([]bool, len(calls))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range calls {
		reading.Go(func() error { results[i], known[i] = d.Store.recall(c); return nil })
	}
	_ = reading.Wait()
	for i := range calls {
		if !known[i] {
			fresh = append(fresh, i)
		}
	}
	return results, fresh
}

const cancelled = "The run was cancelled before the delegation finished."

func withheld(ctx context.Context, refusal error) Result {
	if ctx.Err() != nil {
		return Result{Withheld: scorecard.Cancelled, Why: cancelled}
	}
	return Result{Withheld: scorecard.OverBudget, Why: refusal.Error()}
}

func (d Dispatcher) delegate(ctx context.Context, c Call, first *budget.Reservation) Result {
	defer first.Commit(budget.Spent{}) // if no request took its place
	task := c.Task
	task.Budget, task.GapsByFile = callBudget{d.Budget, c, first}, true
	r := Result{Call: c, Outcome: d.Delegator.Run(ctx, task)}
	if ctx.Err() != nil && !r.Response.Covered() {
		r.Withheld = scorecard.Cancelled
		r.Why = cancelled
		r.Response.Failures = nil // what it found and spent still counts
	}
	d.Store.keep(r)
	r.Trace = nil // it can hold megabytes
	return r
}

// callBudget is one delegation's way to the budget.
type callBudget struct {
	budget *budget.Budget
	call   Call
	first  *budget.Reservation
}

func (b callBudget) Admit(ctx context.Context, model string, tokens int) (func(budget.Spent), error) {
	reservation, err := b.budget.Reserve(ctx, b.call.request(model, tokens), b.first)
	if err != nil {
		return nil, err
	}
	return reservation.Commit, nil
}

func describe(c Call, r Result) string {
	who := c.Task.Persona
	about := text.QuoteName(c.Files[0])
	status := "ok"
	if c.Task.Kind.AsksOpinion() {
		who, about = c.Task.Kind.String(), text.QuoteName(c.Task.Target)
	} else if len(c.Files) > 1 {
		about += fmt.Sprintf(" and %d more", len(c.Files)-1)
	}
	for _, gap := range r.Gaps() {
		status = string(gap.Class)
	}
	took := (time.Duration(r.Response.Metadata.DurationMS) * time.Millisecond).Round(100 * time.Millisecond)
	return fmt.Sprintf("%s on %s: %s (%s)", who, about, status, took)
}
