package main

import (
	"testing"
	"time"
)

func TestTimingShowsItsRangeAndCountsByItsMedian(t *testing.T) {
	ours := timing{9 * time.Second, time.Second, 4 * time.Second, 3 * time.Second, 2 * time.Second}
	peer := timing{2 * time.Second, 30 * time.Second, time.Second}
	if got, want := ours.String(), "3.00 s (1.00 to 9.00)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := ours.over(peer); got != 1.5 {
		t.Errorf("the ratio is %v, want 1.5", got)
	}
}
