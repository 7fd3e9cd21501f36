package policy

import "github.com/council-action/council-action/internal/budget"

// Budget returns what a run may spend.
func (s Settings) Budget() budget.Limits {
	opinionModel, _ := s.ModelFor(SecondOpinion)
	return budget.Limits{Tokens: s.MaxTokens, Dollars: s.MaxCost, Prices: s.Prices, OpinionModel: opinionModel}
}
