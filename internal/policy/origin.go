package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/budget"
)

// Origin is a setting's value, and where it came from.
type Origin struct {
	Name string `json:"name"`
	// Value is empty if the setting is unset.
	Value string `json:"value"`
	// From is "default", "flag", or each file:line that gave a part of the value.
	From   string `json:"from"`
	Locked bool   `json:"locked,omitempty"`
}

// Origins lists every key that a policy can hold, and the other settings that have a value.
func (f InForce) Origins() []Origin {
	p, given := f.Policy, f.Policy.unlocked(f.given)
	var origins []Origin
	add := func(key, value string) {
		var places []string
		for _, place := range p.places[key] {
			places = append(places, place.String())
		}
		origins = append(origins, Origin{key, value, cmp.Or(strings.Join(places, ", "), "default"), p.locks(key)})
	}
	for _, s := range everySetting {
		if strings.TrimSpace(given[s.Name]) != "" {
			origins = append(origins, Origin{Name: s.Name, Value: s.show(given[s.Name]), From: "flag"})
		} else if s.InPolicy || s.Default != "" {
			add(s.Name, s.show(cmp.Or(p.values[s.Name], s.defaultUnder(f.Settings.FailOn))))
		}
	}
	add(keyModels, showEach(p.models, func(m roleModel) string { return strings.TrimSpace(m.model + " " + m.effort) }))
	add(keyPrices, showEach(p.prices, func(p budget.Price) string {
		return fmt.Sprintf("input %v, cached %v, cache-write %v, output %v", p.Input, p.Cached, p.CacheWrite, p.Output)
	}))
	add(keyInstructions, strconv.Itoa(len(p.Instructions)))
	add(keyWaivers, strconv.Itoa(len(p.Waivers)))
	return origins
}

// show writes a value, or the default if it is unset, in the one way that all its spellings share.
func (s Setting) show(value string) string {
	value = cmp.Or(strings.TrimSpace(value), s.Default)
	switch {
	case s.List:
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(splitList(value)))), ", ")
	case s.Choices != nil:
		return strings.ToLower(value)
	}
	return value
}

func showEach[V any](entries map[string]V, show func(V) string) string {
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		shown = append(shown, name+" ("+show(entries[name])+")")
	}
	return strings.Join(shown, ", ")
}
