package table

import (
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// hints are the names that a table's header, if it has one, is likely to hold.
type hints struct {
	names []string
	roles []string // any of these may instead be a column's number
}

// findHeader finds the row that names the columns: by the hints if any row has them, else by its looks.
func findHeader(rows []record, width int, h hints) (at int, ok bool) {
	top, most := rows[:min(len(rows), maxTitles)], 0
	firstFull := slices.IndexFunc(top, func(r record) bool { return r.fits(width) && 2*r.filled() > width })
	for i, r := range top {
		n := h.wordsIn(r)
		if n > 0 || i == firstFull { // any row of data may hold a number
			n += h.numbersIn(r)
		}
		// Of two rows with a name, the fuller wins over a title that is only that name.
		if n > most || n > 0 && n == most && r.filled() > top[at].filled() {
			at, most = i, n
		}
	}
	if most > 0 {
		return at, true
	}
	numeric := numericColumns(rows, width)
	for i, r := range top {
		switch {
		case !ok && lacksRowNames(r, rows[i+1:], width):
			return i, true
		case !r.fits(width):
		case !ok && (numbersColumns(r, len(numeric) < width) || namesYears(r, rows[i+1:])):
			return i, true
		case len(numeric) == 0:
			if 2*r.filled() > width {
				return i, !recurs(r, rows[i+1:])
			}
		case slices.ContainsFunc(numeric, func(c int) bool { return cells.IsNumber(r.cells[c]) }):
			if ok || 2*r.filled() > width {
				return at, ok
			}
		case 2*r.filled() >= width && slices.ContainsFunc(numeric, func(c int) bool { return !cells.IsMissing(r.cells[c]) }):
			at, ok = i, true
		}
	}
	return at, ok
}

func keysOf(r record) map[string]bool {
	keys := make(map[string]bool, len(r.cells))
	for _, cell := range r.cells {
		keys[wordsOf(cell)] = true
	}
	return keys
}

// wordsIn counts the hints in r that are no numbers.
func (h hints) wordsIn(r record) (n int) {
	keys := keysOf(r)
	for _, name := range slices.Concat(h.names, h.roles) {
		if keys[wordsOf(name)] && !cells.IsNumber(name) {
			n++
		}
	}
	return n
}

// numbersIn counts the hints in r that are numbers, which tell only if all of their kind are there.
func (h hints) numbersIn(r record) (n int) {
	keys := keysOf(r)
	if len(keys) < r.filled() {
		return 0
	}
	roles := slices.DeleteFunc(slices.Clone(h.roles), func(role string) bool {
		at, ok := position(role)
		return ok && at < len(r.cells)
	})
	for _, names := range [][]string{h.names, roles} {
		numbers := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !cells.IsNumber(name) })
		if !slices.ContainsFunc(numbers, func(name string) bool { return !keys[wordsOf(name)] }) {
			n += len(numbers)
		}
	}
	return n
}

// numericColumns lists the columns in which at least half the values are numbers.
func numericColumns(rows []record, width int) (numeric []int) {
	for c := range width {
		numbers, words := 0, 0
		for _, r := range rows {
			switch {
			case !r.fits(width) || cells.IsMissing(r.cells[c]):
			case cells.IsNumber(r.cells[c]):
				numbers++
			default:
				words++
			}
		}
		if numbers > 0 && numbers >= words {
			numeric = append(numeric, c)
		}
	}
	return numeric
}

// numbersColumns recognises the header 0,1,2,… that a data frame gives columns without names. A short one may be
// a row of data, unless it leaves room for the index or stands above words.
func numbersColumns(r record, aboveWords bool) bool {
	names := r.cells[:r.extent()]
	indexed := len(names) > 1 && names[0] == ""
	if indexed {
		names = names[1:]
	}
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return len(names) > 3 || len(names) > 1 && (indexed || aboveWords)
}

// numbersOf lists the values of those cells of r that are numbers.
func numbersOf(r record) (numbers []float64) {
	for _, cell := range r.cells {
		if v, ok := valueOf(cell); ok {
			numbers = append(numbers, v)
		}
	}
	return numbers
}

// stepsEvenly reports whether there are several numbers, and each differs from the last by the same amount.
func stepsEvenly(numbers []float64) bool {
	for i := 2; i < len(numbers); i++ {
		if numbers[i]-numbers[i-1] != numbers[1]-numbers[0] {
			return false
		}
	}
	return len(numbers) > 1 && numbers[0] != numbers[1]
}

// namesYears recognises a header of years above rows of other numbers.
func namesYears(r record, rest []record) bool {
	allYears := func(r record) bool {
		numbers := numbersOf(r)
		return len(numbers) > 1 && !slices.ContainsFunc(numbers, func(v float64) bool { return v < 1800 || v > 2200 || v != float64(int(v)) })
	}
	return len(rest) > 0 && allYears(r) && stepsEvenly(numbersOf(r)) && !slices.ContainsFunc(rest, allYears)
}

// mayNumberColumns reports whether the first row of data looks like a header of numbers, such as wavelengths.
func mayNumberColumns(rows []record) bool {
	first := numbersOf(rows[0])
	if len(first) == 2 { // any two numbers step evenly
		return len(rows) > 1 && slices.Equal(rows[0].cells, []string{"0", "1"})
	}
	return len(rows) > 1 && stepsEvenly(first) && !stepsEvenly(numbersOf(rows[1]))
}

// lacksRowNames recognises the header of R's write.table, which has no cell above the quoted row names.
func lacksRowNames(header record, body []record, width int) bool {
	return len(header.cells) == width-1 && header.extent() == width-1 && header.isQuoted(0) &&
		len(body) > 0 && differ(body, 0) &&
		!slices.ContainsFunc(body, func(r record) bool { return len(r.cells) != width || !r.isQuoted(0) }) &&
		slices.ContainsFunc(body, func(r record) bool { return r.extent() == width })
}

// differ reports whether no two rows have the same cell in a column.
func differ(rows []record, column int) bool {
	seen := map[string]bool{}
	for _, r := range rows {
		if seen[r.cells[column]] {
			return false
		}
		seen[r.cells[column]] = true
	}
	return true
}

// recurs reports whether half the cells of r come again in their own columns, as values do and names do not.
func recurs(r record, rest []record) bool {
	again := 0
	for c, cell := range r.cells {
		if slices.ContainsFunc(rest, func(other record) bool { return c < len(other.cells) && other.cells[c] == cell }) {
			again++
		}
	}
	return 2*again >= len(r.cells)
}
