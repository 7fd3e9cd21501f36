package relay

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/secrets"
)

func TestEachToolResultIsMaskedOnceInAnyForm(t *testing.T) {
	const history = `[{"content":"SECRET","role":"user"},` +
		`{"arguments":"cat a","call_id":"1"},{"call_id":"1","output":"a <SECRET>"},` +
		`{"call_id":"2","input":"script"},{"call_id":"2","output":[{"text":"b SECRET","type":"input_text"},{"image_url":"u"}]},` +
		`{"call_id":"2","output":{"content":"SECRET"}},{"call_id":"3","output":null}]`
	const want = `[{"content":"SECRET","role":"user"},` +
		`{"arguments":"cat a","call_id":"1"},{"call_id":"1","output":"a <*>"},` +
		`{"call_id":"2","input":"script"},{"call_id":"2","output":[{"text":"b *","type":"input_text"},{"image_url":"u"}]},` +
		`{"call_id":"2","output":"{\"content\":\"*\"}"},{"call_id":"3","output":null}]`
	var calls []string
	r := &results{masked: map[resultKey]json.RawMessage{}, mask: func(call string, outputs []secrets.Output) (masked []string) {
		calls = append(calls, call)
		for _, output := range outputs {
			masked = append(masked, strings.ReplaceAll(output.Text, "SECRET", "*"))
		}
		return masked
	}}
	for turn := range 2 {
		input := object{"input": json.RawMessage(history)}.list("input")
		r.maskAll(input)
		if got := string(encode(input)); got != want {
			t.Errorf("turn %d: got %s", turn, got)
		}
	}
	if want := []string{"cat a", "script", "script", ""}; !reflect.DeepEqual(calls, want) {
		t.Errorf("it searched the results of %q", calls)
	}
}

func TestWhatACommandPrintedIsFoundWithItsGaps(t *testing.T) {
	for text, want := range map[string]string{
		"Chunk ID: 1a\nWall time: 1.0 seconds\nProcess exited with code 0\nOriginal token count: 1\nOutput:\nabc": "abc []",
		"Chunk ID: 1a\nWall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\nabc":                   "abc [3]",
		"Script completed\nWall time 0.1 seconds\nOutput:\n":                                                      " []",
		`{"chunk_id":"1a","session_id":7,"output":"a\"c"}`:                                                        `a"c [3]`,
		`{"chunk_id":"1a","exit_code":0,"output":"abc"}`:                                                          "abc []",
		`{"name":"a file"}`:        `{"name":"a file"} []`,
		"ab…12 tokens truncated…c": "ab…12 tokens truncated…c [2 27]",
	} {
		if got := readOutput(text); fmt.Sprint(got.Printed, " ", got.Gaps) != want || got.Text != text {
			t.Errorf("%q: got %+v, want %s", text, got, want)
		}
	}
}
