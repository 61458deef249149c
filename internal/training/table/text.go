package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold removes the differences of letter case, Unicode form and spacing.
func fold(text string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(text))), " ")
}

// wordsOf keeps only a name's letters and digits, so that "Body mass (g)" finds "body_mass_g".
func wordsOf(name string) string {
	folded := fold(name)
	if isNumber(folded) {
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

// categoryKey is equal for the spellings of one category: "Male" and "male.", or "5" and "5.0".
// A lone letter keeps its case, since tables of letters and codes tell "a" from "A".
func categoryKey(cell string) string {
	const exactDigits = 15
	if len(cell) <= exactDigits {
		for _, mark := range []decimalMark{point, comma} {
			if v, err := mark.parse(cell); err == nil {
				return strconv.FormatFloat(v, 'g', -1, 64)
			}
		}
	}
	if utf8.RuneCountInString(cell) == 1 {
		return cell
	}
	return strings.TrimSuffix(fold(cell), ".")
}

// categories finds a cell among a column's categories or the labels.
type categories struct{ exact, loose map[string]int }

func indexCategories(names []string) categories {
	c := categories{map[string]int{}, map[string]int{}}
	for i := len(names) - 1; i >= 0; i-- { // the first wins
		c.exact[names[i]], c.loose[categoryKey(names[i])], c.loose[fold(names[i])] = i, i, i
	}
	return c
}

func (c categories) find(cell string) (int, bool) {
	if i, ok := c.exact[cell]; ok {
		return i, true
	}
	if i, ok := c.loose[categoryKey(cell)]; ok {
		return i, true
	}
	i, ok := c.loose[fold(cell)]
	return i, ok
}

// Count spells a number of things: "1 row", "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
