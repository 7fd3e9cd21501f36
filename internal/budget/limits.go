package budget

import (
	"fmt"
	"math"
)

// typicalBytes is about the size of a request on one file, as a second opinion is.
const typicalBytes = 30_800

// Limits is what a run may spend.
type Limits struct {
	Tokens int
	// Dollars is 0 for no limit.
	Dollars float64
	Prices  Prices
	// OpinionModel gives second opinions and rechecks. It is empty if Codex chooses it.
	OpinionModel string
}

// Request is a request that is about to be made.
type Request struct {
	// Model is empty if Codex has yet to choose it.
	Model string
	// Tokens is its Estimate.
	Tokens int
	// Review says that it must leave the kept share alone.
	Review bool
}

// Amount is a part of a budget.
type Amount struct {
	Tokens  int
	Dollars float64
}

func (a Amount) plus(b Amount) Amount { return Amount{a.Tokens + b.Tokens, a.Dollars + b.Dollars} }

func (l Limits) amount(r Request) Amount {
	least, _ := l.Prices.bounds(r.Model, r.Tokens)
	return Amount{r.Tokens, least}
}

// Fits returns nil if a request may be made once so much is used. Otherwise its error says why not, in a whole sentence.
func (l Limits) Fits(used Amount, r Request) error {
	allowed := Amount{l.Tokens, l.Dollars}
	kept := ""
	if r.Review {
		allowed = l.forReviews(r.Model)
		kept = ", of which a share is kept for second opinions"
	}
	total := used.plus(l.amount(r))
	_, priced := l.Prices[r.Model]
	switch {
	case l.Dollars > 0 && r.Model != "" && !priced:
		return refusal(fmt.Sprintf("The model `%s` has no entry in `prices`, so `max-cost` could not be kept.", r.Model))
	case total.Tokens > allowed.Tokens:
		return refusal(fmt.Sprintf("The next request did not fit in the budget of %d tokens%s.", l.Tokens, kept))
	case l.Dollars > 0 && total.Dollars > allowed.Dollars:
		return refusal(fmt.Sprintf("The next request did not fit in the budget of $%g%s.", l.Dollars, kept))
	default:
		return nil
	}
}

// refusal is a sentence for the report.
type refusal string

func (r refusal) Error() string { return string(r) }

// forReviews is what the reviews of a model may take. They leave a tenth for second opinions and
// rechecks, or enough for one if that is more, unless that would leave them less than two requests.
func (l Limits) forReviews(model string) Amount {
	share := func(limit, opinion, review float64) float64 { return min(0.9*limit, max(limit-opinion, 2*review)) }
	tokens := Estimate(typicalBytes)
	_, opinion := l.Prices.bounds(l.OpinionModel, tokens)
	_, review := l.Prices.bounds(model, tokens)
	return Amount{
		Tokens:  int(share(float64(l.Tokens), float64(tokens), float64(tokens))),
		Dollars: share(l.Dollars, opinion, review),
	}
}

// Exceeded names the settings that would refuse one of requests, were each to take just its estimate.
func (l Limits) Exceeded(requests []Request) (settings []string) {
	// Each is tried alone, so that raising one does not merely uncover the other.
	tokensAlone, dollarsAlone := l, l
	tokensAlone.Dollars = 0
	dollarsAlone.Tokens = math.MaxInt / 2
	if !tokensAlone.allFit(requests) {
		settings = append(settings, "max-tokens")
	}
	if !dollarsAlone.allFit(requests) {
		settings = append(settings, "max-cost")
	}
	return settings
}

func (l Limits) allFit(requests []Request) bool {
	var used Amount
	for _, r := range requests {
		if l.Fits(used, r) != nil {
			return false
		}
		used = used.plus(l.amount(r))
	}
	return true
}
