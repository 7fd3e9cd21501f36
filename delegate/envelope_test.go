package delegate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const fields = `"persona":"p","target":"a.go:1-2","question":"<é> & why?"`

var malformed = map[string]string{
	"{\n" + fields + ",}":                    "line 2 is not valid JSON",
	"":                                       "it is empty",
	"[]":                                     "it is a JSON array, and must be an object",
	`{"persona":"p"}`:                        "target is missing",
	"{" + fields + "} x":                     "more follows",
	"{" + fields + `,"timeout":3}`:           `unknown field "timeout"`,
	"{" + fields + `,"timeout_seconds":0}`:   "timeout_seconds is 0",
	"{" + fields + `,"timeout_seconds":"9"}`: "timeout_seconds is a JSON string, and must be a whole number",
	"{" + fields + `,"sandbox":"open"}`:      `sandbox is "open"`,
	"{" + fields + `,"context_files":["../x"]}`: `"../x" is not a path relative`,
}

func TestAMalformedRequestSaysWhy(t *testing.T) {
	for request, want := range malformed {
		if _, err := ReadRequest(strings.NewReader(request)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", request, err, want)
		}
	}
	if _, err := ReadRequest(strings.NewReader(strings.Repeat(" ", 1<<20))); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("an oversized request: %v", err)
	}
}

func TestTheIDIsTheDigestOfTheCanonicalForm(t *testing.T) {
	canonical := `{"context_files":[],"persona":"p","question":"<é> & why?","sandbox":"read-only","target":"a.go:1-2","timeout_seconds":60}`
	for _, request := range []string{canonical, "\ufeff{\r\n" + fields + "}\r\n", "{" + fields + `,"context_files":null}`} {
		r, err := ReadRequest(strings.NewReader(request))
		if want := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(canonical))); err != nil || r.ID() != want {
			t.Errorf("%s: got %s, %v", request, r.ID(), err)
		}
	}
}

func FuzzReadRequest(f *testing.F) {
	f.Add("{" + fields + "}")
	for request := range malformed {
		f.Add(request)
	}
	f.Fuzz(func(t *testing.T, request string) {
		r, err := ReadRequest(strings.NewReader(request))
		if err != nil {
			return
		}
		written, _ := json.Marshal(r)
		if again, err := ReadRequest(strings.NewReader(string(written))); err != nil || again.ID() != r.ID() {
			t.Errorf("%s does not read back: %v", written, err)
		}
	})
}
