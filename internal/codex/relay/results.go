package relay

import (
	"crypto/sha256"
	"encoding/json"
	"regexp"
	"sync"

	"github.com/council-action/council-action/internal/secrets"
)

// results masks the tool results of one conversation. Each request repeats all of them, and
// the provider's cache holds only while they stay the same, so each is masked once and then kept.
type results struct {
	mask func(call string, outputs []secrets.Output) []string

	mu     sync.Mutex
	masked map[resultKey]json.RawMessage
}

// resultKey has a digest because one call can have several results.
type resultKey struct {
	callID string
	digest [sha256.Size]byte
}

// maskAll goes by an item's output and not by its type, so that it covers a kind of tool that a later Codex adds.
func (r *results) maskAll(input []object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := map[string]object{}
	for _, item := range input {
		id := item.text("call_id")
		if item["output"] == nil {
			calls[id] = item
			continue
		}
		key := resultKey{id, sha256.Sum256(item["output"])}
		if r.masked[key] == nil {
			r.masked[key] = r.maskOne(calls[id].text("arguments")+calls[id].text("input"), item)
		}
		item["output"] = r.masked[key]
	}
}

// maskOne returns an item's output, which is a string or a list of parts. Any other form is masked as its JSON.
func (r *results) maskOne(call string, item object) json.RawMessage {
	if parts := item.list("output"); parts != nil {
		return r.maskParts(call, parts)
	}
	var text string
	if json.Unmarshal(item["output"], &text) != nil {
		text = string(item["output"])
	}
	masked := r.mask(call, []secrets.Output{readOutput(text)})[0]
	if masked == text {
		return item["output"]
	}
	return encode(masked)
}

func (r *results) maskParts(call string, parts []object) json.RawMessage {
	outputs := make([]secrets.Output, len(parts))
	for i, part := range parts {
		outputs[i] = readOutput(part.text("text"))
	}
	for i, masked := range r.mask(call, outputs) {
		if masked != outputs[i].Text {
			parts[i]["text"] = encode(masked)
		}
	}
	return encode(parts)
}

var (
	// resultHeader is what Codex puts before the output of a command or a script.
	resultHeader = regexp.MustCompile(`^(?:(?:Chunk ID|Wall time|Process|Script|Original token count|Total output lines|Exit code)\b.*\n)+Output:\n?`)
	stillRunning = regexp.MustCompile(`(?m)^(?:Process|Script) running`)
	truncation   = regexp.MustCompile(`…\d+ \w+ truncated…`)
)

// readOutput finds what a command printed: after Codex's header, or in the object that a script got and passed on as JSON.
func readOutput(text string) secrets.Output {
	header := resultHeader.FindString(text)
	output := secrets.Output{Text: text, Printed: text[len(header):]}
	running := stillRunning.MatchString(header)
	var passedOn struct {
		Output    *string
		SessionID *int `json:"session_id"`
	}
	if json.Unmarshal([]byte(output.Printed), &passedOn) == nil && passedOn.Output != nil {
		output.Printed = *passedOn.Output
		running = passedOn.SessionID != nil
	}
	for _, mark := range truncation.FindAllStringIndex(output.Printed, -1) {
		output.Gaps = append(output.Gaps, mark...)
	}
	if running {
		output.Gaps = append(output.Gaps, len(output.Printed))
	}
	return output
}
