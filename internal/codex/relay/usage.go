package relay

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/council-action/council-action/internal/budget"
)

// reportedUsage is a provider's. Gateways write nulls and 12.0, and keep the names of the Chat Completions API.
type reportedUsage struct {
	In          float64      `json:"input_tokens"`
	Out         float64      `json:"output_tokens"`
	InDetails   tokenDetails `json:"input_tokens_details"`
	ChatIn      float64      `json:"prompt_tokens"`
	ChatOut     float64      `json:"completion_tokens"`
	ChatDetails tokenDetails `json:"prompt_tokens_details"`
}

type tokenDetails struct {
	Cached     float64 `json:"cached_tokens"`
	CacheWrite float64 `json:"cache_write_tokens"`
}

func (r reportedUsage) counted() budget.Spent {
	// The bound keeps a sum from overflowing, which would refill a budget.
	count := func(either ...float64) int { return int(min(max(cmp.Or(either...), 0), 1e9)) }
	u := budget.Spent{
		In:         count(r.In, r.ChatIn),
		Cached:     count(r.InDetails.Cached, r.ChatDetails.Cached),
		CacheWrite: count(r.InDetails.CacheWrite, r.ChatDetails.CacheWrite),
		Out:        count(r.Out, r.ChatOut),
	}
	if parts := u.Cached + u.CacheWrite; parts > u.In {
		u.In += parts // this provider counts them apart
	}
	return u
}

// withUsage rewrites a response.completed event, since Codex fails the turn over a null or a missing count in it.
func withUsage(completed []byte, u budget.Spent) []byte {
	var event object
	response := object{"id": encode("")}
	_ = json.Unmarshal(completed, &event) // it was read as an event
	_ = json.Unmarshal(event["response"], &response)
	if response == nil {
		return completed
	}
	response["usage"] = fmt.Appendf(nil, `{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}`, u.In, u.Out, u.In+u.Out)
	event["response"] = encode(response)
	return encode(event)
}
