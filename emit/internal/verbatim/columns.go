package verbatim

import (
	"math"
	"slices"
	"strings"
)

func nnNumberOr(number float64, missing nnScalar) nnScalar {
	if math.IsNaN(number) {
		return missing
	}
	return nnScalar(number)
}

// nnOneHot sets the element of x for text's category to 1, and all others to 0.
func nnOneHot(x []nnScalar, text string, categories []string) {
	clear(x)
	i := slices.Index(categories, text)
	if i < 0 {
		text = strings.TrimSpace(text)
		i = slices.IndexFunc(categories, func(c string) bool { return strings.EqualFold(strings.TrimSpace(c), text) })
	}
	if i >= 0 {
		x[i] = 1
	}
}
