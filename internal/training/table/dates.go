package table

import (
	"errors"
	"regexp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// holdsYear matches the dates that calendar cannot read, such as "2024-W05" and "5 März 2024".
var holdsYear = regexp.MustCompile(`(^|\D)(19|20)\d\d(\D|$)`)

// dateTally reads a column as dates, in each order of day, month and year that is in question.
type dateTally struct {
	readings  []dateReading
	ordered   bool  // some cell depends on the order
	ambiguous stray // the first cell that has several readings
}

type dateReading struct {
	order  calendar.Order
	span   calendar.Span
	strays []stray // the first cells that are no dates
}

func newDateTally(order calendar.Order) (d dateTally) {
	for _, o := range calendar.Orders {
		if order == "" || o == order {
			d.readings = append(d.readings, dateReading{order: o})
		}
	}
	return d
}

func (d *dateTally) add(line int, cell string) {
	t, err := calendar.Parse(cell, "", nil)
	if errors.Is(err, calendar.ErrAmbiguous) && d.ambiguous.line == 0 {
		d.ambiguous = stray{line, cell, err}
	}
	ordered := calendar.NeedsOrder(cell)
	d.ordered = d.ordered || ordered
	for i := range d.readings {
		reading := &d.readings[i]
		if ordered {
			t, err = calendar.Parse(cell, reading.order, nil)
		}
		if err == nil {
			reading.span.Add(t)
		} else {
			reading.reject(line, cell)
		}
	}
}

// addNumber takes in a cell that is known to be no date.
func (d *dateTally) addNumber(line int, cell string) {
	for i := range d.readings {
		d.readings[i].reject(line, cell)
	}
}

func (r *dateReading) reject(line int, cell string) {
	if len(r.strays) < maxStrays {
		r.strays = append(r.strays, stray{line, cell, calendar.ErrNotDate})
	}
}

// count is the most cells that are dates in any one order.
func (d *dateTally) count() (most int) {
	for i := range d.readings {
		most = max(most, d.readings[i].span.Count)
	}
	return most
}

// best lists the readings that make dates of the most cells.
func (d *dateTally) best() []dateReading {
	return slices.DeleteFunc(slices.Clone(d.readings), func(r dateReading) bool { return r.span.Count < d.count() })
}

// order is the one that the cells show, or empty if they show none.
func (d *dateTally) order() calendar.Order {
	if best := d.best(); d.ordered && len(best) == 1 {
		return best[0].order
	}
	return ""
}

// dateOrder is the order that the first rows show in a column.
func (d *dialect) dateOrder(column int) calendar.Order {
	dates := newDateTally("")
	for _, r := range d.sample {
		dates.add(r.line, r.cells[column])
	}
	return dates.order()
}

var dateName = regexp.MustCompile(`(?i)date|time|stamp|day|[ _](on|at)$`)

// mayCountDays reports whether a column's numbers may be dates: a spreadsheet's, ones such as 20240131, or Unix times.
func (t *tally) mayCountDays(name string) bool {
	within := func(low, high float64) bool { return low <= t.values.Least && t.values.Most <= high }
	return dateName.MatchString(name) && (within(20_000, 70_000) || within(1900_01_01, 2100_12_31) || within(5e8, 4e9) || within(5e11, 4e12))
}

// judgeDates gives the encoding of a column of dates, and reports the cells that are none or leave the order open.
func (e *examination) judgeDates(t *tally, otherMend string) *calendar.Encoding {
	d := &t.dates
	best, order := d.best(), d.order()
	if len(best) > 1 && d.ambiguous.line > 0 {
		e.r.line = d.ambiguous.line
		e.r.faultf("%s: %s could be a date in several orders of day, month and year, and no other row tells which; pass --date-order %s or %s%s",
			e.r.column(t.index), diag.Quote(d.ambiguous.cell), best[0].order, best[1].order, otherMend)
	}
	for _, s := range best[0].strays {
		e.r.line = s.line
		e.r.badDate(t.index, s.cell, s.err, order, otherMend)
	}
	return best[0].span.Encoding(order)
}

// badDate reports why a cell of column i could not be read as a date.
func (r *Reader) badDate(i int, cell string, err error, order calendar.Order, otherMend string) {
	inOrder := ""
	if order != "" && calendar.NeedsOrder(cell) {
		inOrder = " in the column's order, " + string(order)
	}
	r.faultf("%s: %s %v%s; write it as 2024-01-31 or 2024-01-31 18:30, or empty the cell if the date is missing%s",
		r.column(i), diag.Quote(cell), err, inOrder, otherMend)
}
