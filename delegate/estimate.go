package delegate

import (
	"strconv"

	"github.com/council-action/council-action/internal/budget"
)

// EstimatedTokens is about what the first request and its answer take. Each command that the model runs costs more.
func (t Task) EstimatedTokens() int {
	// A request holds its texts quoted, and the relay measures it as it is sent.
	words := strconv.Quote(instructions(true) + t.prompt(true))
	return budget.Estimate(budget.CodexBytes(t.Model) + len(words) + len(t.shape().Schema()))
}
