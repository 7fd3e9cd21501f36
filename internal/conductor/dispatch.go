package conductor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/scorecard"
)

// dispatcher gets each call its result: from a shard, from an earlier run, or from Codex within the budget.
type dispatcher struct {
	plan    *Plan
	opt     Options
	session *delegate.Session
	memory  *memory

	usage     scorecard.Usage
	decisions []json.RawMessage

	mu sync.Mutex
	// spent counts the tokens of finished calls, and reserved the estimates of running ones.
	spent, reserved int
	done            int
}

func newDispatcher(ctx context.Context, p *Plan, h *head, opt Options) *dispatcher {
	return &dispatcher{plan: p, opt: opt, session: opt.Runner.Session(h, p.Settings.Model, p.Settings.Effort), memory: newMemory(ctx, p, opt)}
}

// run starts calls in order, and returns when each has a result.
func (d *dispatcher) run(ctx context.Context, calls []*call) {
	fresh := slices.DeleteFunc(slices.Clone(calls), d.memory.recall)
	if len(calls) > 0 {
		kind := "reviews"
		if calls[0].task.SecondOpinion {
			kind = "second opinions"
		}
		d.opt.Progress(fmt.Sprintf("%s: %d planned, %d to delegate", kind, len(calls), len(fresh)))
	}

	var running sync.WaitGroup
	slots := make(chan struct{}, d.plan.Settings.Concurrency)
	d.done = 0
	for _, c := range fresh {
		slots <- struct{}{}
		if c.Withheld = d.admit(ctx, c, &running); c.Withheld != "" {
			<-slots
			continue
		}
		running.Go(func() {
			d.delegate(ctx, c, len(fresh))
			<-slots
		})
	}
	running.Wait()

	for _, c := range calls {
		d.account(c)
		d.memory.share(c)
	}
}

// admit reserves a call's estimate, or says why it must not start.
func (d *dispatcher) admit(ctx context.Context, c *call, running *sync.WaitGroup) scorecard.Class {
	reserve := func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		fits := d.spent+d.reserved+estimate(c.parts) <= d.plan.Settings.MaxTokens
		if fits {
			d.reserved += estimate(c.parts)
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

func (d *dispatcher) delegate(ctx context.Context, c *call, total int) {
	outcome := d.session.Run(ctx, c.task)
	response := outcome.Response
	if ctx.Err() != nil && response.Status == delegate.Failed {
		c.Withheld = scorecard.Cancelled
		return
	}
	c.Outcome = outcome
	d.memory.keep(c)
	c.Trace = nil // it can hold megabytes

	cost, status := response.Metadata.TokensIn+response.Metadata.TokensOut, "ok"
	for _, f := range response.Failures {
		if status = string(f.Class); f.Class == scorecard.Timeout {
			cost = max(cost, estimate(c.parts))
		}
	}
	if cost == 0 && len(outcome.Decisions) > 0 {
		cost = estimate(c.parts) // the model did answer, but a failed call reports no usage, and some providers never do
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.spent, d.reserved, d.done = d.spent+cost, d.reserved-estimate(c.parts), d.done+1
	about := displayName(c.files[0])
	if len(c.files) > 1 {
		about += fmt.Sprintf(" and %d more", len(c.files)-1)
	}
	took := (time.Duration(response.Metadata.DurationMS) * time.Millisecond).Round(100 * time.Millisecond)
	d.opt.Progress(fmt.Sprintf("  [%d/%d] %s on %s: %s (%s)", d.done, total, c.task.Persona, about, status, took))
}

func (d *dispatcher) account(c *call) {
	if c.Withheld != "" {
		return
	}
	d.decisions = append(d.decisions, c.Decisions...)
	if d.usage.Delegations++; c.Reused {
		d.usage.Reused++
		return
	}
	d.usage.TokensIn += c.Response.Metadata.TokensIn
	d.usage.TokensOut += c.Response.Metadata.TokensOut
}

// finish adds the run's cost to the report. It fails if a shard could not save its responses.
func (d *dispatcher) finish(r *scorecard.Report) error {
	notices, err := d.memory.close()
	r.Usage, r.Notices = d.usage, append(r.Notices, notices...)
	return err
}
