package relay

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// item is one piece of the model's output: a message, its reasoning, or a call to a tool.
type item struct {
	Type, Role, Phase string
	ID                string
	CallID            string `json:"call_id"`
	Name              string
	Arguments, Input  string
	Content           []struct{ Type, Text, Refusal string }
}

func (i item) callsTool() bool { return i.Type != "message" && i.Type != "reasoning" }

// says is what the model wrote in the item.
func (i item) says() string {
	said := i.Name + i.Arguments + i.Input
	for _, part := range i.Content {
		said += part.Text + part.Refusal
	}
	return strings.TrimSpace(said)
}

// repeats goes by the words too, since some gateways give an item a new id in each event.
// A message that was streamed empty is not repeated by one that has its text.
func (i item) repeats(streamed item) bool {
	sameID := i.ID != "" && i.ID == streamed.ID || i.CallID != "" && i.CallID == streamed.CallID
	wasEmpty := streamed.Type == "message" && streamed.says() == ""
	return i.Type == streamed.Type && (i.says() == streamed.says() || sameID && !wasEmpty)
}

func (r *reply) addItem(i item) {
	r.answered = true
	r.items = append(r.items, i)
	if i.Type != "message" {
		r.callsTool = r.callsTool || i.callsTool()
		return
	}
	for _, part := range i.Content {
		r.refusal += part.Refusal
		// Codex drops a message of any other form, and would take the commentary before it for the answer.
		readable := i.Role == "assistant" && part.Type == "output_text"
		if remark := i.Phase == "commentary"; strings.TrimSpace(part.Text) != "" && (remark || readable) {
			r.spoke, r.commentary = true, remark
		}
	}
	r.commentary = r.commentary || r.spoke && r.refusal != ""
}

// addUnstreamed gives an event of its own to each item that only the completed response lists, since Codex reads no other.
// Words that belong before a streamed item are left out: at the end, they would be taken for the answer.
func (r *reply) addUnstreamed(output []json.RawMessage) {
	items := make([]item, len(output))
	streamed := make([]bool, len(output))
	lastStreamed := -1
	for n, raw := range output {
		_ = json.Unmarshal(raw, &items[n]) // a field of another type than ours is one that we do not read
		streamed[n] = slices.ContainsFunc(r.items, items[n].repeats)
		if streamed[n] && items[n].Type != "reasoning" {
			lastStreamed = n
		}
	}
	for n, i := range items {
		if i.Type != "" && !streamed[n] && (n > lastStreamed || i.callsTool()) {
			r.addItem(i)
			r.keep(fmt.Appendf(nil, `{"type":"response.output_item.done","item":%s}`, output[n]))
		}
	}
}
