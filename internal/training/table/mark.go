package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// numerals reads the numbers of one table, which has one decimal mark.
type numerals struct {
	shown decimalMark // by a number that has only one reading
	// Until then, a number such as 1.234 is read by the mark of the training table, or else by a guess.
	usual, guess decimalMark
	assumed      decimalMark // by which such a number has been read
	doubt        string      // what the user should know of that
	semicolons   bool
}

// settleMark looks for the decimal mark in the columns that hold numbers. usual is the training table's, if it is known.
func (r *Reader) settleMark(columns []int, usual string) {
	n := numerals{usual: markNamed(usual), guess: point, semicolons: r.separator == ';'}
	votes := map[decimalMark]int{}
	for _, row := range r.sample {
		for _, c := range columns {
			cell := row.cells[c]
			votes[markOf(cell)]++
			if n.semicolons && strings.Contains(cell, ",") && isNumber(cell) {
				n.guess = comma
			}
		}
	}
	if votes[comma] > votes[point] {
		n.shown = comma
	} else if votes[point] > 0 {
		n.shown = point
	}
	r.numerals = n
}

var markNames = []string{unknownMark: "", point: ".", comma: ","}

func markNamed(name string) decimalMark { return decimalMark(max(0, slices.Index(markNames, name))) }

// decimal spells the mark by which the numbers so far were read. It is empty if none had a mark.
func (n *numerals) decimal() string { return markNames[max(n.shown, n.assumed)] }

func (n *numerals) number(cell string) (float64, error) {
	if whole, ok := smallWhole(cell); ok {
		return whole, nil
	}
	if n.shown == unknownMark {
		mark := markOf(cell)
		if mark != unknownMark && n.assumed != unknownMark && mark != n.assumed {
			return 0, errOtherMark
		}
		n.shown = mark
	}
	switch {
	case n.shown != unknownMark:
		return n.shown.parse(cell)
	case !strings.ContainsAny(cell, ".,") || !isNumber(cell):
		return point.parse(cell)
	}
	return n.assume(cell)
}

// assume reads a number that either mark would fit.
func (n *numerals) assume(cell string) (float64, error) {
	mark := n.usual
	if mark == unknownMark {
		if mark = n.guess; mark == point && strings.Contains(cell, ",") {
			return 0, errAmbiguous
		}
	}
	n.assumed = mark
	v, err := mark.parse(cell)
	isFraction := strings.Contains(cell, markNames[mark])
	if err == nil && n.doubt == "" && (!isFraction || n.usual == unknownMark && n.semicolons) {
		n.doubt = fmt.Sprintf("no number shows the decimal mark, so %s is read as %s; if that is wrong, pass --decimal %s",
			diag.Quote(cell), strconv.FormatFloat(v, 'f', -1, 64), markNames[point+comma-mark])
	}
	return v, err
}
