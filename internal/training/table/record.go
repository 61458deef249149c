package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// record is a row of trimmed cells.
type record struct {
	line       int
	cells      []string
	emptyLines int // just above it

	// These are nil for a row without quotes.
	inQuotes []bool
	spelled  []string // the cells before they were trimmed
	source   []string // the row's lines
}

// scanner reads records. It keeps the text of each, as encoding/csv does not tell which cells were in quotes.
type scanner struct {
	csv    *csv.Reader
	unread bytes.Buffer // what csv has fetched, but not yet given out
	offset int64
	lines  int
}

func newScanner(text io.Reader, separator rune) *scanner {
	s := &scanner{}
	s.csv = csv.NewReader(io.TeeReader(text, &s.unread))
	s.csv.Comma, s.csv.FieldsPerRecord = separator, -1
	s.csv.TrimLeadingSpace = separator != '\t' // it would swallow empty cells
	return s
}

// read gives a faulty record its line, and no cells.
func (s *scanner) read() (record, error) {
	row, err := s.csv.Read()
	text, above := s.unread.Next(int(s.csv.InputOffset()-s.offset)), s.lines
	s.offset, s.lines = s.csv.InputOffset(), s.lines+bytes.Count(text, []byte("\n"))
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return record{line: syntax.StartLine}, err
	} else if err != nil {
		return record{}, err
	}
	r := record{cells: row}
	r.line, _ = s.csv.FieldPos(0)
	r.emptyLines = r.line - above - 1
	if bytes.IndexByte(text, '"') >= 0 {
		r.source = strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[r.emptyLines:]
		r.spelled, r.inQuotes = slices.Clone(row), make([]bool, len(row))
		for i := range row {
			line, column := s.csv.FieldPos(i)
			source := r.source[line-r.line]
			r.inQuotes[i] = column <= len(source) && source[column-1] == '"'
		}
	}
	for i, cell := range row {
		row[i] = cells.Trim(cell)
	}
	return r, nil
}

func (r record) isQuoted(i int) bool { return r.inQuotes != nil && r.inQuotes[i] }

// lacksText reports whether cell i is missing in a column of text, where quotes make "NA" a text like any other.
func (r record) lacksText(i int) bool {
	return r.cells[i] == "" || cells.IsMissing(r.cells[i]) && !r.isQuoted(i)
}

// spelling is cell i with any spaces that its quotes protect.
func (r record) spelling(i int) string {
	if r.isQuoted(i) {
		return r.spelled[i]
	}
	return r.cells[i]
}

// filled is the number of cells that are not empty.
func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// extent is the number of cells without the empty ones at the end.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// fits reports whether r is a row of a table so wide. Separators at the end of a row do no harm.
func (r record) fits(width int) bool { return r.extent() <= width && width <= len(r.cells) }

// swallowsRows judges a record whose quotes span lines. Its lines may be rows if each has a row's separators,
// and surely are if each also has a number where the first has one.
func (r record) swallowsRows(separator rune, width int) (maybe, surely bool) {
	if len(r.source) < 2 {
		return false, false
	}
	var numbers []int
	for i := range width {
		numbers = append(numbers, i)
	}
	for _, line := range r.source {
		row := strings.Split(line, string(separator))
		if len(row) < width {
			return false, false
		}
		numbers = slices.DeleteFunc(numbers, func(i int) bool { return !cells.IsNumber(strings.TrimSpace(row[i])) })
	}
	return true, len(numbers) > 0
}
