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
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/nngen-go/nngen/internal/frontend/cells"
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
	numerals
	record  // the current row
	file    io.Closer
	scanner *scanner
	faults  []error

	givesEmpty bool   // Next stops at empty rows too
	waiting    record // has been read ahead, and comes after the empty lines above it
	waitingErr error  // is its fault

	empty, trailing int  // rows of bare separators, before and after the current one
	totals          int  // the line of a last row that holds totals
	sawTotal        bool // an earlier row starts as that does
	longQuote       int  // the first line on which a cell starts that may have swallowed rows
}

// open reads up to the first row of a table; the path "-" is standard input.
func open(path string, h hints) (*Reader, error) {
	file := io.NopCloser(os.Stdin)
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, inFile(path, errors.Unwrap(err))
		}
	}
	r := &Reader{Path: path, file: file}
	if err := r.start(file, h); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) start(file io.Reader, h hints) error {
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
	r.dialect = sniff(sample, h)
	if r.width == 0 {
		return fmt.Errorf("%s: the table is empty", r.Path)
	}
	r.scanner = newScanner(text, r.separator)
	r.scanner.csv.ReuseRecord = true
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
		r.record, err = r.read()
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
			if len(r.cells) >= r.width && r.givesEmpty {
				return true
			} else if len(r.cells) >= r.width {
				r.trailing++
			}
		case !r.fits(r.width):
			r.faultf("the row has %s, but the table has %s; %s", Count(len(r.cells), "cell"), Count(r.width, "column"), r.widthMend())
		case r.holdsTotals():
			r.totals = r.line
		case r.checkQuotes():
			r.empty, r.trailing = r.empty+r.trailing, 0
			return true
		}
	}
	return false
}

// read gives the next record. In a table of one column, an empty line between rows is an empty cell.
func (r *Reader) read() (record, error) {
	if err := r.waitingErr; err != nil {
		next := r.waiting
		r.waiting, r.waitingErr = record{}, nil
		return next, err
	}
	if r.waiting.cells == nil {
		next, err := r.scanner.read()
		if err != nil || r.width > 1 || !r.givesEmpty {
			return next, err
		}
		r.waiting = next
	}
	next := r.waiting
	r.waiting.emptyLines--
	if next.emptyLines > 0 {
		return record{line: next.line - next.emptyLines, cells: []string{""}}, nil
	}
	r.waiting = record{}
	return next, nil
}

var totalsLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)

// holdsTotals reports whether the current row is the last, and the only one that is headed "Total". A table for
// predictions has none, since each of its rows needs an answer.
func (r *Reader) holdsTotals() bool {
	if r.givesEmpty || r.sawTotal || !totalsLabel.MatchString(r.cells[0]) {
		return false
	}
	r.sawTotal, r.cells = true, slices.Clone(r.cells) // the scanner reuses them
	for r.waitingErr == nil && r.waiting.extent() == 0 {
		r.waiting, r.waitingErr = r.scanner.read()
	}
	r.waiting.emptyLines = 0
	return errors.Is(r.waitingErr, io.EOF) && len(r.sample) > 2
}

// checkQuotes reports whether the current row is one row, and not several that stray quotes have joined.
func (r *Reader) checkQuotes() bool {
	maybe, surely := r.swallowsRows(r.separator, r.width)
	if surely {
		r.faultf(`a quote opens here and closes on line %d, which makes one cell of the rows between; write a lone quote as """", or remove it`,
			r.line+len(r.source)-1)
	} else if maybe && r.longQuote == 0 {
		r.longQuote = r.line
	}
	return !surely
}

func (r *Reader) widthMend() string {
	switch {
	case len(r.cells) < r.width:
		return "complete the row or remove it"
	case r.HasHeader() && len(r.sample) == 0 && len(r.cells) == r.width+1:
		return fmt.Sprintf("if the rows start with row names, start the header with %q too; else put quotes around a cell that holds one", r.separator)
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
		return errors.Join(append(r.faults[:maxFaults:maxFaults], fmt.Errorf("%s: stopped at the limit of %d faults", r.Path, maxFaults))...)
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
	if !r.HasHeader() && len(r.sample) > 0 && mayNumberColumns(r.sample) {
		notes = append(notes, fmt.Sprintf("%s:%d: this line is read as data; if it is a header, write its names with letters", r.Path, r.firstLine))
	}
	if r.longQuote > 0 {
		notes = append(notes, fmt.Sprintf("%s:%d: a cell in quotes runs over several lines; if those are rows, remove the stray quote", r.Path, r.longQuote))
	}
	if r.doubt != "" {
		notes = append(notes, r.Path+": "+r.doubt)
	}
	if r.totals > 0 {
		notes = append(notes, fmt.Sprintf("%s:%d: skipped the last row, which holds totals", r.Path, r.totals))
	}
	return notes
}

// headerPlace is the file, with the line of its header if it has one.
func (r *Reader) headerPlace() string {
	if !r.HasHeader() {
		return r.Path
	}
	return fmt.Sprintf("%s:%d", r.Path, r.firstLine-1)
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
	if errors.Is(err, cells.ErrOpenMark) {
		mend = `say which mark is the decimal one, by "--decimal ." or "--decimal ,"`
	} else if errors.Is(err, cells.ErrOtherMark) {
		mend = "write all numbers alike, as in 1234.5"
	}
	r.faultf("%s: %s %v; %s", r.column(i), diag.Quote(cell), err, mend)
}
