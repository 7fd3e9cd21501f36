package review

import (
	"math"
	"slices"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/scorecard"
)

// usage counts every token that was paid for, also those of a delegation that failed, was cancelled or was run twice.
func usage(results []dispatch.Result, prices budget.Prices) (u scorecard.Usage) {
	var total budget.Spent
	models := []string{}
	dollars, known := 0.0, len(prices) > 0
	for _, result := range results {
		for _, r := range result.All() {
			if r.Withheld == "" {
				u.Delegations++
			}
			spent := r.Response.Metadata.Spent()
			counted := spent.In+spent.Out > 0
			if r.Reused {
				u.Reused++
			} else if counted || r.Response.Status == delegate.OK {
				cost, priced := prices.Cost(spent)
				total = total.Plus(spent)
				models = append(models, spent.Model)
				dollars += cost
				known = known && priced && counted // an answer with no usage was not free
			}
		}
	}
	u.TokensIn, u.TokensOut = total.In, total.Out
	u.TokensCached, u.TokensCacheWrite = total.Cached, total.CacheWrite
	slices.Sort(models)
	u.Models = slices.Compact(slices.DeleteFunc(models, func(name string) bool { return name == "" }))
	if known {
		u.Cost = scorecard.Cost{Dollars: math.Round(dollars*1e6) / 1e6, Known: true}
	}
	return u
}

// usageWithReused is what results would have taken had none been reused.
func usageWithReused(results []dispatch.Result, prices budget.Prices) scorecard.Usage {
	var paid []dispatch.Result
	for _, result := range results {
		for _, r := range result.All() {
			r.Reused, r.Others = false, nil
			paid = append(paid, r)
		}
	}
	return usage(paid, prices)
}
