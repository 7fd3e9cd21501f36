package checks

import (
	"slices"

	"github.com/council-action/council-action/internal/policy"
)

// Made returns whether a run with these personas makes the checks whose findings go to one persona.
func Made(personas []string) func(persona string) bool {
	return func(persona string) bool { return persona == policy.Validator || slices.Contains(personas, persona) }
}
