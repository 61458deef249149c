// Package table reads tables as people publish them, finds out what their columns hold,
// and turns their rows into a network's inputs and targets. It never holds more than a sample of a file.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

const (
	sampleBytes = 1 << 20 // how much of a file decides its dialect
	maxFaults   = 10
	saveAsUTF8  = `save the table as "CSV UTF-8"`
)

var plainWord = regexp.MustCompile(`^\pL[\pL\d_.-]*$`)

// Reader streams the rows of a table.
type Reader struct {
	Path  string
	Names []string // a column that the file does not name is "column1", "column2", …

	dialect
	record // the current row
	file   io.Closer
	csv    *csv.Reader
	faults []error

	empty, trailing int  // rows of bare separators, before and after the current one
	totals          bool // the latest row starts with "Total"
}

// Open reads up to the first row of a table; the path "-" is standard input.
// expected are names that its header, if it has one, is likely to hold.
func Open(path string, expected ...string) (*Reader, error) {
	file := io.NopCloser(os.Stdin)
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, inFile(path, errors.Unwrap(err))
		}
	}
	r := &Reader{Path: path, file: file}
	if err := r.start(file, expected); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) start(file io.Reader, expected []string) error {
	buffered := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), sampleBytes)
	sample, err := buffered.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var text io.Reader = buffered
	if !bytes.Contains(sample, []byte("\n")) {
		sample = bytes.ReplaceAll(sample, []byte("\r"), []byte("\n"))
		text = transform.NewReader(text, runes.Map(returnToNewline))
	}
	if first, _, _ := bytes.Cut(sample, []byte("\n")); bytes.Contains(first, []byte{0}) {
		return fmt.Errorf("%s: this is not a text file; %s", r.Path, saveAsUTF8)
	}
	if end := bytes.LastIndexByte(sample, '\n'); len(sample) == sampleBytes && end > 0 {
		sample = sample[:end]
	}
	r.dialect = sniff(sample, expected)
	if r.width == 0 {
		return fmt.Errorf("%s: the table is empty", r.Path)
	}
	r.csv = newCSV(text, r.separator)
	r.csv.ReuseRecord = true
	r.Names = positionalNames(r.width)
	for i, name := range r.header {
		if !utf8.ValidString(name) {
			return fmt.Errorf("%s:%d: the name of column %d is not UTF-8; %s", r.Path, r.firstLine-1, i+1, saveAsUTF8)
		}
		if name != "" {
			r.Names[i] = name
		}
	}
	return nil
}

func returnToNewline(c rune) rune {
	if c == '\r' {
		return '\n'
	}
	return c
}

// Close closes the file.
func (r *Reader) Close() { _ = r.file.Close() } // nothing was written

// HasHeader reports whether the file names its columns.
func (r *Reader) HasHeader() bool { return r.header != nil }

// Next moves to the next row. It passes over blank rows, and over faulty ones, which Err reports.
func (r *Reader) Next() bool {
	for len(r.faults) < maxFaults {
		var err error
		r.record, err = readRecord(r.csv)
		syntax, isSyntax := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return false
		case err != nil && !isSyntax:
			r.faults = append(r.faults, err)
			return false
		case r.line < r.firstLine:
		case isSyntax:
			r.faultf(`%v; put the whole cell in quotes, and double each quote within it`, syntax.Err)
		case r.extent() == 0:
			if len(r.cells) >= r.width {
				r.trailing++
			}
		case !r.fits(r.width):
			r.faultf("the row has %s, but the table has %s; %s", Count(len(r.cells), "cell"), Count(r.width, "column"), r.widthMend())
		default:
			r.empty, r.trailing = r.empty+r.trailing, 0
			r.totals = strings.EqualFold(r.cells[0], "total")
			return true
		}
	}
	return false
}

func (r *Reader) widthMend() string {
	if len(r.cells) < r.width {
		return "complete the row or remove it"
	}
	return fmt.Sprintf("put quotes around a cell that holds %q", r.separator)
}

// faultf reports a fault in the current row.
func (r *Reader) faultf(format string, args ...any) {
	r.faults = append(r.faults, diag.Errorf(r.Path, r.line, format, args...))
}

// Err gives the faults met so far. Reading stops after a screenful.
func (r *Reader) Err() error {
	if len(r.faults) >= maxFaults {
		return errors.Join(append(r.faults[:maxFaults:maxFaults], fmt.Errorf("%s: too many faults to list", r.Path))...)
	}
	return errors.Join(r.faults...)
}

// Notes tells of what was assumed about the file.
func (r *Reader) Notes() (notes []string) {
	if r.titles > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s above the table", r.Path, Count(r.titles, "line")))
	}
	if r.empty > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s within the table", r.Path, Count(r.empty, "empty row")))
	}
	if r.totals {
		notes = append(notes, r.Path+": the last row is read as data; if it holds totals, remove it")
	}
	return notes
}

// column names column i in a message.
func (r *Reader) column(i int) string {
	if r.Names[i] == positionalName(i) {
		return fmt.Sprintf("column %d", i+1)
	}
	return fmt.Sprintf("column %d (%s)", i+1, diag.Quote(r.Names[i]))
}

// flagValue names column i so that it can be pasted into any shell.
func (r *Reader) flagValue(i int) string {
	if r.Names[i] != positionalName(i) && plainWord.MatchString(r.Names[i]) {
		return r.Names[i]
	}
	return strconv.Itoa(i + 1)
}

// badNumber reports why a cell of column i could not be read as a number.
func (r *Reader) badNumber(i int, cell string, err error, otherMend string) {
	mend := "correct it, or empty the cell if the value is missing" + otherMend
	if errors.Is(err, errAmbiguous) || errors.Is(err, errOtherMark) {
		mend = "write all numbers alike, as in 1234.5"
	}
	r.faultf("%s: %s %v; %s", r.column(i), diag.Quote(cell), err, mend)
}
