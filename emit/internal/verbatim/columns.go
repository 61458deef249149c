package verbatim

import (
	"fmt"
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

// nnCategory is the index of text's category, or -1.
func nnCategory(text string, categories []string) int {
	if i := slices.Index(categories, text); i >= 0 {
		return i
	}
	text = strings.TrimSpace(text)
	return slices.IndexFunc(categories, func(c string) bool { return strings.EqualFold(strings.TrimSpace(c), text) })
}

// nnOneHot sets the element of x for text's category to 1, and all others to 0.
func nnOneHot(x []nnScalar, text string, categories []string) {
	clear(x)
	if i := nnCategory(text, categories); i >= 0 {
		x[i] = 1
	}
}

func nnCheckCategory(column, text string, categories []string) error {
	if strings.TrimSpace(text) == "" || nnCategory(text, categories) >= 0 {
		return nil
	}
	return fmt.Errorf("column %q has no category %q", column, text)
}
