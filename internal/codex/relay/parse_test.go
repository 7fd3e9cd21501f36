package relay

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/budget"
)

func TestARequestGetsOurCacheKeyAndNoEmptyDescription(t *testing.T) {
	const schema = `{"z":1e3,"a":"<&>"}`
	got, err := readRequest(io.NopCloser(strings.NewReader(`{"prompt_cache_key":"theirs","text":`+schema+`,
		"input":[{"tools":[{"type":"namespace","name":"n","description":"","tools":[{"type":"custom","name":"c"}]}]}],
		"tools":[{"type":"function","name":"f","description":"kept","parameters":`+schema+`},{"type":"local_shell"}]}`)), labels{cacheKey: "ours"}, &results{})
	want := `{"input":[{"tools":[{"description":"n","name":"n","tools":[{"description":"c","name":"c","type":"custom"}],"type":"namespace"}]}],` +
		`"prompt_cache_key":"ours","text":` + schema + `,"tools":[{"description":"kept","name":"f","parameters":` + schema + `,"type":"function"},{"type":"local_shell"}]}`
	if err != nil || string(got.body) != want {
		t.Errorf("got %s, %v", got.body, err)
	}
}

func read(stream string) reply { return readStream(strings.NewReader(stream), func() {}) }

func TestUsageIsReadHoweverItIsWritten(t *testing.T) {
	for usage, want := range map[string]budget.Spent{
		`null`: {}, `{}`: {}, `[]`: {},
		`{"input_tokens":9.0,"output_tokens":null,"input_tokens_details":{"cached_tokens":null}}`: {In: 9},
		`{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":3}}`:   {In: 9, Cached: 3, Out: 2},
		`{"input_tokens":9,"input_tokens_details":{"cached_tokens":3,"cache_write_tokens":6}}`:    {In: 9, Cached: 3, CacheWrite: 6},
		`{"input_tokens":2,"input_tokens_details":{"cached_tokens":1,"cache_write_tokens":6}}`:    {In: 9, Cached: 1, CacheWrite: 6},
		`{"input_tokens":9223372036854775807,"output_tokens":-1}`:                                 {In: 1e9},
	} {
		r := read(`data: {"type":"response.completed","response":{"id":"r","end_turn":false,"usage":` + usage + "}}")
		forCodex := fmt.Sprintf(`{"end_turn":false,"id":"r","usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}`, want.In, want.Out, want.In+want.Out)
		if r.usage != want || !strings.Contains(string(r.events), forCodex) {
			t.Errorf("%s: counted %v, and Codex gets %s", usage, r.usage, r.events)
		}
	}
}

func TestAStreamIsReadHoweverItIsFramed(t *testing.T) {
	for _, stream := range []string{
		strings.ReplaceAll(message+completed, "\n", "\r\n"),
		"\ufeff: hello\n\nevent: x\nid: 1\n" + message + "data: ping\n\n" + strings.TrimSpace(completed),
		strings.ReplaceAll(message+completed, "data: ", "data:") + "data: [DONE]\n\n",
		strings.Repeat("data: ping\n\n", maxErrorBytes) + message + completed,
		strings.Replace(message, `"item"`, "\ndata: \"item\"", 1) + completed,
	} {
		if r := read(stream); r.failure != nil || !r.spoke || r.usage.In != 90 || strings.Count(string(r.events), "\n") != 4 {
			t.Errorf("%q: %+v", stream, r)
		}
	}
}

func TestTheLastMessageWithTextSaysWhetherItIsCommentary(t *testing.T) {
	remark := strings.Replace(message, `"content"`, `"phase":"commentary","content"`, 1)
	for stream, want := range map[string]bool{
		remark: true, remark + message: false, message + remark: true, remark + strings.Replace(message, `"done"`, `""`, 1): true,
		remark + strings.Replace(message, "output_text", "text", 1):                          true,
		message + strings.Replace(message, `"output_text","text"`, `"refusal","refusal"`, 1): true,
	} {
		if got := read(stream + completed).commentary; got != want {
			t.Errorf("%q: got %t", stream, got)
		}
	}
}

func TestNamedWait(t *testing.T) {
	for said, want := range map[string]time.Duration{
		"Please try again in 200ms.": 200 * time.Millisecond, "Try again in 1m2.5s. Visit us.": 62500 * time.Millisecond,
		"Please retry after 20 seconds.": 20 * time.Second, "try again in 2 minutes or so": 2 * time.Minute, "Try again in a while.": 0,
	} {
		if got := namedWait(nil, said); got != want {
			t.Errorf("%q: got %s", said, got)
		}
	}
	for value, want := range map[string]time.Duration{"7": 7 * time.Second, "0.5": 500 * time.Millisecond, "-1": 0, "soon": 0} {
		if got := namedWait(http.Header{"Retry-After": {value}}, ""); got != want {
			t.Errorf("Retry-After %s: got %s", value, got)
		}
	}
	date := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	if got := namedWait(http.Header{"Retry-After": {date}}, ""); got.Round(time.Minute) != time.Hour {
		t.Errorf("Retry-After %s: got %s", date, got)
	}
}

func TestHideAccounts(t *testing.T) {
	got := HideAccounts("organization (0a1b2c3d-0000-4000-8000-0123456789ab), project `proj_AbCdEf12`, org-wide limit of org-AbCdEf12.")
	if want := "organization ([hidden]), project `proj_[hidden]`, org-wide limit of org-[hidden]."; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add(delta + toolCall + message + completed)
	f.Add("data: {\"error\":1}\n\n<html>")
	f.Fuzz(func(t *testing.T, stream string) {
		r := read(stream)
		if r.failure != nil {
			return
		}
		if again := read(string(r.events)); again.failure != nil || again.spoke != r.spoke || again.callsTool != r.callsTool {
			t.Errorf("what Codex gets reads otherwise: %q", r.events)
		}
	})
}
