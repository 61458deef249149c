package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

const (
	// separators are in order of preference. The comma is last, as it may be a decimal mark beside any other.
	separators = "\t;|,"

	sampleRows = 500
	maxTitles  = 100
)

// spacedNames matches the header that R's write.table gives by default. No other table is parted by spaces.
var spacedNames = regexp.MustCompile(`^"[^"\n]*"( "[^"\n]*")+\r?\n`)

// dialect is how a file lays its table out.
type dialect struct {
	separator rune
	width     int      // 0 if the file has no rows
	header    []string // nil if there is none
	titles    int      // the rows above the table
	firstLine int      // no row of data starts before it
	sample    []record // the first sound rows of data
}

// sniff finds the dialect of a file from its start.
func sniff(sample []byte, h hints) dialect {
	d, rows := split(sample, h)
	if len(rows) == 0 {
		return d
	}
	var body []record
	if at, ok := findHeader(rows, d.width, h); ok {
		d.titles, d.header, d.firstLine, body = at, rows[at].cells, rows[at].line+1, rows[at+1:]
		if lacksRowNames(rows[at], body, len(d.header)+1) {
			d.header = slices.Concat([]string{""}, d.header)
		}
		d.width = len(d.header)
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
	d.sample = slices.DeleteFunc(body, func(r record) bool { return !r.fits(d.width) })
	return d
}

// hasIndex reports whether the first column is the index of a data frame: it has no name, and tells the rows apart.
// Fractions and dates there are measurements all the same.
func (d *dialect) hasIndex() bool {
	if len(d.header) < 2 || d.header[0] != "" && d.header[0] != "Unnamed: 0" {
		return false
	}
	allWhole := true
	for _, r := range d.sample {
		_, err := strconv.Atoi(r.cells[0])
		if err != nil && cells.IsNumber(r.cells[0]) || isDate(r.cells[0]) {
			return false
		}
		allWhole = allWhole && err == nil
	}
	return allWhole || differ(d.sample, 0) // frames that were joined repeat their numbers
}

// quotesText reports whether the file puts each text of a column in quotes, so that a bare NA is a missing one.
func (d *dialect) quotesText(column int) bool {
	return slices.ContainsFunc(d.sample, func(r record) bool { return r.isQuoted(column) }) &&
		!slices.ContainsFunc(d.sample, func(r record) bool { return !r.isQuoted(column) && !cells.IsMissing(r.cells[column]) })
}

// split cuts the sample at the separator that gives most rows one width.
func split(sample []byte, h hints) (best dialect, bestRows []record) {
	candidates, bestScore := separators, -1
	if spacedNames.Match(sample) {
		candidates = " "
	}
	for _, separator := range candidates {
		rows := readSample(sample, separator)
		width, score := commonWidth(rows)
		if width == 1 {
			if separator == ';' && isLoneColumn(rows, h) {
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
func isLoneColumn(rows []record, h hints) bool {
	if strings.ContainsAny(rows[0].cells[0], separators) || h.wordsIn(rows[0])+h.numbersIn(rows[0]) == 0 {
		return false
	}
	return !slices.ContainsFunc(rows[1:], func(r record) bool { return !cells.IsMissing(r.cells[0]) && !cells.IsNumber(r.cells[0]) })
}

func readSample(sample []byte, separator rune) (rows []record) {
	for s := newScanner(bytes.NewReader(sample), separator); len(rows) < sampleRows; {
		r, err := s.read()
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
