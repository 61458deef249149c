package table

import (
	"fmt"
	"regexp"
	"slices"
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

// categoryKey is equal for the spellings of one category: "Male" and "male.". Codes are text, so "1.1" is not "1.10".
// A lone letter keeps its case, since tables of letters and codes tell "a" from "A".
func categoryKey(cell string) string {
	if utf8.RuneCountInString(cell) == 1 {
		return cell
	}
	return strings.TrimSuffix(fold(cell), ".")
}

var emptyFraction = regexp.MustCompile(`^([+-]?\d+)\.00?$`)

// exportKey is also equal for what programs make of one number when they save it: "5" and "5.0", "1.5" and "1,5".
func exportKey(cell string) string {
	if markOf(cell) == comma {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	return emptyFraction.ReplaceAllString(fold(cell), "$1")
}

// categories finds a cell among a column's categories or the labels, by the strictest form that has it.
type categories [len(categoryForms)]map[string]int

var categoryForms = [...]func(string) string{func(cell string) string { return cell }, categoryKey, exportKey}

func indexCategories(names []string) (c categories) {
	for f, form := range categoryForms {
		c[f] = map[string]int{}
		for i, name := range slices.Backward(names) { // the first wins
			c[f][form(name)] = i
		}
	}
	return c
}

func (c categories) has(cell string) bool {
	_, ok := c[0][cell]
	return ok
}

func (c categories) find(cell string) (int, bool) {
	for f, form := range categoryForms {
		if i, ok := c[f][form(cell)]; ok {
			return i, true
		}
	}
	return 0, false
}

// Count spells a number of things: "1 row", "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
