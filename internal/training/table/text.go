package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// wordsOf keeps only a name's letters and digits, so that "Body mass (g)" finds "body_mass_g".
func wordsOf(name string) string {
	folded := cells.Fold(name)
	if cells.IsNumber(folded) {
		return folded
	}
	words := strings.Map(func(c rune) rune {
		if unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) {
			return c
		}
		return -1
	}, folded)
	if words == "" {
		return folded
	}
	return words
}

// categoryKey is equal for the spellings of one category: "Male" and "male.". Codes are text, so "1.1" is not "1.10".
// A lone letter keeps its case, since tables of letters and codes tell "a" from "A".
func categoryKey(cell string) string {
	if utf8.RuneCountInString(cell) == 1 {
		return cell
	}
	return strings.TrimSuffix(cells.Fold(cell), ".")
}

func indexCategories(names []string) *cells.Categories {
	return cells.NewCategories(names, cells.FoldAny)
}

// Count spells a number of things: "1 row", "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
