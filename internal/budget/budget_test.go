package budget

import (
	"testing"

	"github.com/council-action/council-action/internal/policy"
)

func TestReviewsLeaveEnoughForASecondOpinion(t *testing.T) {
	for limit, forReviews := range map[int]int{10_000: 9000, 20_000: 16_000, 30_000: 22_000, 1_000_000: 900_000} {
		b := New(policy.Settings{MaxTokens: limit})
		hold, err := b.Hold(t.Context(), Request{Tokens: forReviews, Review: true}, nil)
		if err != nil {
			t.Fatalf("%d: %v", limit, err)
		}
		hold.Settle(Spent{In: forReviews})
		if _, err := b.Hold(t.Context(), Request{Tokens: 1, Review: true}, nil); err == nil {
			t.Errorf("%d: a review took from the kept share", limit)
		}
		if _, err := b.Hold(t.Context(), Request{Tokens: limit - forReviews}, nil); err != nil {
			t.Errorf("%d: %v", limit, err)
		}
	}
}
