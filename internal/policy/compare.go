package policy

import "slices"

// sameInAnyJob are the settings that may differ between two jobs whose review is the same: those that say where things
// are or go, those that can only make a gap, and those that each job applies afresh. A fork's job may not be told base-url.
var sameInAnyJob = []string{
	"base-url", "key-header", "config", "extends", "rule-files", "pull-request", "name", "workflow", "out-dir", "cache-dir", "shard", "collect", "inline-comments",
	"timeout", "concurrency", "max-tokens", "max-cost", keyPrices,
	"fail-on-gap", "waive-by", "self-waive", "skip-authors", keyWaivers, keyInstructions,
}

// Comparable returns, by name, the settings that must agree for one job to go by the review of another.
func (f InForce) Comparable() map[string]string {
	values := map[string]string{}
	for _, origin := range f.Origins() {
		if origin.Value != "" && !slices.Contains(sameInAnyJob, origin.Name) {
			values[origin.Name] = origin.Value
		}
	}
	return values
}
