package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/council-action/council-action/internal/codex"
)

// pace is the timing of repeats.
type pace struct {
	// The wait doubles from first to longest.
	first, longest time.Duration
	// A request is repeated until patience has passed since it first failed.
	// A wait that the provider names may end half as late again.
	patience time.Duration
	// margin is the least time that must be left for an answer after a wait.
	margin time.Duration
	// A stream that falls silent for idle in the middle of its output counts as dropped. Before
	// that, a model may be reading or thinking, and only the delegation's timeout ends the wait.
	idle time.Duration
}

var usualPace = pace{first: 500 * time.Millisecond, longest: 8 * time.Second, patience: time.Minute, margin: 2 * time.Second, idle: 5 * time.Minute}

// wait is how long to wait after a request has failed so many times in a row.
// A short wait that the provider names still grows, or a limit that lasts would be asked hundreds of times.
func (p pace) wait(failures int, named time.Duration) time.Duration {
	step := min(p.first<<min(failures-1, 16), p.longest)
	if named > 0 {
		return max(named, step/4)
	}
	return step
}

// backOff is shared by all delegations: while one waits for the provider, none sends.
type backOff struct {
	pace

	mu    sync.Mutex
	until time.Time
	// why is the failure that set until.
	why *Failure
}

func (b *backOff) extend(wait time.Duration, why *Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if until := time.Now().Add(wait); until.After(b.until) {
		b.until, b.why = until, why
	}
}

// sleep waits out the back-off, which requests that were under way may lengthen. The last, random part
// keeps all from returning together, and looks no further, so that a request which keeps failing starves no other.
// If the wait would take more than left, it returns the reason for the back-off at once.
func (b *backOff) sleep(ctx context.Context, left time.Duration) *Failure {
	latest := time.Now().Add(left - b.margin)
	for slept := false; ; slept = true {
		b.mu.Lock()
		until, why := b.until, b.why
		b.mu.Unlock()
		wait := time.Until(until)
		over := wait <= 0
		switch {
		case over && !slept:
			return nil
		case over:
			wait = rand.N(b.first / 2)
		case until.After(latest):
			return why
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return why
		}
		if over {
			return nil
		}
	}
}

// sendPatiently repeats a request while its failure may pass, and time is left. Its error is the Terms'.
func (l *Lease) sendPatiently(out *http.Request, req request) (got reply, err error) {
	r := l.relay
	var firstFailed time.Time
	for tries := 1; ; tries++ {
		if why := r.backOff.sleep(out.Context(), l.terms.Left()); why != nil {
			return cmp.Or(got.failure, why).gaveUp("the timeout leaves no time to wait for the provider"), nil
		}
		got, err = l.sendCounted(out, req)
		if err != nil || got.failure == nil || out.Context().Err() != nil {
			return got, err
		}
		f := got.failure
		f.Message = r.publishable(f.Message)
		f.code = r.publishable(f.code)
		if !f.passing {
			return got, nil
		}
		if tries == 1 {
			firstFailed = time.Now()
		}
		waited, wait := time.Since(firstFailed), r.backOff.wait(tries, f.wait)
		if waited >= r.backOff.patience {
			return f.gaveUp(fmt.Sprintf("it was tried %d times in %s", tries, waited.Round(time.Second))), nil
		}
		if wait > r.backOff.patience*3/2-waited {
			return f.gaveUp(fmt.Sprintf("a wait of %s more is too long", wait.Round(time.Second))), nil
		}
		r.backOff.extend(wait, f)
	}
}

// gaveUp works on a copy, since other requests may be reading the Failure.
func (f Failure) gaveUp(why string) reply {
	f.Message = why + ": " + f.Message
	return reply{failure: &f}
}

// sendCounted has a repeat admitted and settled like any request, since a provider also charges for a reply that it drops.
func (l *Lease) sendCounted(out *http.Request, req request) (reply, error) {
	settle, err := l.terms.Admit(out.Context(), req.model, req.estimate())
	if err != nil {
		return reply{}, err
	}
	got := l.relay.send(out, req.body)
	l.record(func(r *Report) { r.Usage = r.Usage.Plus(got.usage) })
	spent := got.usage
	spent.Model = req.model
	if spent.In == 0 && got.answered {
		spent.In = req.estimate()
	}
	settle(spent)
	return got, nil
}

var errSilent = errors.New("the provider fell silent")

// send makes one request. A transport follows no redirect.
func (r *Relay) send(out *http.Request, body []byte) reply {
	ctx, cancel := context.WithCancelCause(out.Context())
	defer cancel(nil)
	var connected atomic.Bool
	req := out.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		connected.Store(true)
		r.connected.Store(true)
	}}))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength, req.TransferEncoding = int64(len(body)), nil

	res, err := r.network.RoundTrip(req)
	if err != nil && connected.Load() {
		f := dropped(err)
		f.Cause = codex.Unavailable
		return reply{failure: f}
	} else if err != nil {
		return reply{failure: r.unreachable(err)}
	}
	defer res.Body.Close()
	idle := time.AfterFunc(math.MaxInt64, func() { cancel(errSilent) })
	defer idle.Stop()
	if res.StatusCode/100 != 2 {
		idle.Reset(r.backOff.margin)                                   // the status says enough if the body never ends
		said, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes)) // and so does a part of the body
		return reply{failure: failedWithStatus(res.StatusCode, res.Header, said)}
	}
	got := readStream(res.Body, func() { idle.Reset(r.backOff.idle) })
	got.header = res.Header
	return got
}

func (r *Relay) unreachable(err error) *Failure {
	f := &Failure{Cause: codex.Permanent, Message: fmt.Sprintf("no connection could be made to %s: %v", r.endpoint.Host, err)}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		f.Message += ". " + r.network.certificateHint
	} else if r.connected.Load() {
		f.Cause, f.passing = codex.Unavailable, true
	}
	return f
}
