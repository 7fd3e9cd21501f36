package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/budget"
)

const maxRequestBytes = 64 << 20

// request is one of Codex's, as the provider will get it.
type request struct {
	body  []byte
	model string
	// words and textBytes measure the prompt: the instructions, our messages and the tools' output.
	words, textBytes      int
	hasEncryptedReasoning bool
}

// labels are what we tell the provider about a request. An empty safetyIdentifier is not sent.
type labels struct{ cacheKey, safetyIdentifier string }

func (r request) estimate() int { return budget.Estimate(len(r.body)) }

// leastTokens is a count that no whole prompt falls below. A tokenizer can
// join words of a character or two, as in a table of digits, so those count for less.
func (r request) leastTokens() int { return min(r.words, r.textBytes/4) }

// object keeps each value as it was written, since the order of a schema's properties steers the model.
type object map[string]json.RawMessage

func (o object) text(key string) (s string) {
	_ = json.Unmarshal(o[key], &s) // absent, or no string
	return s
}

func (o object) list(key string) (list []object) {
	if json.Unmarshal(o[key], &list) != nil {
		return nil
	}
	return list
}

func encode[T string | object | []object](value T) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was all decoded from JSON
	return bytes.TrimSpace(b.Bytes())
}

func readRequest(r io.ReadCloser, ours labels, results *results) (request, error) {
	var body object
	if r != nil {
		raw, err := io.ReadAll(http.MaxBytesReader(nil, r, maxRequestBytes))
		if err == nil {
			err = json.Unmarshal(raw, &body)
		}
		if err != nil {
			return request{}, err
		}
	}
	if body == nil {
		return request{}, errors.New("it is empty")
	}
	req := request{model: body.text("model")}
	req.measure(body.text("instructions"))
	input := body.list("input")
	results.maskAll(input)
	req.hasEncryptedReasoning = slices.ContainsFunc(input, isEncryptedReasoning)
	for _, item := range input {
		describeTools(item) // newer models get their tools as an item
		// A server may leave out the model's own earlier words, such as its thinking.
		if item.text("role") == "assistant" || item.text("type") == "reasoning" {
			continue
		}
		for _, key := range []string{"content", "output"} {
			req.measure(item.text(key))
			for _, part := range item.list(key) {
				req.measure(part.text("text"))
			}
		}
	}
	if input != nil {
		body["input"] = encode(input)
	}
	describeTools(body)
	body["prompt_cache_key"] = encode(ours.cacheKey)
	if ours.safetyIdentifier != "" {
		body["safety_identifier"] = encode(ours.safetyIdentifier)
	}
	req.body = encode(body)
	return req, nil
}

func (r *request) measure(text string) {
	r.textBytes += len(text)
	for range strings.FieldsSeq(text) {
		r.words++
	}
}

// describeTools gives its name as a description to each tool that has none. Azure refuses
// an empty or missing one (https://github.com/openai/codex/issues/37380).
func describeTools(holder object) {
	tools := holder.list("tools")
	for _, tool := range tools {
		takesOne := tool["description"] != nil || slices.Contains([]string{"namespace", "function", "custom"}, tool.text("type"))
		if takesOne && strings.TrimSpace(tool.text("description")) == "" {
			tool["description"] = encode(cmp.Or(tool.text("name"), "tool"))
		}
		describeTools(tool)
	}
	if tools != nil {
		holder["tools"] = encode(tools)
	}
}
