package table

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode"
)

// record is a row of trimmed cells.
type record struct {
	line  int
	cells []string
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(text)
	c.Comma, c.FieldsPerRecord = separator, -1
	c.TrimLeadingSpace = separator != '\t' // it would swallow empty cells
	return c
}

// readRecord gives a faulty record its line, and no cells.
func readRecord(c *csv.Reader) (record, error) {
	cells, err := c.Read()
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return record{line: syntax.StartLine}, err
	} else if err != nil {
		return record{}, err
	}
	for i, cell := range cells {
		if cell != "" && (!visibleASCII(cell[0]) || !visibleASCII(cell[len(cell)-1])) {
			cells[i] = strings.TrimFunc(cell, invisible)
		}
	}
	line, _ := c.FieldPos(0)
	return record{line, cells}, nil
}

func visibleASCII(c byte) bool { return ' ' < c && c <= '~' }

func invisible(c rune) bool { return unicode.IsSpace(c) || c == 0 || c == '\ufeff' || c == '\u200b' }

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
