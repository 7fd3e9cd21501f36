package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/secrets"
)

const (
	key       = "a-key-for-tests"
	question  = `{"model":"m","input":[{"role":"user","content":[{"text":"Review this, please."}]}]}`
	message   = `data: {"type":"response.output_item.done","item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}}` + "\n\n"
	toolCall  = `data: {"type":"response.output_item.done","item":{"type":"function_call"}}` + "\n\n"
	delta     = `data: {"type":"response.output_text.delta","delta":"do"}` + "\n\n"
	completed = `data: {"type":"response.completed","response":{"usage":{"input_tokens":90,"input_tokens_details":{"cached_tokens":30},"output_tokens":7}}}` + "\n\n"
	// relayed is what Codex gets of message and completed.
	relayed   = message + `data: {"response":{"id":"","usage":{"input_tokens":90,"output_tokens":7,"total_tokens":97}},"type":"response.completed"}` + "\n\n"
	unmetered = `data: {"type":"response.completed","response":{}}` + "\n\n"
)

var quickPace = pace{first: 2 * time.Millisecond, longest: 8 * time.Millisecond, patience: 300 * time.Millisecond, margin: 200 * time.Millisecond, idle: time.Minute}

func says(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var answers = says(200, delta+message+completed)

func refuses(status int, code, text string, header ...string) http.HandlerFunc {
	return says(status, fmt.Sprintf(`{"error":{"type":"invalid_request_error","code":%q,"message":%q}}`, code, text), header...)
}

func failsInStream(code, text string) http.HandlerFunc {
	return says(200, fmt.Sprintf(`data: {"type":"response.failed","response":{"error":{"code":%q,"message":%q}}}`+"\n\n", code, text))
}

func endless(piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := []byte(strings.Repeat(piece, 1+(64<<10)/len(piece))), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	}
}

// after sends the start of a reply, and then goes on with rest.
func after(start string, rest http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, start)
		_ = http.NewResponseController(w).Flush()
		rest(w, r)
	}
}

func hangsUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hangs(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice that we left
	<-r.Context().Done()
}

// provider gives each reply in turn, and the last one from then on.
func provider(t *testing.T, replies ...http.HandlerFunc) (*httptest.Server, *atomic.Int32) {
	calls := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replies[min(int(calls.Add(1)), len(replies))-1](w, r)
	}))
	t.Cleanup(server.Close)
	return server, calls
}

func start(t *testing.T, baseURL string) *Relay {
	t.Helper()
	r, err := Start(Config{BaseURL: baseURL, Key: key, Mask: strings.NewReplacer(key, "[key]").Replace})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	r.backOff.pace = quickPace
	return r
}

// client plays Codex's part, and notes what its delegation is asked.
type client struct {
	*Lease
	settled []budget.Spent
}

func lease(r *Relay, changes ...func(*Terms)) *client {
	c := &client{}
	terms := Terms{
		Admit: func(context.Context, string, int) (func(budget.Spent), error) {
			return func(u budget.Spent) { c.settled = append(c.settled, u) }, nil
		},
		Ready: func(context.Context) error { return nil },
		Left:  func() time.Duration { return time.Hour },

		MaskResult: secrets.NewConversation(secrets.NewFolder(secrets.Default(), "")).Mask,
	}
	for _, change := range changes {
		change(&terms)
	}
	c.Lease = r.Lease(terms)
	return c
}

func (c *client) request(method, path, token, body string) (status int, reply string) {
	req, _ := http.NewRequest(method, c.relay.URL()+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+token)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer res.Body.Close()
	data, _ := io.ReadAll(res.Body)
	return res.StatusCode, string(data)
}

// ask sends one request, and closes the lease.
func (c *client) ask(body string) (string, Report) {
	_, reply := c.request("POST", "/responses", c.Token, body)
	c.Close()
	return reply, c.Report()
}

func TestOnlyALiveTokenReachesOnlyTheEndpoint(t *testing.T) {
	var seen string
	server, calls := provider(t, func(w http.ResponseWriter, r *http.Request) {
		seen = r.RequestURI + " " + r.Header.Get("Authorization")
		answers(w, r)
	})
	for base, want := range map[string]string{"": "/responses", "/v1/": "/v1/responses", "/a%2Fb/responses?code=x%2By": "/a%2Fb/responses?code=x%2By"} {
		c := lease(start(t, server.URL+base))
		if status, _ := c.request("POST", "/responses?more=1", c.Token, question); status != 200 || seen != want+" Bearer "+key {
			t.Errorf("%q: status %d, and the provider saw %q", base, status, seen)
		}
	}
	calls.Store(0)
	c := lease(start(t, server.URL))
	status := func(method, path, token, body string) int { got, _ := c.request(method, path, token, body); return got }
	got := []int{
		status("POST", "/responses", "", question), status("POST", "/responses", key, question),
		status("GET", "/responses", c.Token, ""), status("POST", "/files", c.Token, question),
		status("POST", "/responses", c.Token, "[1"), status("POST", "/responses", c.Token, ""),
	}
	c.Close()
	got = append(got, status("POST", "/responses", c.Token, question))
	if fmt.Sprint(got) != "[401 401 404 404 400 400 401]" || calls.Load() != 0 {
		t.Errorf("got %v, and %d calls", got, calls.Load())
	}
}

func TestWhatMayPassIsRepeatedUnseen(t *testing.T) {
	for name, bad := range map[string]http.HandlerFunc{
		"429":                    refuses(429, "rate_limit_exceeded", "Slow down."),
		"a quota for the minute": refuses(429, "", "Quota exceeded. Please retry in 1ms."),
		"500":                    says(500, "Unknown model error"),
		"overloaded":             refuses(503, "server_is_overloaded", ""),
		"limited in the stream":  failsInStream("rate_limit_exceeded", "Try again in 1ms."),
		"an error event":         says(200, `data: {"type":"error","code":"server_error","message":"Sorry."}`+"\n\n"),
		"a bare error":           says(200, `data: {"error":"The runner stopped."}`+"\n\n"),
		"no reply":               hangsUp,
		"only keep-alives":       says(200, "data: {\"type\":\"keepalive\"}\n\ndata:\n\n"),
		"an empty reply":         says(200, ""),
		"dropped after a call":   after(toolCall, hangsUp),
		"ended inside an event":  says(200, toolCall+completed[:40]),
	} {
		server, calls := provider(t, bad, bad, answers)
		r := start(t, server.URL)
		r.backOff.patience = time.Minute
		c := lease(r)
		reply, report := c.ask(question)
		if want := (budget.Spent{In: 90, Cached: 30, Out: 7}); reply != relayed || calls.Load() != 3 || report != (Report{Model: "m", Usage: want}) || len(c.settled) != 3 || c.settled[2] != (budget.Spent{Model: "m"}).Plus(want) {
			t.Errorf("%s: %d calls gave %q, %+v, settled %v", name, calls.Load(), reply, report, c.settled)
		}
	}
}

func TestWhatWillNotPassFailsAtOnce(t *testing.T) {
	elsewhere, callsElsewhere := provider(t, answers)
	for name, c := range map[string]struct {
		reply http.HandlerFunc
		cause codex.Cause
		says  string
	}{
		"a refused key":        {refuses(401, "invalid_api_key", "Bad key "+key), codex.Unauthorized, "Bad key [key]"},
		"no quota":             {refuses(429, "insufficient_quota", "Pay."), codex.Permanent, "Pay."},
		"no quota, streamed":   {failsInStream("insufficient_quota", "Pay."), codex.Permanent, "Pay."},
		"no model":             {refuses(404, "model_not_found", "org-AbCdEf123 and proj_GhIjK45 lack it."), codex.Permanent, "org-[hidden] and proj_[hidden] lack"},
		"no model, as a 503":   {refuses(503, "model_not_found", "No channel."), codex.Permanent, "No channel."},
		"an error at the top":  {says(404, `{"object":"error","message":"No model for\norg-AbCdEf123","code":404}`), codex.Permanent, "Found: No model for\norg-[hidden] (404)"},
		"a detail":             {says(400, `{"detail":"Bad key `+strings.ReplaceAll(key, "-", `\u002d`)+`"}`), codex.OtherCause, "Request: Bad key [key]"},
		"a refused schema":     {refuses(400, "invalid_json_schema", "No."), codex.SchemaRefused, "400"},
		"too long":             {failsInStream("context_length_exceeded", "Too long."), codex.OtherCause, "Too long."},
		"a policy":             {failsInStream("cyber_policy", "Flagged."), codex.Flagged, "Flagged."},
		"a long wait":          {refuses(429, "", "Later.", "Retry-After", "3600"), codex.RateLimited, "1h0m0s more is too long"},
		"a redirect":           {says(307, "", "Location", elsewhere.URL), codex.Permanent, "no redirect is followed"},
		"incomplete":           {says(200, `data: {"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`), codex.OtherCause, "max_output_tokens"},
		"a web page":           {says(200, "<html>\nSign in"), codex.OtherCause, "not a stream of the Responses API, so check `base-url`: <html> Sign in"},
		"another API":          {says(200, "data: {\"choices\":[]}\n\ndata: [DONE]\n\n"), codex.OtherCause, "not a stream"},
		"a broken event":       {says(200, message+"data: {\"type\n\n"+completed), codex.OtherCause, "not valid JSON"},
		"an endless page":      {endless("<p>\n"), codex.OtherCause, "not a stream"},
		"an endless line":      {endless("x"), codex.OtherCause, "too large"},
		"an endless event":     {endless("data: " + strings.Repeat("x", 9999) + "\n"), codex.OtherCause, "too large"},
		"endless comments":     {endless(":" + strings.Repeat("x", 9999) + "\n"), codex.OtherCause, "too large"},
		"endless messages":     {endless(strings.Replace(message, `"done"`, `"`+strings.Repeat("x", 9999)+`"`, 1)), codex.OtherCause, "too large"},
		"an error with no end": {func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(401); after("No", hangs)(w, r) }, codex.Unauthorized, "401"},
	} {
		server, calls := provider(t, c.reply)
		reply, report := lease(start(t, server.URL)).ask(question)
		if f := report.Failure; f == nil || f.Cause != c.cause || !strings.Contains(f.Message, c.says) || calls.Load() != 1 || strings.Contains(reply, key) {
			t.Errorf("%s: %d calls gave %.300v", name, calls.Load(), fmt.Sprint(f))
		}
	}
	if callsElsewhere.Load() != 0 {
		t.Error("a redirect was followed")
	}
}

func TestRepeatsEndWithPatienceOrTheTimeout(t *testing.T) {
	server, calls := provider(t, says(502, "Down"))
	_, report := lease(start(t, server.URL)).ask(question)
	if f := report.Failure; f == nil || f.Cause != codex.Unavailable || calls.Load() < 2 || !strings.Contains(f.Message, fmt.Sprintf("tried %d times", calls.Load())) {
		t.Errorf("%d calls gave %+v", calls.Load(), f)
	}

	server, calls = provider(t, refuses(429, "", "Try again in 50s."))
	r := start(t, server.URL)
	r.backOff.patience = time.Minute
	for _, settled := range []string{"[{m 0 0 0 0}]", "[]"} { // the second is held back by the first one's wait
		c := lease(r, func(terms *Terms) { terms.Left = func() time.Duration { return 30 * time.Second } })
		if _, report := c.ask(question); report.Failure == nil || report.Failure.Cause != codex.RateLimited || calls.Load() != 1 || fmt.Sprint(c.settled) != settled {
			t.Errorf("%d calls gave %+v, settled %v", calls.Load(), report.Failure, c.settled)
		}
	}
}

func TestNoRequestIsSentBeforeTheNamedWaitIsOver(t *testing.T) {
	began := time.Now()
	server, _ := provider(t, refuses(429, "", "", "Retry-After-Ms", "150"), func(w http.ResponseWriter, r *http.Request) {
		if time.Since(began) < 150*time.Millisecond {
			t.Error("a request came early")
		}
		answers(w, r)
	})
	r := start(t, server.URL)
	lease(r, func(terms *Terms) { terms.Left = func() time.Duration { return 0 } }).ask(question)
	var others sync.WaitGroup
	for range 3 {
		others.Go(func() {
			if reply, _ := lease(r).ask(question); reply != relayed {
				t.Errorf("got %q", reply)
			}
		})
	}
	others.Wait()
}

func TestAWaitThatIsNamedMeanwhileIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := &backOff{pace: usualPace}, time.Now()
		b.extend(time.Second, new(Failure))
		time.AfterFunc(time.Second/2, func() { b.extend(20*time.Second, new(Failure)) })
		if why := b.sleep(t.Context(), time.Minute); why != nil || time.Since(began).Truncate(time.Second) != 20*time.Second {
			t.Errorf("%v after %s", why, time.Since(began))
		}
	})
}

func TestASilentStreamIsRepeated(t *testing.T) {
	server, _ := provider(t, after(delta, hangs), answers)
	r := start(t, server.URL)
	r.backOff.idle = 100 * time.Millisecond
	if reply, _ := lease(r).ask(question); reply != relayed {
		t.Errorf("got %q", reply)
	}
}

func TestASlowReplyIsNotCut(t *testing.T) {
	const idle = 300 * time.Millisecond
	server, calls := provider(t, func(w http.ResponseWriter, r *http.Request) {
		for _, beforeOutput := range []string{"", `data: {"type":"keepalive"}` + "\n\n", delta} {
			time.Sleep(idle * 3 / 2)
			after(beforeOutput, func(http.ResponseWriter, *http.Request) {})(w, r)
		}
		for range 50 {
			after(": working\n", func(http.ResponseWriter, *http.Request) { time.Sleep(idle / 30) })(w, r)
		}
		_, _ = io.WriteString(w, message+completed)
	})
	r := start(t, server.URL)
	r.backOff.idle = idle
	if reply, _ := lease(r).ask(question); reply != relayed || calls.Load() != 1 {
		t.Errorf("%d calls gave %q", calls.Load(), reply)
	}
}

func TestABudgetStopsRepeatsThatArePaidFor(t *testing.T) {
	server, calls := provider(t, says(200, delta))
	r := start(t, server.URL)
	spent := 0
	over := errors.New("over")
	r.backOff.patience = time.Minute
	_, report := lease(r, func(terms *Terms) {
		terms.Admit = func(_ context.Context, _ string, tokens int) (func(budget.Spent), error) {
			if spent >= 2*tokens {
				return nil, over
			}
			return func(u budget.Spent) { spent += u.In }, nil
		}
	}).ask(question)
	if !errors.Is(report.Stopped, over) || report.Failure != nil || calls.Load() != 2 {
		t.Errorf("%d calls gave %+v", calls.Load(), report)
	}
}

func TestCodexGetsNoHeaderThatNamesAnAccount(t *testing.T) {
	server, _ := provider(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Openai-Organization", "org-AbCdEf123")
		says(200, message+completed, "X-Codex-Turn-State", "kept")(w, r)
	})
	c := lease(start(t, server.URL))
	defer c.Close()
	req, _ := http.NewRequest("POST", c.relay.URL()+"/responses", strings.NewReader(question))
	req.Header.Set("Authorization", "Bearer "+c.Token)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if got := fmt.Sprint(res.Header); strings.Contains(got, "org-") || !strings.Contains(got, "kept") {
		t.Errorf("got %s", got)
	}
}

func TestAClosedPortIsRepeatedOnlyIfItWasOpenBefore(t *testing.T) {
	server, _ := provider(t, answers)
	used, unused := start(t, server.URL), start(t, server.URL)
	lease(used).ask(question)
	server.Close()
	for r, repeated := range map[*Relay]bool{used: true, unused: false} {
		if _, report := lease(r).ask(question); report.Failure == nil || strings.Contains(report.Failure.Message, "it was tried") != repeated {
			t.Errorf("repeated should be %t: %+v", repeated, report.Failure)
		}
	}
}

func TestARequestIsAdmittedAndSettledOnce(t *testing.T) {
	server, calls := provider(t, says(200, message+unmetered))
	r, estimate := start(t, server.URL), 0
	over := errors.New("over")
	_, report := lease(r, func(terms *Terms) {
		terms.Admit = func(_ context.Context, _ string, tokens int) (func(budget.Spent), error) {
			estimate = tokens
			return nil, over
		}
	}).ask(question)
	if !errors.Is(report.Stopped, over) || calls.Load() != 0 || estimate == 0 {
		t.Errorf("refused: %d calls, %+v", calls.Load(), report)
	}
	c := lease(r)
	if _, report := c.ask(question); len(c.settled) != 1 || c.settled[0] != (budget.Spent{Model: "m", In: estimate}) || report != (Report{Model: "m"}) {
		t.Errorf("with no usage: settled %v, %+v", c.settled, report)
	}

	asked := make(chan bool)
	server, _ = provider(t, func(w http.ResponseWriter, r *http.Request) { close(asked); hangs(w, r) })
	c = lease(start(t, server.URL))
	go c.request("POST", "/responses", c.Token, question)
	<-asked
	c.Close()
	if fmt.Sprint(c.settled) != "[{m 0 0 0 0}]" || c.Report().Failure != nil {
		t.Errorf("closed midway: settled %v, %+v", c.settled, c.Report())
	}
}

func TestOnlyAToolCallWaitsUntilCommandsMayRun(t *testing.T) {
	server, _ := provider(t, answers, says(200, toolCall+completed))
	r, broken := start(t, server.URL), errors.New("no copy")
	for _, want := range []error{nil, broken} {
		reply, report := lease(r, func(terms *Terms) { terms.Ready = func(context.Context) error { return broken } }).ask(question)
		if !errors.Is(report.Stopped, want) || strings.Contains(reply, "function_call") || report.Usage.In != 90 {
			t.Errorf("got %q, %+v", reply, report)
		}
	}
}

func TestACutPromptIsToldByItsUsage(t *testing.T) {
	prose := strings.Repeat("several ordinary words ", 100)
	for _, c := range []struct {
		item, usage string
		cut         bool
	}{
		{`"role":"user","content":[{"text":"` + prose + `"}]`, `"input_tokens":299`, true},
		{`"type":"function_call_output","output":"` + prose + `"`, `"input_tokens":299`, true},
		{`"role":"user","content":"` + prose + `"`, `"input_tokens":300`, false},
		{`"role":"user","content":"` + prose + `"`, `"input_tokens":0`, false},
		{`"role":"user","content":"` + prose + `"`, `"input_tokens":9,"input_tokens_details":{"cached_tokens":400}`, false},
		{`"role":"assistant","content":"` + prose + `"`, `"input_tokens":9`, false},
		{`"role":"user","content":"` + strings.Repeat("0 1 ", 150) + `"`, `"input_tokens":150`, false},
		{`"role":"user","content":"` + strings.Repeat("a = b; ", 100) + `"`, `"input_tokens":160`, true},
	} {
		server, _ := provider(t, says(200, `data: {"type":"response.completed","response":{"usage":{`+c.usage+"}}}\n\n"))
		if _, report := lease(start(t, server.URL)).ask(`{"input":[{` + c.item + `}]}`); (report.Cut != nil) != c.cut || report.Failure != nil {
			t.Errorf("%.40s with %s: %+v", c.item, c.usage, report)
		}
	}
}
