// Package standin has loopback servers that stand in for a model and for GitHub,
// in tests, the demo and the benchmarks. The model is scripted: it shows what
// we do with an answer, and nothing of how good a review is.
package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/council-action/council-action/scorecard"
)

// Model is a scripted Responses API.
type Model struct {
	server *httptest.Server

	mu       sync.Mutex
	script   func(Request) Reply
	requests []Request
}

// Request is one request from Codex.
type Request struct {
	Model, Effort, Authorization, Query, CacheKey string
	Bytes                                         int
	Header                                        http.Header
	// SafetyIdentifier is empty if none was sent.
	SafetyIdentifier string
	// Encrypted counts the items of encrypted reasoning.
	Encrypted int
	// Text is everything that the model is told, and ToolOutput the part of it that tools returned.
	Text, ToolOutput string
	// Tools is the JSON of the tools that are offered.
	Tools string
	// Schema is the answer's schema, if one was sent.
	Schema string
	// Turn counts the model's earlier replies in this conversation.
	Turn int
}

// SecondOpinion reports whether the request asks to disprove a claim.
func (r Request) SecondOpinion() bool { return strings.Contains(r.Text, `{"upheld"`) }

// Reply is what the model does with a request.
type Reply struct {
	item   item
	status int
	fault  string
	delay  time.Duration
	usage  *usage
	// dropped ends the stream after the item.
	dropped bool
	// reasoned puts encrypted reasoning before the item, and unstreamed lists both only in the completed response.
	reasoned, unstreamed bool
}

type usage struct {
	In      int `json:"input_tokens"`
	Out     int `json:"output_tokens"`
	Total   int `json:"total_tokens"`
	Details struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
}

type item struct {
	Type      string    `json:"type"`
	Role      string    `json:"role,omitempty"`
	Phase     string    `json:"phase,omitempty"`
	Content   []content `json:"content,omitempty"`
	CallID    string    `json:"call_id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Input     string    `json:"input,omitempty"`
	Arguments string    `json:"arguments,omitempty"`
}

type content struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal,omitempty"`
}

func toJSON[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// Say ends the turn with text.
func Say(text string) Reply {
	return Reply{item: item{Type: "message", Role: "assistant", Content: []content{{Type: "output_text", Text: text}}}}
}

// Decline ends the turn with a refusal.
func Decline(reason string) Reply {
	return Reply{item: item{Type: "message", Role: "assistant", Content: []content{{Type: "refusal", Refusal: reason}}}}
}

// Findings answers a review.
func Findings(findings ...scorecard.Finding) Reply {
	return Say(`{"findings":` + toJSON(append([]scorecard.Finding{}, findings...)) + "}")
}

// Opinion answers a second opinion.
func Opinion(o scorecard.Opinion) Reply { return Say(toJSON(o)) }

// Script runs JavaScript that can call Codex's tools, as its default model does.
func Script(source string) Reply {
	return Reply{item: item{Type: "custom_tool_call", Name: "exec", Input: source}}
}

// Call calls one of Codex's tools with JSON arguments, as a model without code mode does.
func Call(tool, arguments string) Reply {
	return Reply{item: item{Type: "function_call", Name: tool, Arguments: arguments}}
}

// Run runs a shell command.
func Run(command string) Reply {
	return Script("text((await tools.exec_command({cmd: " + toJSON(command) + "})).output)")
}

// Refuse answers with an HTTP error.
func Refuse(status int, code, message string) Reply {
	return Reply{status: status, fault: fmt.Sprintf(`{"error":{"type":"invalid_request_error","code":%q,"message":%q}}`, code, message)}
}

// FailInStream answers with a stream that holds only an error.
func FailInStream(code, message string) Reply { return Refuse(0, code, message) }

// AsCommentary marks a message as a remark on the way.
func (r Reply) AsCommentary() Reply { r.item.Phase = "commentary"; return r }

// Dropped ends the stream before the response is complete.
func (r Reply) Dropped() Reply { r.dropped = true; return r }

// Reasoned puts encrypted reasoning before the reply.
func (r Reply) Reasoned() Reply { r.reasoned = true; return r }

// Unstreamed sends the reply only in response.completed, as some gateways do.
func (r Reply) Unstreamed() Reply { r.unstreamed = true; return r }

// Costing sets the tokens that are reported. Otherwise they are a quarter of the request's bytes in, and 100 out.
func (r Reply) Costing(in, cached, out int) Reply {
	r.usage = &usage{In: in, Out: out, Total: in + out}
	r.usage.Details.Cached = cached
	return r
}

// WritingCache follows Costing, and reports that so many of the tokens in were written to the cache.
func (r Reply) WritingCache(tokens int) Reply {
	written := *r.usage
	written.Details.CacheWrite = tokens
	r.usage = &written
	return r
}

// After delays a reply.
func (r Reply) After(d time.Duration) Reply { r.delay = d; return r }

// Hang never answers.
func Hang() Reply { return Say("").After(time.Hour) }

// Reviewer is a script that reports each finding whose evidence it is shown, and upholds every claim.
func Reviewer(findings ...scorecard.Finding) func(Request) Reply {
	return func(r Request) Reply {
		if r.SecondOpinion() {
			return Opinion(scorecard.Opinion{Upheld: true, Reason: "Nothing prevents it."})
		}
		return Findings(slices.DeleteFunc(slices.Clone(findings), func(f scorecard.Finding) bool {
			first, _, _ := strings.Cut(f.Evidence, "\n")
			return !strings.Contains(r.Text, strings.TrimSpace(first))
		})...)
	}
}

// NewModel starts a model that finds nothing.
func NewModel() *Model {
	m := &Model{script: Reviewer()}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", m.respond)
	m.server = httptest.NewServer(mux)
	return m
}

// URL is the base URL.
func (m *Model) URL() string { return m.server.URL + "/v1" }

// Close stops the server.
func (m *Model) Close() {
	m.server.CloseClientConnections()
	m.server.Close()
}

// Follow sets the script, which is called for one request at a time.
func (m *Model) Follow(script func(Request) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// Take returns the requests since the last call.
func (m *Model) Take() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	requests := m.requests
	m.requests = nil
	return requests
}

func (m *Model) respond(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	m.requests = append(m.requests, request)
	reply := m.script(request)
	m.mu.Unlock()

	select {
	case <-time.After(reply.delay):
	case <-r.Context().Done():
		return
	}
	if reply.status != 0 {
		http.Error(w, reply.fault, reply.status)
		return
	}
	if reply.item.Type != "message" {
		reply.item.CallID = fmt.Sprint("call_", request.Turn)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if reply.fault != "" {
		fmt.Fprintf(w, `data: {"type":"response.failed","response":%s}`+"\n\n", reply.fault)
		return
	}
	output := []string{toJSON(reply.item)}
	if reply.reasoned {
		output = slices.Insert(output, 0, fmt.Sprintf(`{"type":"reasoning","id":"rs_%d","summary":[],"encrypted_content":"sealed"}`, request.Turn))
	}
	if !reply.unstreamed {
		for _, each := range output {
			fmt.Fprintf(w, `data: {"type":"response.output_item.done","item":%s}`+"\n\n", each)
		}
	}
	if reply.usage == nil {
		reply = reply.Costing(request.Bytes/4, 0, 100)
	}
	if !reply.dropped {
		fmt.Fprintf(w, `data: {"type":"response.completed","response":{"id":"r","output":[%s],"usage":%s}}`+"\n\n", strings.Join(output, ","), toJSON(reply.usage))
	}
}

func readRequest(r *http.Request) (Request, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var body struct {
		Model, Instructions string
		CacheKey            string `json:"prompt_cache_key"`
		SafetyIdentifier    string `json:"safety_identifier"`
		Tools               json.RawMessage
		Reasoning           struct{ Effort string }
		Text                struct {
			Format struct{ Schema json.RawMessage }
		}
		Input []struct {
			Type, Role             string
			Encrypted              string `json:"encrypted_content"`
			Content, Output, Tools json.RawMessage
		}
	}
	err = json.Unmarshal(raw, &body)
	request := Request{
		Model: body.Model, Authorization: r.Header.Get("Authorization"), Query: r.URL.RawQuery, Bytes: len(raw),
		Text: body.Instructions, Schema: string(body.Text.Format.Schema), Tools: string(body.Tools), Effort: body.Reasoning.Effort, CacheKey: body.CacheKey,
		Header: r.Header, SafetyIdentifier: body.SafetyIdentifier,
	}
	if max(len(body.CacheKey), len(body.SafetyIdentifier)) > 64 {
		return request, errors.New("prompt_cache_key and safety_identifier may have at most 64 characters")
	}
	for _, in := range body.Input {
		request.Text += textOf(in.Content) + textOf(in.Output)
		request.Tools += string(in.Tools)
		request.ToolOutput += textOf(in.Output)
		if in.Encrypted != "" {
			request.Encrypted++
		} else if in.Type == "reasoning" {
			return request, errors.New("a reasoning item is not found: nothing is stored, so it needs its encrypted content")
		}
		if in.Role == "assistant" || strings.HasSuffix(in.Type, "_call") {
			request.Turn++
		}
	}
	return request, err
}

// textOf reads a value that is a string or a list of text parts.
func textOf(raw json.RawMessage) (text string) {
	var parts []content
	if json.Unmarshal(raw, &parts) != nil {
		_ = json.Unmarshal(raw, &text) // or it is absent
	}
	for _, part := range parts {
		text += part.Text + "\n"
	}
	return text
}
