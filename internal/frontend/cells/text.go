package cells

import (
	"strings"
	"unicode"
)

// Trim removes the spaces and invisible characters around a cell.
func Trim(cell string) string {
	visible := func(c byte) bool { return ' ' < c && c <= '~' }
	if cell == "" || visible(cell[0]) && visible(cell[len(cell)-1]) {
		return cell
	}
	return strings.TrimFunc(cell, func(c rune) bool { return unicode.IsSpace(c) || c == 0 || c == '\ufeff' || c == '\u200b' })
}

// IsMissing reports whether a cell is empty, or holds what programs write in the place of a value.
func IsMissing(cell string) bool {
	switch cell {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", `\N`:
		return true
	}
	return false
}

// IsDigits reports whether text is one or more of 0 to 9.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// Flag is the input value that says yes or no.
func Flag[T float32 | float64](yes bool) T {
	if yes {
		return 1
	}
	return 0
}
