package budget_test

import (
	"testing"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/policy"
)

func TestReviewsLeaveEnoughForASecondOpinion(t *testing.T) {
	for limit, forReviews := range map[int]int{10_000: 9000, 20_000: 16_000, 30_000: 22_000, 1_000_000: 900_000} {
		b := budget.New(policy.Settings{MaxTokens: limit}.Budget())
		hold, err := b.Hold(t.Context(), budget.Request{Tokens: forReviews, Review: true}, nil)
		if err != nil {
			t.Fatalf("%d: %v", limit, err)
		}
		hold.Settle(budget.Spent{In: forReviews})
		if _, err := b.Hold(t.Context(), budget.Request{Tokens: 1, Review: true}, nil); err == nil {
			t.Errorf("%d: a review took from the kept share", limit)
		}
		if _, err := b.Hold(t.Context(), budget.Request{Tokens: limit - forReviews}, nil); err != nil {
			t.Errorf("%d: %v", limit, err)
		}
	}
}
