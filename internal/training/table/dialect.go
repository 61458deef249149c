package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// separators are in order of preference. The comma is last, as it may be a decimal mark beside any other.
	separators = "\t;|,"

	sampleRows = 500
	maxTitles  = 100
)

// dialect is how a file lays its table out.
type dialect struct {
	separator rune
	width     int      // 0 if the file has no rows
	header    []string // nil if there is none
	titles    int      // the rows above the table
	firstLine int      // no row of data starts before it
	mark      decimalMark
}

// sniff finds the dialect of a file from its start.
func sniff(sample []byte, expected []string) dialect {
	d, rows := split(sample, expected)
	if len(rows) == 0 {
		return d
	}
	var body []record
	if at, ok := findHeader(rows, d.width, expected); ok {
		d.titles, d.header, d.firstLine = at, rows[at].cells, rows[at].line+1
		d.width, body = len(d.header), rows[at+1:]
	} else {
		d.titles = slices.IndexFunc(rows, func(r record) bool { return len(r.cells) >= d.width })
		d.firstLine, body = rows[d.titles].line, rows[d.titles:]
	}
	used := record{cells: d.header}.extent()
	for _, r := range body {
		if r.fits(d.width) {
			used = max(used, r.extent())
		}
	}
	if used > 0 {
		d.width = used
	}
	if d.header != nil {
		d.header = d.header[:d.width]
	}
	d.mark = prevailingMark(body)
	return d
}

// split cuts the sample at the separator that gives most rows one width.
func split(sample []byte, expected []string) (best dialect, bestRows []record) {
	bestScore := -1
	for _, separator := range separators {
		rows := readSample(sample, separator)
		width, score := commonWidth(rows)
		if width == 1 {
			if separator == ';' && isLoneColumn(rows, expected) {
				return dialect{separator: separator, width: 1}, rows
			}
			score = 0
		}
		if score > bestScore {
			best, bestRows, bestScore = dialect{separator: separator, width: width}, rows, score
		}
	}
	return best, bestRows
}

// isLoneColumn recognises one column of numbers under an expected name. Decimal commas would make it look like two.
func isLoneColumn(rows []record, expected []string) bool {
	if strings.ContainsAny(rows[0].cells[0], separators) || countExpected(rows[0], expected) == 0 {
		return false
	}
	return !slices.ContainsFunc(rows[1:], func(r record) bool { return !isMissing(r.cells[0]) && !isNumber(r.cells[0]) })
}

func readSample(sample []byte, separator rune) (rows []record) {
	for c := newCSV(bytes.NewReader(sample), separator); len(rows) < sampleRows; {
		r, err := readRecord(c)
		if errors.Is(err, io.EOF) {
			break
		}
		if r.filled() > 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// commonWidth is the most common number of cells, and how many rows have it.
// A lone cell is taken for a title as long as any row has more.
func commonWidth(rows []record) (width, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		counts[n]++
		if width <= 1 || n > 1 && counts[n] >= count {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// findHeader finds the row that names the columns: by the expected names if any row has them, else by its looks.
func findHeader(rows []record, width int, expected []string) (at int, ok bool) {
	top, most := rows[:min(len(rows), maxTitles)], 0
	for i, r := range top {
		// Of two rows with a name, the fuller wins over a title that is only that name.
		if n := countExpected(r, expected); n > most || n > 0 && n == most && r.filled() > top[at].filled() {
			at, most = i, n
		}
	}
	if most > 0 {
		return at, true
	}
	numeric := numericColumns(rows, width)
	for i, r := range top {
		switch {
		case !r.fits(width):
		case countsFromZero(r):
			return i, true
		case len(numeric) == 0:
			if 2*r.filled() > width {
				return i, !recurs(r, rows[i+1:])
			}
		case slices.ContainsFunc(numeric, func(c int) bool { return isNumber(r.cells[c]) }):
			if ok || 2*r.filled() > width {
				return at, ok
			}
		case 2*r.filled() >= width && slices.ContainsFunc(numeric, func(c int) bool { return !isMissing(r.cells[c]) }):
			at, ok = i, true
		}
	}
	return at, ok
}

func countExpected(r record, expected []string) int {
	keys := make(map[string]bool, len(r.cells))
	for _, cell := range r.cells {
		keys[wordsOf(cell)] = true
	}
	var words, numbers, lacking int
	for _, name := range expected {
		switch found, number := keys[wordsOf(name)], isNumber(name); {
		case found && number:
			numbers++
		case found:
			words++
		case number:
			lacking++
		}
	}
	if lacking > 0 { // any row may hold some of the names that are numbers
		return words
	}
	return words + numbers
}

// numericColumns lists the columns in which at least half the values are numbers.
func numericColumns(rows []record, width int) (numeric []int) {
	for c := range width {
		numbers, words := 0, 0
		for _, r := range rows {
			switch {
			case !r.fits(width) || isMissing(r.cells[c]):
			case isNumber(r.cells[c]):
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

// countsFromZero recognises the header 0,1,2,3,… that a data frame gives columns without names.
func countsFromZero(r record) bool {
	for i, cell := range r.cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.cells) > 3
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
