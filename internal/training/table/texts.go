package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// TextFile is where the texts for a model are: one on each line, or in columns of a table.
type TextFile struct {
	Path    string   // "-" is standard input
	Pairs   bool     // a row has two texts, on a line with a tab between them
	Columns []string // nil for lines
	Keep    []string
}

// TextRow is a line or a row of a TextFile.
type TextRow struct {
	Line  int
	Texts [2]string
	Kept  []string
}

// Rows yields all rows, empty ones too, or ends with an error.
func (f TextFile) Rows() iter.Seq2[TextRow, error] {
	return func(yield func(TextRow, error) bool) {
		read := f.readLines
		if f.Columns != nil {
			read = f.readColumns
		}
		if err := read(func(row TextRow) bool { return yield(row, nil) }); err != nil {
			yield(TextRow{}, err)
		}
	}
}

func (f TextFile) readColumns(yield func(TextRow) bool) error {
	if want := map[bool]int{false: 1, true: 2}[f.Pairs]; len(f.Columns) != want {
		return fmt.Errorf("--text names %s, and this model reads %s; name one column for each", Count(len(f.Columns), "column"), Count(want, "text"))
	}
	names := slices.Concat(f.Columns, f.Keep)
	r, err := open(f.Path, hints{roles: names})
	if err != nil {
		return err
	}
	defer r.Close()
	places, err := newDirectory(r.Names).findAll(names)
	if err != nil {
		return inFile(r.headerPlace(), err)
	}
	r.givesEmpty = true
	for r.Next() {
		row, cells := TextRow{Line: r.line}, make([]string, len(places))
		for i, place := range places {
			cells[i] = r.spelling(place)
		}
		row.Kept = cells[copy(row.Texts[:], cells[:len(f.Columns)]):]
		if !yield(row) {
			return nil
		}
	}
	return r.Err()
}

func (f TextFile) readLines(yield func(TextRow) bool) error {
	if f.Keep != nil || strings.EqualFold(filepath.Ext(f.Path), ".csv") {
		return fmt.Errorf("%s: to read a table, name the column of its texts with --text; to read a text from each line, leave out --keep, and give the file a name that ends in .txt", f.Path)
	}
	file := os.Stdin
	if f.Path != "-" {
		var err error
		file, err = os.Open(f.Path)
		if err != nil {
			return inFile(f.Path, errors.Unwrap(err))
		}
		defer file.Close()
	}
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanAnyLines)
	number := 1
	for ; lines.Scan(); number++ {
		row := TextRow{Line: number, Texts: [2]string{lines.Text()}}
		if f.Pairs && row.Texts[0] != "" {
			query, passage, found := strings.Cut(row.Texts[0], "\t")
			if !found {
				return diag.Errorf(f.Path, number, "this model reads pairs, and the line has no tab; write the query, a tab, and then the passage")
			}
			row.Texts = [2]string{query, passage}
		}
		if !yield(row) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return diag.Errorf(f.Path, number, "the line is over the limit of 64 MiB; split it")
	} else if lines.Err() != nil {
		return inFile(f.Path, lines.Err())
	}
	return nil
}

const maxLineBytes = 64 << 20

// scanAnyLines is bufio.ScanLines for lines that may also end in a lone carriage return.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
