package budget

import "math"

// Spent is the tokens that one request took, or several.
type Spent struct {
	// Model is the name in the request.
	Model string
	// In includes Cached, which the provider read from its cache, and CacheWrite, which it wrote there.
	In, Cached, CacheWrite, Out int
}

// Plus adds the tokens of more to s.
func (s Spent) Plus(more Spent) Spent {
	s.In += more.In
	s.Cached += more.Cached
	s.CacheWrite += more.CacheWrite
	s.Out += more.Out
	return s
}

// Price is in dollars for a million tokens.
type Price struct{ Input, Cached, CacheWrite, Output float64 }

// Prices holds prices by the model's name.
type Prices map[string]Price

// Cost prices what was spent.
func (p Prices) Cost(s Spent) (dollars float64, known bool) {
	price, known := p[s.Model]
	return price.cost(s), known
}

// Estimate prices a request that has yet to be made.
func (p Prices) Estimate(r Request) (dollars float64, known bool) {
	price, known := p[r.Model]
	return price.estimate(r.Tokens), known
}

// cost trusts no count, since a negative one would refill a budget.
func (p Price) cost(s Spent) float64 {
	in := max(s.In, 0)
	cached := min(max(s.Cached, 0), in)
	written := min(max(s.CacheWrite, 0), in-cached)
	plain := in - cached - written
	return (float64(plain)*p.Input + float64(cached)*p.Cached + float64(written)*p.CacheWrite + float64(max(s.Out, 0))*p.Output) / 1e6
}

// estimate takes the prompt for a new one, all of which the provider may write to its cache.
func (p Price) estimate(tokens int) float64 {
	out := min(tokens, answerTokens)
	in := tokens - out
	return max(p.cost(Spent{In: in, Out: out}), p.cost(Spent{In: in, CacheWrite: in, Out: out}))
}

// bounds returns the least and the most that a request's estimate can be. They differ only
// for a model that Codex has yet to choose, which under max-cost can be any that has a price.
func (p Prices) bounds(model string, tokens int) (least, most float64) {
	if model != "" || len(p) == 0 {
		dollars := p[model].estimate(tokens)
		return dollars, dollars
	}
	least = math.Inf(1)
	for _, price := range p {
		least = min(least, price.estimate(tokens))
		most = max(most, price.estimate(tokens))
	}
	return least, most
}
