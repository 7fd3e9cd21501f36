package codex

import (
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/budget"
)

const events = `{"type":"error","message":"Reconnecting... 1/5"}
{"type":"item.completed","item":{"type":"command_execution"}}
{"type":"turn.completed","usage":{"input_tokens":7,"cache_write_input_tokens":3,"output_tokens":2}}`

func TestReadStream(t *testing.T) {
	long := `{"type":"item.started","item":{"aggregated_output":"` + strings.Repeat("x", 2<<20) + "\"}}\n"
	want := Stream{Events: 4, Completed: true, Commands: 1, Spent: budget.Spent{In: 7, CacheWrite: 3, Out: 2}, Garbled: "oops"}
	if got := readStream(strings.NewReader(long + "oops\n" + events)); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestCause(t *testing.T) {
	for message, want := range map[string]Cause{
		"unexpected status 401 Unauthorized: no such model key": Unauthorized,
		"Quota exceeded. Check your plan and billing details.":  Permanent,
		"The model `x` does not exist":                          Permanent,
		"unexpected status 502 Bad Gateway":                     Unavailable,
		"rate limit exceeded: ask for a quotaincrease":          RateLimited,
		`{"error":{"code":"invalid_json_schema"}}`:              SchemaRefused,
		"Codex ran out of room in the model's context window":   OtherCause,
		"Selected model is at capacity.":                        OtherCause,
		"":                                                      OtherCause,
	} {
		if got := CauseOf(message); got != want {
			t.Errorf("%q: got %d, want %d", message, got, want)
		}
	}
}

func TestOnlyPrivateFoldersAmongTheSystemsAreDenied(t *testing.T) {
	if got := amongSystemFolders([]string{"/home/a", "/usr/src/app", "/usr", "/", "", "/usr/src/app"}); !slices.Equal(got, []string{"/usr/src/app"}) {
		t.Errorf("got %v", got)
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add(events)
	f.Fuzz(func(t *testing.T, stream string) {
		if s := readStream(strings.NewReader(stream)); s.Events == 0 && (s.Completed || s.Garbled == "" && strings.TrimSpace(stream) != "") {
			t.Errorf("%+v", s)
		}
	})
}
