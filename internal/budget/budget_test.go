package budget

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func reserve(t *testing.T, b *Budget, tokens int, instead *Reservation) *Reservation {
	t.Helper()
	r, err := b.Reserve(t.Context(), Request{Model: "cheap", Tokens: tokens}, instead)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestARequestWaitsForThoseInFlight(t *testing.T) {
	for spent, fits := range map[int]bool{0: true, 400: true, 401: false} {
		synctest.Test(t, func(t *testing.T) {
			b := New(Limits{Tokens: 1000})
			first := reserve(t, b, 600, nil)
			second := make(chan error, 1)
			go func() {
				_, err := b.Reserve(t.Context(), Request{Tokens: 600}, nil)
				second <- err
			}()
			synctest.Wait()
			if len(second) > 0 {
				t.Fatalf("it did not wait: %v", <-second)
			}
			first.Commit(Spent{In: spent})
			if err := <-second; (err == nil) != fits {
				t.Errorf("after %d tokens: %v", spent, err)
			}
		})
	}
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Limits{Tokens: 1000})
		reserve(t, b, 600, nil)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait()
			cancel()
		}()
		if _, err := b.Reserve(ctx, Request{Tokens: 600}, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAReservationTakesThePlaceOfAnother(t *testing.T) {
	b := New(Limits{Tokens: 1000})
	first := reserve(t, b, 600, nil)
	reserve(t, b, 700, first)
	first.Commit(Spent{})
	if used := b.used().Tokens; used != 700 {
		t.Errorf("%d tokens are used", used)
	}
}

func TestWhatIsCommittedCounts(t *testing.T) {
	for name, c := range map[string]struct {
		spent Spent
		want  Amount
	}{
		"input and output":      {Spent{Model: "premium", In: 2e6, Out: 1e6}, Amount{3e6, 28}},
		"a cache's reads":       {Spent{Model: "premium", In: 2e6, Cached: 1e6}, Amount{2e6, 5}},
		"a cache's writes":      {Spent{Model: "premium", In: 3e6, Cached: 1e6, CacheWrite: 1e6}, Amount{3e6, 10}},
		"parts above the whole": {Spent{Model: "premium", In: 2e6, Cached: 1e6, CacheWrite: 9e6}, Amount{2e6, 6}},
		"negative counts":       {Spent{Model: "premium", In: -1e6, Cached: -1e6, CacheWrite: -1e6, Out: -1e6}, Amount{}},
		"no price":              {Spent{Model: "other", In: 1e6}, Amount{1e6, 0}},
	} {
		b := New(Limits{Tokens: 1000, Prices: prices})
		reserve(t, b, 1, nil).Commit(c.spent)
		if got := b.used(); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
