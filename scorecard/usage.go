package scorecard

import (
	"encoding/json"
	"slices"
	"strings"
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
	TokensCacheWrite int    `json:"tokens_cache_write,omitempty"`
	Models           Models `json:"models"`
	Cost             Cost   `json:"cost_usd,omitzero"`
	// Credited counts the files that were not sent, since the ledger shows them reviewed as they are.
	Credited int `json:"files_credited,omitempty"`
}

// Models is a set of models' names, and a sorted list in JSON. It is not a slice, so that a Usage can be compared.
type Models struct{ lines string }

// NewModels returns the set of names.
func NewModels(names ...string) Models {
	return Models{strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "\n")}
}

// Names returns the names, sorted.
func (m Models) Names() []string {
	return strings.FieldsFunc(m.lines, func(r rune) bool { return r == '\n' })
}

// MarshalJSON writes a list.
func (m Models) MarshalJSON() ([]byte, error) { return json.Marshal(append([]string{}, m.Names()...)) }

// UnmarshalJSON reads a list.
func (m *Models) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	*m = NewModels(names...)
	return err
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
