package relay

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/codex"
)

// everyForm returns the ways in which a provider can send an error that has these fields.
func everyForm(fields string) map[string]http.HandlerFunc {
	const begun = `data: {"type":"response.created","response":{}}` + "\n\ndata: "
	forms := map[string]http.HandlerFunc{
		"at the top of a body": says(429, "{"+fields+"}", "Retry-After-Ms", "1"),
		"response.failed":      says(200, begun+`{"type":"response.failed","response":{"error":{`+fields+"}}}\n\n"),
		"completed as failed":  says(200, begun+`{"type":"response.completed","response":{"status":"failed","error":{`+fields+"}}}\n\n"),
		"in an error event":    says(200, begun+`{"type":"error","error":{`+fields+"}}\n\n"),
	}
	for _, status := range []int{400, 403, 429, 500} {
		forms[fmt.Sprint("status ", status)] = says(status, `{"error":{`+fields+"}}", "Retry-After-Ms", "1")
	}
	if !strings.Contains(fields, `"type"`) {
		forms["as an error event"] = says(200, begun+`{"type":"error",`+fields+"}\n\n")
	}
	return forms
}

func asCodeAndAsType(name string) []string {
	return []string{
		`"code":"` + name + `","message":"No."`, `"code":"` + name + `","type":"server_error","message":"No."`,
		`"type":"` + name + `","code":"429","message":"No."`, `"type":"` + name + `","code":null`,
	}
}

func TestARefusalThatCannotPassIsSentOnceInEveryForm(t *testing.T) {
	causes := map[string]codex.Cause{
		`"code":"rate_limit_exceeded","message":"Request too large for m on tokens per min (TPM): Limit 30, Requested 61. See rate limits."`: codex.RequestTooLarge,
	}
	for name, cause := range map[string]codex.Cause{
		"budget_exceeded": codex.Permanent, "credit_balance_exhausted": codex.Permanent, "insufficient_quota": codex.Permanent,
		"organization_spend_limit_exceeded": codex.Permanent, "project_spend_limit_exceeded": codex.Permanent,
		"cyber_policy": codex.Flagged, "invalid_encrypted_content": codex.ReasoningUnreadable,
	} {
		for _, fields := range asCodeAndAsType(name) {
			causes[fields] = cause
		}
	}
	for fields, cause := range causes {
		for form, refusal := range everyForm(fields) {
			server, calls := provider(t, refusal)
			if _, report := lease(start(t, server.URL)).ask(question); report.Failure == nil || report.Failure.Cause != cause || calls.Load() != 1 {
				t.Errorf("%s, %s: %d calls gave %+v", fields, form, calls.Load(), report.Failure)
			}
		}
	}
}

func TestUnreadableReasoningIsLeftOutFromThenOn(t *testing.T) {
	const (
		compacted = `{"encrypted_content":"c","id":"cmp_1","type":"compaction"}`
		turn      = `{"input":[` + compacted + `,{"type":"reasoning","id":"rs_1","encrypted_content":"r"},{"type":"function_call","id":"fc_1","call_id":"c1"}]}`
		without   = `"input":[` + compacted + `,{"call_id":"c1","type":"function_call"}]`
	)
	for _, fields := range asCodeAndAsType("invalid_encrypted_content") {
		for form, refusal := range everyForm(fields) {
			server, calls := provider(t, func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), without) {
					answers(w, r)
				} else {
					refusal(w, r)
				}
			})
			c := lease(start(t, server.URL))
			_, first := c.request("POST", "/responses", c.Token, turn)
			if later, _ := c.ask(turn); first != relayed || later != relayed || calls.Load() != 3 || len(c.settled) != 3 {
				t.Errorf("%s, %s: %d calls gave %q and %q", fields, form, calls.Load(), first, later)
			}
		}
	}
	server, calls := provider(t, refuses(400, "invalid_encrypted_content", "No."))
	if _, report := lease(start(t, server.URL)).ask(turn); report.Failure == nil || calls.Load() != 2 {
		t.Errorf("refused twice: %d calls gave %+v", calls.Load(), report.Failure)
	}
}

func TestCodexGetsEachItemOfTheCompletedResponseOnce(t *testing.T) {
	const said = `{"type":"message","role":"assistant","id":%q,"phase":%q,"content":[{"type":"output_text","text":%q}]}`
	items := map[string]string{
		"answer":    fmt.Sprintf(said, "m1", "", "done"),
		"renamed":   fmt.Sprintf(said, "m9", "", "done"),
		"empty":     fmt.Sprintf(said, "m1", "", ""),
		"remark":    fmt.Sprintf(said, "m2", "commentary", "looking"),
		"reasoning": `{"type":"reasoning","id":"r1"}`,
		"call":      `{"type":"function_call","call_id":"c1","name":"f","arguments":"{}"}`,
		"respaced":  `{"type":"function_call","call_id":"c1","name":"f","arguments":"{ }"}`,
		"other":     `{"type":"function_call","call_id":"c2","name":"g","arguments":"{}"}`,
		"null":      "null",
	}
	events := func(names string) (stream string) {
		for name := range strings.FieldsSeq(names) {
			stream += `data: {"type":"response.output_item.done","item":` + items[name] + "}\n\n"
		}
		return stream
	}
	for _, c := range []struct{ streamed, listed, want string }{
		{"", "reasoning null answer", "reasoning answer"},
		{"", "call other", "call other"},
		{"", "remark", "remark"},
		{"answer", "", "answer"},
		{"answer", "renamed", "answer"},
		{"empty", "answer", "empty answer"},
		{"reasoning remark", "reasoning remark answer", "reasoning remark answer"},
		{"remark", "answer", "remark answer"},
		{"answer", "reasoning remark answer", "answer"},
		{"call", "other respaced", "call other"},
	} {
		var listed []string
		for name := range strings.FieldsSeq(c.listed) {
			listed = append(listed, items[name])
		}
		got := read(events(c.streamed) + `data: {"type":"response.completed","response":{"output":[` + strings.Join(listed, ",") + "]}}\n\n")
		before, _, _ := strings.Cut(string(got.events), `data: {"response"`)
		if before != events(c.want) || got.callsTool != strings.Contains(c.want, "call") || got.commentary != strings.HasSuffix(c.want, "remark") {
			t.Errorf("%+v: got %s", c, got.events)
		}
	}
}

func TestTheKeyGoesInOneHeader(t *testing.T) {
	for name, want := range map[string]string{"": "Bearer " + key + "|", "authorization": "Bearer " + key + "|", "API-KEY": "|" + key} {
		server, _ := provider(t, func(w http.ResponseWriter, r *http.Request) {
			says(401, r.Header.Get("Authorization")+"|"+r.Header.Get("Api-Key"))(w, r)
		})
		r := start(t, server.URL)
		r.cfg.KeyHeader = name
		if _, report := lease(r).ask(question); !strings.HasSuffix(report.Failure.Message, ": "+strings.ReplaceAll(want, key, "[key]")) {
			t.Errorf("%q: the provider saw %s", name, report.Failure.Message)
		}
	}
}

func TestAHeaderThatCannotCarryTheKeyIsRefused(t *testing.T) {
	for _, name := range []string{"api-key: " + key, "api key", "a\r\nb", "clé", "host", "Content-Length", "TRANSFER-ENCODING", "proxy-authorization"} {
		if _, err := Start(Config{BaseURL: "http://127.0.0.1:1", KeyHeader: name}); err == nil || strings.Contains(err.Error(), key) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

// identifierFor makes no request.
func identifierFor(host, repository, author string) func() string {
	return safetyIdentifier(&url.URL{Host: host}, func() (string, string) { return repository, author })
}

func TestOnlyOpenAIGetsASafetyIdentifier(t *testing.T) {
	usual := identifierFor("api.openai.com", "acme/shop", "ada")()
	for host, want := range map[string]string{
		"API.openai.com:443": usual, "eu.api.openai.com": usual, "api.openai.com.example": "", "myapi.openai.com": "", "acme.openai.azure.com": "",
	} {
		if got := identifierFor(host, "Acme/Shop", "Ada")(); got != want {
			t.Errorf("%s: got %q", host, got)
		}
	}
	if len(usual) != 64 || usual == identifierFor("api.openai.com", "acme/shop", "bo")() || usual == identifierFor("api.openai.com", "acme/blog", "ada")() {
		t.Errorf("%q does not tell requesters apart", usual)
	}

	var sent object
	server, _ := provider(t, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(&sent)
		answers(w, r)
	})
	r := start(t, server.URL)
	lease(r).ask(question)
	if sent["safety_identifier"] != nil {
		t.Errorf("another provider got %s", sent["safety_identifier"])
	}
	r.safetyIdentifier = func() string { return usual }
	lease(r).ask(question)
	if got := sent.text("safety_identifier"); got != usual {
		t.Errorf("got %q", got)
	}
}
