package delegate

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/codex/relay"
)

// callDirect runs Codex once with a ChatGPT login. No request passes through us, so the
// copy and the budget come first, and the traffic is what Codex tells of it at the end.
func (s *Session) callDirect(ctx context.Context, d *delegation, schema string) (codexRun, error) {
	if err := s.waitForCopy(ctx, d); err != nil {
		return codexRun{}, err
	}
	estimate := d.EstimatedTokens()
	settle, err := d.admit(ctx, d.Model, estimate)
	if err != nil {
		return codexRun{}, err
	}
	route, _ := s.runner.route() // the preflight has passed
	run, err := s.runCodex(ctx, d, schema, codex.Provider{LoginFile: route.loginFile}, s.newConversationMask(), func() bool { return false })
	run.cause = codex.CauseOf(run.Failure)
	run.traffic = relay.Report{Model: cmp.Or(run.hooks.Model, d.Model), Commentary: run.Commentary, Usage: run.Spent}
	spent := run.Spent
	if answered := len(run.hooks.Records) > 0; answered && spent == (Spent{}) {
		spent.In = estimate
	}
	spent.Model = run.traffic.Model
	settle(spent)
	return run, err
}

// restarts holds the waits that are left before a conversation is begun again, for each cause.
type restarts map[codex.Cause][]time.Duration

// directRestarts are ours to make, because Codex does not retry a 429 that has no Retry-After.
// One wait tells a gateway that stumbled from one that is down.
func directRestarts() restarts {
	return restarts{
		codex.RateLimited: {time.Second, 3 * time.Second, 9 * time.Second, 27 * time.Second},
		codex.Unavailable: {3 * time.Second},
	}
}

// wait uses up the next wait for cause, and a little more, so that parallel calls do
// not return together. It reports false at once if there is none, or too little time is left.
func (r restarts) wait(ctx context.Context, cause codex.Cause, left time.Duration) bool {
	if len(r[cause]) == 0 {
		return false
	}
	wait := r[cause][0] + rand.N(r[cause][0]/4)
	r[cause] = r[cause][1:]
	if left < wait+time.Second {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
