package table

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// holdsYear matches the dates that cannot be read, such as "2024-W05" and "5 März 2024".
var holdsYear = regexp.MustCompile(`(^|\D)(19|20)\d\d(\D|$)`)

// dateTally reads a column as dates, in each order of day, month and year that is in question.
type dateTally struct {
	readings  []dateReading
	ordered   bool  // some cell depends on the order
	ambiguous stray // the first cell that has several readings
}

type dateReading struct {
	order  cells.Order
	span   calendar.Span
	strays []stray // the first cells that are no dates
}

func newDateTally(order cells.Order) (d dateTally) {
	for _, o := range cells.Orders {
		if order == "" || o == order {
			d.readings = append(d.readings, dateReading{order: o})
		}
	}
	return d
}

func (d *dateTally) add(line int, cell string) {
	stamp, err := cells.Scan(cell, "")
	if errors.Is(err, cells.ErrOpenOrder) && d.ambiguous.line == 0 {
		d.ambiguous = stray{line, cell, err}
	}
	ordered := stamp.Ordered
	d.ordered = d.ordered || ordered
	for i := range d.readings {
		reading := &d.readings[i]
		if ordered {
			stamp, err = cells.Scan(cell, reading.order)
		}
		if err == nil {
			reading.span.Add(stamp)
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
		r.strays = append(r.strays, stray{line, cell, cells.ErrNotDate})
	}
}

// count is the most cells that are dates in any one order.
func (d *dateTally) count() (most int) {
	for i := range d.readings {
		most = max(most, d.readings[i].span.Count)
	}
	return most
}

// best lists the readings that make dates of the most cells. Whether the year is first or last may also show in
// their pattern. Whether the day is first never does: twelve days of a month look like the first days of twelve months.
func (d *dateTally) best() []dateReading {
	full := slices.DeleteFunc(slices.Clone(d.readings), func(r dateReading) bool { return r.span.Count < d.count() })
	return slices.DeleteFunc(slices.Clone(full), func(r dateReading) bool {
		return slices.ContainsFunc(full, func(other dateReading) bool {
			return d.ambiguous.line > 0 && (r.order == "ymd") != (other.order == "ymd") && other.span.Likelier(&r.span)
		})
	})
}

// order is the one that the cells show, or empty if they show none.
func (d *dateTally) order() cells.Order {
	if best := d.best(); d.ordered && len(best) == 1 {
		return best[0].order
	}
	return ""
}

// sampledDates reads the first rows of a column.
func (d *dialect) sampledDates(column int) *dateTally {
	dates := newDateTally("")
	for _, r := range d.sample {
		dates.add(r.line, r.cells[column])
	}
	return &dates
}

// isDate reports whether cell is a date or a time of day, in some order.
func isDate(cell string) bool {
	_, err := cells.Scan(cell, "")
	return !errors.Is(err, cells.ErrNotDate)
}

var (
	dateName = regexp.MustCompile(`(?i)date|time|stamp|day|[ _](on|at)$`)
	// momentName leaves out those that may be durations, such as "days" and "cpu_time_ns".
	momentName = regexp.MustCompile(`(?i:(^|\PL)(date|datetime|timestamp|stamp|ts|epoch|unix|unixtime|created|updated)(\PL|$)|^(time|day|when)$|[ _](on|at)$)|\p{Ll}(Date|Timestamp|At)$`)
	monthName  = word("month|yearmonth|yyyymm|ym|period|date")
	sumToDate  = regexp.MustCompile(`(?i)to\PL?date`)
)

// countOf is the way of counting days in which v is a likely date, or the last day of 9999.
func countOf(v float64) cells.Count {
	const never = 253_402_214_400 // as a Unix time
	switch {
	case 20_000 <= v && v <= 70_000 || math.Floor(v) == 2_958_465:
		return cells.Spreadsheet
	case 1900_01_01 <= v && v <= 9999_12_31 || 1900_01 <= v && v <= 2100_12 || v == 9999_12:
		return cells.Compact
	case 5e8 <= v && v <= 4e9 || never <= v && v < never+86400:
		return cells.Unix
	case 5e11 <= v && v <= 4e12 || never <= v/1000 && v/1000 < never+86400:
		return cells.UnixMillis
	}
	return ""
}

// mayCountDays reports whether a column's numbers may be dates.
func (t *tally) mayCountDays(name string) bool {
	return dateName.MatchString(name) && countOf(t.values.Least) != "" && countOf(t.values.Least) == countOf(t.values.Most)
}

// countTally reads a column of numbers as dates, for as long as all of them fit one way to count.
type countTally struct {
	calendar cells.Calendar
	span     calendar.Span
	refuted  bool
}

func (c *countTally) add(name, cell string, v float64) {
	if c.refuted {
		return
	} else if v == 0 { // a date that was never set
		c.span.Add(cells.Stamp{})
		return
	}
	if c.calendar.Numbers == "" {
		// Few numbers of eight digits are dates by chance. Any may be a Unix time, and a spreadsheet's look like measurements.
		c.calendar.Numbers = countOf(v)
		switch c.calendar.Numbers {
		case cells.Compact:
			c.refuted = v < 1e6 && !monthName.MatchString(name) || v >= 1e6 && idName.MatchString(name)
		case cells.Unix, cells.UnixMillis:
			c.refuted = !momentName.MatchString(name)
		case cells.Spreadsheet:
			c.refuted = !momentName.MatchString(name) || !strings.Contains(strings.ToLower(name), "date")
		default:
			c.refuted = true
		}
		c.refuted = c.refuted || sumToDate.MatchString(name)
	}
	stamp, err := c.calendar.Read(cell)
	c.refuted = c.refuted || countOf(v) != c.calendar.Numbers || err != nil
	if !c.refuted {
		c.span.Add(stamp)
	}
}

// judgeDates gives the encoding of a column of dates, and how many are missing in their own way. It gives
// nil if some cells are no dates or leave something open, and reports those.
func (e *examination) judgeDates(t *tally, otherMend string) (_ *calendar.Encoding, missing int) {
	span, order, faults := &t.counted.span, cells.Order(""), len(e.r.faults)
	if !t.countsDates() {
		span, order = e.judgeOrder(t, otherMend), t.dates.order()
	}
	if len(e.r.faults) > faults {
		return nil, 0
	}
	encoding, notes, err := span.Propose(calendar.Hints{Name: t.name, Century: e.roles.Century, Zone: e.roles.Zone})
	if err != nil {
		e.faultf(t, "%v%s", err, otherMend)
		return nil, 0
	}
	encoding.Order = order
	if t.countsDates() {
		encoding.Numbers = t.counted.calendar.Numbers
		e.notef(t, "has numbers that are read as dates (%s); if they are none, pass --numeric %s", encoding.Numbers, e.r.flagValue(t.index))
	}
	for _, note := range notes {
		e.notef(t, "%s", note)
	}
	return encoding, span.Missing
}

// judgeOrder gives the best reading of a column, and reports the cells that it does not fit or that leave it open.
func (e *examination) judgeOrder(t *tally, otherMend string) *calendar.Span {
	d := &t.dates
	best := d.best()
	if len(best) > 1 && d.ambiguous.line > 0 {
		e.r.line = d.ambiguous.line
		e.r.faultf("%s: %s could be a date in several orders of day, month and year, and no other row tells which; pass --date-order %s or %s%s",
			e.r.column(t.index), diag.Quote(d.ambiguous.cell), best[0].order, best[1].order, otherMend)
	}
	for _, s := range best[0].strays {
		e.r.line = s.line
		e.r.badDate(t.index, s.cell, s.err, d.order(), otherMend)
	}
	return &best[0].span
}

// badDate reports why a cell of column i could not be read as a date.
func (r *Reader) badDate(i int, cell string, err error, order cells.Order, otherMend string) {
	inOrder, mend := "", "write it as 2024-01-31 or 2024-01-31 18:30, or empty the cell if the date is missing"
	switch {
	case errors.Is(err, cells.ErrOpenOrder):
		mend = `write it as 2024-01-31, or give its [[column]] order = "dmy" or "mdy"`
	case errors.Is(err, cells.ErrOpenCentury):
		mend = "write its year in full, or give its [[column]] the first year that two digits stand for, as in century = 1930"
	case errors.Is(err, cells.ErrOnlyClock):
		mend = "write its date too"
	case errors.Is(err, cells.ErrZoneName):
		mend = "write an offset such as +02:00 in its place"
	case errors.Is(err, cells.ErrNotDate) && order != "" && isDate(cell):
		inOrder = " in the column's order, " + string(order)
	}
	r.faultf("%s: %s %v%s; %s%s", r.column(i), diag.Quote(cell), err, inOrder, mend, otherMend)
}
