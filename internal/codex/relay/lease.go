package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/secrets"
)

// Terms are a delegation's say in its requests. An error from one of them ends the request, and is in the Report.
type Terms struct {
	// CacheKey is the prompt_cache_key of its requests. OpenAI allows 64 characters.
	CacheKey string
	// Admit is asked before each request, and each repeat of one. Unless it fails, settle is called once.
	Admit func(ctx context.Context, model string, estimatedTokens int) (settle func(budget.Spent), err error)
	// Ready returns when the model's commands may run.
	Ready func(ctx context.Context) error
	// Left is how long the delegation may still take.
	Left func() time.Duration
	// MaskResult returns the texts of a tool's result as the provider may see them. It gets each result once, in order.
	MaskResult func(call string, outputs []secrets.Output) []string
}

// Report is what the relay saw of one run of Codex. Its texts are masked.
type Report struct {
	// Model is the one that was last asked for.
	Model string
	// Usage is what the provider reported.
	Usage budget.Spent
	// Failure is why the last request got no answer, and Stopped the error of the Terms that ended one.
	Failure *Failure
	Stopped error
	// Refusal is the model's last one.
	Refusal string
	// Commentary says that the model's last message was a remark on its way or came with a refusal, and so is no answer.
	Commentary bool
	// Cut is the first sign that the provider read only a part of a prompt.
	Cut *Cut
}

// Cut is a prompt of which the provider reported fewer tokens than it has words.
type Cut struct{ Tokens, Words int }

// Lease lets one run of Codex use the relay.
type Lease struct {
	// Token is what Codex sends in place of the key.
	Token string

	relay   *Relay
	terms   Terms
	results *results
	ctx     context.Context
	cancel  context.CancelFunc
	serving sync.WaitGroup
	// reasoningRefused says that the provider could not read this conversation's encrypted reasoning.
	reasoningRefused atomic.Bool

	mu     sync.Mutex
	report Report
}

// Lease makes a token that is good until the Lease is closed.
func (r *Relay) Lease(terms Terms) *Lease {
	l := &Lease{Token: rand.Text(), relay: r, terms: terms}
	l.results = &results{mask: terms.MaskResult, masked: map[resultKey]json.RawMessage{}}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.leases[l.Token] = l
	return l
}

// Close ends the token and its requests, and returns once each is settled.
func (l *Lease) Close() {
	l.relay.mu.Lock()
	delete(l.relay.leases, l.Token)
	l.relay.mu.Unlock()
	l.cancel()
	l.serving.Wait()
}

// Report returns what was seen so far.
func (l *Lease) Report() Report {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.report
}

func (l *Lease) record(change func(*Report)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.report)
}

// RoundTrip gives Codex a reply only once it is whole. A part that Codex had
// acted on could not be taken back, so a dropped stream could not be repeated.
// Codex waits for a reply's headers without a limit, so its idle timeout never cuts a slow one.
func (l *Lease) RoundTrip(out *http.Request) (*http.Response, error) {
	req, err := readRequest(out.Body, labels{cacheKey: l.terms.CacheKey, safetyIdentifier: l.relay.safetyIdentifier()}, l.results)
	if err != nil {
		return refuse("", "The relay cannot read the request: "+err.Error()), nil
	}
	l.record(func(r *Report) { r.Model, r.Failure = req.model, nil })
	got, err := l.sendReadably(out, req)
	if gone := out.Context().Err(); gone != nil {
		return nil, gone
	} else if err != nil {
		return l.stop(err), nil
	}
	l.record(func(r *Report) { r.Failure = got.failure })
	if got.failure != nil {
		return refuse(got.failure.code, got.failure.Message), nil
	}

	l.record(func(r *Report) {
		r.Refusal = cmp.Or(l.relay.publishable(got.refusal), r.Refusal)
		if got.spoke {
			r.Commentary = got.commentary
		}
		if r.Cut == nil && got.usage.In > 0 && got.usage.In < req.leastTokens() {
			r.Cut = &Cut{got.usage.In, req.words}
		}
	})
	// Hooks fail open, so only this keeps a command from reading half a copy.
	if got.callsTool {
		if err := l.terms.Ready(out.Context()); err != nil {
			return l.stop(err), nil
		}
	}
	return respond(http.StatusOK, forCodex(got.header), got.events), nil
}

// forCodex keeps the headers that are meant for Codex. Others name the organisation and the project.
func forCodex(all http.Header) http.Header {
	kept := http.Header{"Content-Type": {"text/event-stream"}}
	for name, values := range all {
		if strings.HasPrefix(name, "X-Codex-") || name == "X-Reasoning-Included" {
			kept[name] = values
		}
	}
	return kept
}

func (l *Lease) stop(err error) *http.Response {
	l.record(func(r *Report) { r.Stopped = err })
	return refuse("", err.Error())
}

// refuse uses the one status that Codex never repeats. It keeps the provider's
// code, since Codex can act on some, as on a prompt that is too long.
func refuse(code, message string) *http.Response {
	body, _ := json.Marshal(map[string]map[string]string{"error": {"code": code, "message": message}}) // strings always marshal
	return respond(http.StatusBadRequest, http.Header{"Content-Type": {"application/json"}}, body)
}

func respond(status int, header http.Header, body []byte) *http.Response {
	return &http.Response{StatusCode: status, Header: header, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}
}
