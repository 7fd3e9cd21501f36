package relay

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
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
	// A stream that is silent for idle counts as dropped.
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

// sleep waits out the back-off as it stands, so that a request which keeps failing starves no other.
// If that would take more than left, it returns the reason for the back-off at once.
func (b *backOff) sleep(ctx context.Context, left time.Duration) *Failure {
	b.mu.Lock()
	wait, why := time.Until(b.until), b.why
	b.mu.Unlock()
	if wait <= 0 {
		return nil
	}
	if wait += rand.N(b.first / 2); wait+b.margin > left { // so that not all return together
		return why
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return why
	}
}

// result is the last reply to a request. Its answered, and total, also count the earlier ones.
type result struct {
	reply
	total Usage
}

// sendPatiently repeats a request while its failure may pass, and time is left.
func (r *Relay) sendPatiently(out *http.Request, body []byte, left func() time.Duration) (res result) {
	var firstFailed time.Time
	for tries := 1; ; tries++ {
		if why := r.backOff.sleep(out.Context(), left()); why != nil {
			if res.failure == nil {
				res.failure = why
			}
			return res.gaveUp("the timeout leaves no time to wait for the provider")
		}
		got := r.send(out, body)
		got.answered = got.answered || res.answered
		res = result{got, res.total.plus(got.usage)}
		f := got.failure
		if f == nil || out.Context().Err() != nil {
			return res
		}
		if f.Message, f.code = r.hide(f.Message), r.hide(f.code); !f.passing {
			return res
		}
		if tries == 1 {
			firstFailed = time.Now()
		}
		waited, wait := time.Since(firstFailed), r.backOff.wait(tries, f.wait)
		if waited >= r.backOff.patience {
			return res.gaveUp(fmt.Sprintf("it was tried %d times in %s", tries, waited.Round(time.Second)))
		}
		if wait > r.backOff.patience*3/2-waited {
			return res.gaveUp(fmt.Sprintf("a wait of %s more is too long", wait.Round(time.Second)))
		}
		r.backOff.extend(wait, f)
	}
}

func (res result) gaveUp(why string) result {
	f := *res.failure // other requests may be reading it
	f.Message = why + ": " + f.Message
	res.failure = &f
	return res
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
	idle := time.AfterFunc(r.backOff.idle, func() { cancel(errSilent) })
	defer idle.Stop()
	if res.StatusCode/100 != 2 {
		idle.Reset(r.backOff.margin)                                   // the status says enough if the body never ends
		said, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes)) // and so does a part of the body
		return reply{failure: failedWithStatus(res.StatusCode, res.Header, said)}
	}
	got := readStream(watched{res.Body, func() { idle.Reset(r.backOff.idle) }})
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

// watched reports each read.
type watched struct {
	io.Reader
	read func()
}

func (w watched) Read(p []byte) (int, error) {
	defer w.read()
	return w.Reader.Read(p)
}
