package verbatim

import (
	"math"
)

func nnNumberOr(number float64, missing nnScalar) nnScalar {
	if math.IsNaN(number) {
		return missing
	}
	return nnScalar(number)
}

// nnUnless takes a placeholder for a missing number.
func nnUnless(number, placeholder float64) float64 {
	if number == placeholder {
		return math.NaN()
	}
	return number
}

// nnOneHot sets the element of x for a category to 1, and all others to 0. No category is -1.
func nnOneHot(x []nnScalar, category int) {
	clear(x)
	if category >= 0 {
		x[category] = 1
	}
}
