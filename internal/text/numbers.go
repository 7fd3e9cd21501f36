package text

import (
	"fmt"
	"strconv"
)

// Dollars writes an amount to the cent. One that is not free never reads as $0.00.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Number writes n with a comma between the thousands.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number of things, such as "1 file" or "2,000 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
