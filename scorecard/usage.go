package scorecard

import (
	"encoding/json"
)

// Usage is what a run cost. Delegations counts the Reused ones too; their tokens are not counted.
type Usage struct {
	Delegations int `json:"delegations"`
	Reused      int `json:"reused"`
	TokensIn    int `json:"tokens_in"`
	TokensOut   int `json:"tokens_out"`
	// TokensCached is the part of TokensIn that the provider had seen before.
	TokensCached int `json:"tokens_cached"`
	// TokensCacheWrite is the part of TokensIn that the provider wrote to its cache.
	TokensCacheWrite int `json:"tokens_cache_write,omitempty"`
	// Models are sorted, and never nil.
	Models []string `json:"models"`
	Cost   Cost     `json:"cost_usd,omitzero"`
	// Credited counts the files that were not sent, since the ledger shows them reviewed as they are.
	Credited int `json:"files_credited,omitempty"`
}

// Cost is an amount in dollars, and a number in JSON. The zero Cost is unknown, which is not the same as free.
type Cost struct {
	Dollars float64
	Known   bool
}

// MarshalJSON writes a number, or null if the cost is unknown.
func (c Cost) MarshalJSON() ([]byte, error) {
	if !c.Known {
		return []byte("null"), nil
	}
	return json.Marshal(c.Dollars)
}

// UnmarshalJSON reads a number or null.
func (c *Cost) UnmarshalJSON(data []byte) error {
	*c = Cost{Known: string(data) != "null"}
	return json.Unmarshal(data, &c.Dollars)
}
