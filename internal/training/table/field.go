package table

import (
	"cmp"
	"math"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// field is a column that is in use.
type field struct {
	index int
	desc.Column
	known      *cells.Categories
	quotesText bool
	calendar   *cells.Calendar
}

func (r *Reader) field(index int, c desc.Column) field {
	f := field{index: index, Column: c}
	if c.Date != nil {
		f.calendar = c.Date.Calendar()
		if c.Date.Order == "" {
			f.calendar.DayOrder = r.sampledDates(index).order()
		}
	} else if len(c.Categories) > 0 {
		f.known, f.quotesText = indexCategories(c.Categories), r.quotesText(index)
	}
	return f
}

// dateField reads a column that is no input as dates, in the way that its first rows suggest.
func (r *Reader) dateField(index int) *field {
	dates := r.sampledDates(index)
	encoding, _, err := dates.best()[0].span.Propose(calendar.Hints{Name: r.Names[index], Zone: calendar.OwnClock})
	if err != nil {
		encoding = &calendar.Encoding{}
	}
	return &field{index: index, calendar: &cells.Calendar{
		DayOrder: dates.order(), Century: max(encoding.Century, 0), ZoneName: encoding.ZoneName,
		NoStart: encoding.NoStart, NoEnd: cmp.Or(encoding.NoEnd, calendar.Never),
	}}
}

// lacks reports whether the current row has no value for f. A category may be spelled as a missing value is.
func (rows *Rows) lacks(f field) bool {
	cell := rows.r.cells[f.index]
	if f.Placeholder != nil && f.known == nil {
		if v, err := rows.r.number(cell); err == nil {
			return f.IsPlaceholder(v)
		}
	}
	return cells.IsMissing(cell) && (f.known == nil || f.known.Lacks(cell) || f.quotesText && rows.r.lacksText(f.index))
}

func (rows *Rows) readInputs() {
	rest := rows.X
	for i := range rows.inputs {
		f := &rows.inputs[i]
		x := rest[:f.Width()]
		rest = rest[len(x):]
		var missing bool
		switch {
		case f.Date != nil:
			missing = rows.readDate(x[:f.Date.Width()], f)
		case f.HoldsIDs():
			missing = rows.lacks(*f)
			x[0] = float64(cells.IDOf(rows.category(f, missing), missing))
		case f.known != nil:
			missing = rows.lacks(*f)
			clear(x)
			if k := rows.category(f, missing); k >= 0 {
				x[k] = 1
			}
		default:
			x[0] = math.NaN()
			if !cells.IsMissing(rows.r.cells[f.index]) {
				x[0] = rows.number(f.index)
			}
			if missing = math.IsNaN(x[0]) || f.IsPlaceholder(x[0]); missing {
				x[0] = math.NaN()
			}
		}
		tally := &rows.gaps.missing
		if f.MissingFlag {
			x[len(x)-1], tally = cells.Flag[float64](missing), &rows.gaps.flagged
		}
		if missing && !f.HoldsIDs() { // whose embedding learns what a gap means
			tally.add(rows.r, f.index)
		}
	}
}

// category is the index of the current row's, or -1.
func (rows *Rows) category(f *field, missing bool) int {
	if missing {
		return -1
	}
	k := f.known.Index(rows.r.cells[f.index])
	if k < 0 {
		rows.gaps.unknown.add(rows.r, f.index)
	}
	return k
}

func (rows *Rows) readDate(x []float64, f *field) (missing bool) {
	t := rows.date(f)
	switch {
	case !cells.EncodeTime(x, t, f.calendar):
		for k := range f.Date.FeatureWidth() {
			x[k] = math.NaN()
		}
	case f.Date.AtHorizon(x):
		rows.gaps.distant.add(rows.r, f.index)
	case f.calendar.Hour && f.calendar.Zone == nil && t.Location() != time.UTC:
		rows.gaps.unzoned.add(rows.r, f.index)
	}
	return t.IsZero()
}

func (rows *Rows) number(column int) float64 {
	cell := rows.r.cells[column]
	v, err := rows.r.number(cell)
	if err != nil {
		rows.r.badNumber(column, cell, err, "")
	} else if math.Abs(v) > math.MaxFloat32 && rows.schema.Precision == desc.Float32 {
		rows.r.faultf(`%s: %s is over float32's limit of 3.4e38; correct it, or set precision = "float64"`, rows.r.column(column), diag.Quote(cell))
	}
	return v
}

// date gives the zero Time for a missing one.
func (rows *Rows) date(f *field) time.Time {
	cell := rows.r.cells[f.index]
	t, err := f.calendar.Parse(cell)
	if err != nil {
		rows.r.badDate(f.index, cell, err, f.calendar.DayOrder, "")
	}
	return t
}
