package budget

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// A request of 8,000 tokens is estimated at $0.0089, $0.089 and $0.0445.
var prices = Prices{
	"cheap":   {Input: 1, Cached: 1, CacheWrite: 1, Output: 4},
	"careful": {Input: 10, Cached: 10, CacheWrite: 10, Output: 40},
	"premium": {Input: 4, Cached: 1, CacheWrite: 5, Output: 20},
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestAnEstimateHoldsAnAnswerAndACacheWrite(t *testing.T) {
	for model, want := range map[string]float64{"cheap": 0.0089, "premium": 0.0445} {
		if got, _ := prices.Estimate(Request{Model: model, Tokens: Estimate(30_800)}); !near(got, want) {
			t.Errorf("%s: got %v, want %v", model, got, want)
		}
	}
}

func TestTheTokensThatReviewsMayTake(t *testing.T) {
	for limit, want := range map[int]int{10_000: 9000, 20_000: 16_000, 30_000: 22_000, 1_000_000: 900_000} {
		l := Limits{Tokens: limit}
		if l.Fits(Amount{}, Request{Tokens: want, Review: true}) != nil || l.Fits(Amount{Tokens: want}, Request{Tokens: 1, Review: true}) == nil {
			t.Errorf("of %d, reviews may take %d, want %d", limit, l.forReviews("").Tokens, want)
		}
		if l.Fits(Amount{Tokens: want}, Request{Tokens: limit - want}) != nil || l.Fits(Amount{Tokens: limit}, Request{Tokens: 1}) == nil {
			t.Errorf("of %d, second opinions do not get just the rest", limit)
		}
	}
}

func TestWhatIsKeptIsPricedAtTheSecondOpinionsModel(t *testing.T) {
	for name, c := range map[string]struct {
		review, opinion   string
		limit, forReviews float64
	}{
		"a tenth is enough":           {"cheap", "careful", 10, 9},
		"a dearer second opinion":     {"cheap", "careful", 0.2, 0.111},
		"a cheaper one":               {"careful", "cheap", 0.2, 0.18},
		"the same model":              {"careful", "careful", 0.5, 0.411},
		"Codex may choose a dear one": {"cheap", "", 0.2, 0.111},
		"reviews are not starved":     {"cheap", "careful", 0.05, 0.0178},
	} {
		l := Limits{Dollars: c.limit, Prices: prices, OpinionModel: c.opinion}
		if got := l.forReviews(c.review).Dollars; !near(got, c.forReviews) {
			t.Errorf("%s: got %v, want %v", name, got, c.forReviews)
		}
	}
}

func TestExceededNamesWhatARunWouldMeet(t *testing.T) {
	for name, c := range map[string]struct {
		model   string
		tokens  int
		dollars float64
		want    string
	}{
		"no limit is near":              {"cheap", 1e6, 10, ""},
		"the reviews' share, just":      {"cheap", 48_000, 0, ""},
		"a token of the kept share":     {"cheap", 47_999, 0, "max-tokens"},
		"dollars for both":              {"cheap", 1e6, 0.134, ""},
		"dollars of the kept share":     {"cheap", 1e6, 0.133, "max-cost"},
		"both":                          {"cheap", 9000, 0.1, "max-tokens max-cost"},
		"a model with no price":         {"other", 1e6, 10, "max-cost"},
		"no price, and no max-cost":     {"other", 1e6, 0, ""},
		"whichever model Codex chooses": {"", 1e6, 0.04, "max-cost"},
	} {
		l := Limits{Tokens: c.tokens, Dollars: c.dollars, Prices: prices, OpinionModel: "careful"}
		requests := slices.Repeat([]Request{{Model: c.model, Tokens: 8000, Review: true}}, 5)
		if got := strings.Join(l.Exceeded(requests), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		b := New(l)
		refused := slices.ContainsFunc(requests, func(r Request) bool {
			reservation, err := b.Reserve(t.Context(), r, nil)
			if err == nil {
				reservation.Commit(Spent{Model: "cheap", In: r.Tokens - answerTokens, Out: answerTokens})
			}
			return err != nil
		})
		if refused != (c.want != "") {
			t.Errorf("%s: a run was refused: %v", name, refused)
		}
	}
}
