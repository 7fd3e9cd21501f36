package text

import "testing"

func TestDollars(t *testing.T) {
	for amount, want := range map[float64]string{0: "$0.00", 0.0001: "under $0.01", 0.009: "under $0.01", 0.01: "$0.01", 12.346: "$12.35"} {
		if got := Dollars(amount); got != want {
			t.Errorf("%v: got %s, want %s", amount, got, want)
		}
	}
}
