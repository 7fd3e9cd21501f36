package text

import "fmt"

// Dollars writes an amount to the cent. One that is not free never reads as $0.00.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}
