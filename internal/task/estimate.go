package task

import (
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/plan"
)

func tokens(t delegate.Task) int {
	return plan.Tokens(nil, t.Material, t.Guidance, t.Intent)
}
