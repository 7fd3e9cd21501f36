package checks

import (
	"slices"

	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

// Looks returns whether a run under s looks for a finding that an earlier run's checks made. Only then does its absence mean that it is fixed.
func Looks(s policy.Settings) func(scorecard.Checked) bool {
	return func(f scorecard.Checked) bool {
		return f.Personas[0] == policy.Validator || slices.Contains(s.Personas, f.Personas[0]) && !s.Excludes(f.Path)
	}
}
