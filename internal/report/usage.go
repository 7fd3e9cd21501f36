package report

import (
	"math"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/dispatch"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

// usage counts every token that was paid for, also those of a delegation that failed, was cancelled or was run twice.
func usage(results []dispatch.Result, prices policy.Prices) (u scorecard.Usage) {
	var models []string
	dollars, known := 0.0, len(prices) > 0
	for _, result := range results {
		for _, r := range result.All() {
			if r.Withheld == "" {
				u.Delegations++
			}
			m := r.Response.Metadata
			counted := m.TokensIn+m.TokensOut > 0
			if r.Reused {
				u.Reused++
			} else if counted || r.Response.Status == delegate.OK {
				u.TokensIn, u.TokensCached, u.TokensOut = u.TokensIn+m.TokensIn, u.TokensCached+m.TokensCached, u.TokensOut+m.TokensOut
				cost, priced := prices.Cost(m.Model, m.TokensIn, m.TokensCached, m.TokensOut)
				models, dollars, known = append(models, m.Model), dollars+cost, known && priced && counted // an answer with no usage was not free
			}
		}
	}
	if u.Models = scorecard.NewModels(models...); known {
		u.Cost = scorecard.Cost{Dollars: math.Round(dollars*1e6) / 1e6, Known: true}
	}
	return u
}

// WithReused is what results would have taken had none been reused.
func WithReused(results []dispatch.Result, prices policy.Prices) scorecard.Usage {
	var paid []dispatch.Result
	for _, result := range results {
		for _, r := range result.All() {
			r.Reused, r.Others = false, nil
			paid = append(paid, r)
		}
	}
	return usage(paid, prices)
}
