package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// numerals reads the numbers of one table, and tells of a decimal mark that it had to assume.
type numerals struct {
	marks   cells.Numerals
	guessed bool   // the usual mark is not the training table's, and the separator leaves room for either
	doubt   string // what the user should know
}

// settleMark looks for the decimal mark in the columns that hold numbers. usual is the training table's, if it is known.
func (r *Reader) settleMark(columns []int, usual string) {
	var marked []string
	for _, row := range r.sample {
		for _, c := range columns {
			if strings.ContainsAny(row.cells[c], ".,") {
				marked = append(marked, row.cells[c])
			}
		}
	}
	r.numerals = numerals{marks: cells.Numerals{Shown: cells.ShownMark(marked), Usual: cells.Mark(usual)}, guessed: usual == "" && r.separator == ';'}
	if r.guessed && slices.ContainsFunc(marked, func(cell string) bool { return strings.Contains(cell, ",") && cells.IsNumber(cell) }) {
		r.marks.Usual = cells.Comma
	}
}

// decimal spells the mark by which the numbers so far were read. It is empty if none had a mark.
func (n *numerals) decimal() string { return string(cmp.Or(n.marks.Shown, n.marks.Assumed)) }

func (n *numerals) number(cell string) (float64, error) {
	v, err := n.marks.Read(cell)
	if mark := n.marks.Assumed; err == nil && mark != "" && n.marks.Shown == "" && n.doubt == "" &&
		(strings.Contains(cell, string(mark.Other())) || n.guessed && strings.Contains(cell, string(mark))) {
		n.doubt = fmt.Sprintf("no number shows the decimal mark, so %s is read as %s; if that is wrong, pass --decimal %s",
			diag.Quote(cell), strconv.FormatFloat(v, 'f', -1, 64), mark.Other())
	}
	return v, err
}

// valueOf reads a number by the first mark that fits, which will do to compare numbers.
func valueOf(cell string) (float64, bool) {
	v, err := cmp.Or(cells.MarkOf(cell), cells.Point).Parse(cell)
	return v, err == nil
}
