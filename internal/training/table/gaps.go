package table

import (
	"fmt"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// What becomes of a missing input.
const (
	standIns    = "a number takes the training mean, and a text no category"
	flaggedGaps = "that a cell is missing is itself an input"
)

// gaps counts what a table lacks.
type gaps struct {
	untargeted, weightless, void, missing, flagged, unknown, distant, unzoned occurrences
}

// occurrences counts something, and remembers where it first was.
type occurrences struct {
	count int
	first string
}

// add counts the current row of r or, unless column is negative, its cell there.
func (o *occurrences) add(r *Reader, column int) {
	o.count++
	if o.count > 1 {
		return
	}
	o.first = fmt.Sprintf("line %d", r.line)
	if column >= 0 {
		o.first = fmt.Sprintf("%s in %s on line %d", diag.Quote(r.cells[column]), r.column(column), r.line)
	}
}

// skip counts a row that has no target in a column.
func (g *gaps) skip(r *Reader, column int) {
	if r.cells[column] == "" {
		column = -1
	}
	g.untargeted.add(r, column)
}

func (g *gaps) notes(path string, predicting, steps bool) (notes []string) {
	tell := func(o occurrences, format, noun string) {
		if o.count > 0 {
			notes = append(notes, fmt.Sprintf("%s: "+format, path, Count(o.count, noun), o.first))
		}
	}
	if steps {
		tell(g.untargeted, "%s without a target, such as %s; the network steps through them unscored", "row")
	} else {
		tell(g.untargeted, "skipped %s without a target, such as %s", "row")
	}
	tell(g.weightless, "skipped %s of weight 0, such as %s", "row")
	if predicting {
		tell(g.void, "no prediction for %s whose input is missing, such as %s", "row")
	} else {
		tell(g.void, "skipped %s whose input is missing, such as %s", "row")
	}
	tell(g.missing, "%s, such as %s; "+standIns, "missing input")
	tell(g.flagged, "%s, such as %s; "+flaggedGaps, "missing input")
	tell(g.unknown, "%s of no known category, such as %s", "cell")
	tell(g.distant, "%s beyond the horizon, such as %s; the trend stands still there, unless horizon is raised in the [[column]]", "date")
	tell(g.unzoned, "%s with an offset, such as %s; each counts by its own clock, unless the [[column]] is given a zone", "time")
	return notes
}

func (g *gaps) noRows(path string) error {
	switch {
	case g.weightless.count > 0:
		return fmt.Errorf("%s: every row has the weight 0; give some a weight above that", path)
	case g.void.count > 0:
		return fmt.Errorf("%s: no row has both its inputs and a target", path)
	case g.untargeted.count > 0:
		return fmt.Errorf("%s: no row has a target", path)
	}
	return fmt.Errorf("%s: the table has no rows", path)
}
