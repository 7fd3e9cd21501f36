package relay

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/codex"
)

// sendReadably repeats a request once without the model's encrypted reasoning, if the provider cannot read that:
// behind a load balancer, another deployment may have written it. Codex sends it again in each
// later turn, so from then on it is left out from the start.
func (l *Lease) sendReadably(out *http.Request, req request) (reply, error) {
	if !l.reasoningRefused.Load() {
		got, err := l.sendPatiently(out, req)
		if err != nil || got.failure == nil || got.failure.Cause != codex.ReasoningUnreadable || !req.hasEncryptedReasoning {
			return got, err
		}
		l.reasoningRefused.Store(true)
	}
	req.body = withoutEncryptedReasoning(req.body)
	return l.sendPatiently(out, req)
}

// isEncryptedReasoning is false of a compacted conversation, which is encrypted too: without that, the model would not know the change.
func isEncryptedReasoning(input object) bool {
	return input.text("type") == "reasoning" && input.text("encrypted_content") != ""
}

// withoutEncryptedReasoning drops those items whole, since the provider stores nothing to look one up in.
// The model's other items lose their ids, by which the provider would miss the reasoning that led to them.
func withoutEncryptedReasoning(raw []byte) []byte {
	var body object
	_ = json.Unmarshal(raw, &body) // we encoded it
	input := slices.DeleteFunc(body.list("input"), isEncryptedReasoning)
	for _, each := range input {
		if each.text("role") == "assistant" || strings.HasSuffix(each.text("type"), "_call") {
			delete(each, "id")
		}
	}
	if input != nil {
		body["input"] = encode(input)
	}
	return encode(body)
}
