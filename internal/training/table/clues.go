package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
)

// Clue is a column that may tell when each row was taken, or in which run.
type Clue struct {
	Name   string
	Kind   ClueKind
	Input  bool      // the network reads it
	Dated  bool      // it holds dates, which mean the same in every run
	Open   bool      // some stand for "no start" or "no end"
	Values []float64 // by row: seconds since 1970, a number, or the number of a name; NaN where there is none

	Names []string // of Groups, by their numbers, as each is first spelled

	field *field
	names map[string]float64
}

// ClueKind says what a column seems to hold, by its name and its first rows.
type ClueKind int

// The kinds. Those that are times come first, from the surest.
const (
	NoClue     ClueKind = iota
	Chosen              // the schema's Time
	Dates               // with or without a time of day
	Clock               // numbers under a name such as "time" or "step"
	Cycle               // times of day, or numbers under a name such as "hour", which may go round
	Groups              // the schema's Group
	RunNames            // under a name such as "run" or "trial"
	UnitNames           // under one such as "subject" or "car_id"
	OtherNames          // any other text or code that repeats
)

// IsTime reports whether the values have an order.
func (k ClueKind) IsTime() bool { return Chosen <= k && k <= Cycle }

// word matches a name that has one of some words, however it parts them.
func word(choices string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\PL)(` + choices + `)(\PL|$)`)
}

var (
	timeName  = regexp.MustCompile(`^t(\PL|$)|` + word("time|timestamp|datetime|date|elapsed").String())
	countName = word("step|timestep|tick|frame|sample|year|seconds|secs?|ms|minutes|hours|days")
	cycleName = word("second|minute|hour|day|week|month|quarter")
	runName   = regexp.MustCompile(`(?i)^(run|trial|episode|experiment|trajectory|series|sequence)\PL*(id|no|nr|num|number|index|name)?\PL*$`)
	unitName  = word("subject|patient|participant|unit|machine|engine|device|sensor|station|site|store|shop|group|batch|session")
)

// cycleEnds gives the values after which each cycle of the calendar may start again.
var cycleEnds = map[string][]float64{
	"second": {59, 60}, "minute": {59, 60}, "hour": {23, 24}, "day": {6, 7, 31, 365, 366}, "week": {52, 53}, "month": {11, 12}, "quarter": {4},
}

// GoesRound reports whether c is a Cycle that gets to its end. Any other starts again because a run does.
func (c *Clue) GoesRound() bool {
	const day, lastHour = 24 * 60 * 60, 23 * 60 * 60
	most := math.Inf(-1)
	for _, v := range c.Values {
		if v > most {
			most = v
		}
	}
	if name := cycleName.FindStringSubmatch(c.Name); name != nil && most >= 0 {
		return c.Kind == Cycle && slices.Contains(cycleEnds[strings.ToLower(name[2])], most)
	}
	return c.Kind == Cycle && most-day*math.Floor(most/day) >= lastHour
}

// Clues finds the columns that may order the rows. Only where the rows are steps does it look for more than dates.
// If the table lacks the schema's Time, it gives the others along with the error.
func (rows *Rows) Clues() (clues []*Clue, err error) {
	s, columns, chosen := rows.schema, newDirectory(rows.r.Names), -1
	if s.Time != "" {
		if chosen, err = columns.find(s.Time); err != nil {
			chosen, err = -1, inFile(rows.r.headerPlace(), err)
		}
	}
	inputs, others := map[int]*field{}, map[int]bool{}
	for i := range rows.inputs {
		inputs[rows.inputs[i].index] = &rows.inputs[i]
	}
	group, errGroup := columns.find(s.Group)
	for _, name := range slices.Concat(s.Targets, s.aids()) {
		if i, err := columns.find(name); err == nil {
			others[i] = true
		}
	}
	for i, name := range rows.r.Names {
		c := &Clue{Name: name, Kind: rows.r.clueKind(i, name, inputs[i]), Input: inputs[i] != nil, field: inputs[i], names: map[string]float64{}}
		c.Dated = c.Kind == Dates
		switch {
		case i == chosen:
			c.Kind = Chosen
		case s.Group != "" && errGroup == nil && i == group:
			c.Kind, c.Dated = Groups, false
		case others[i] || c.Kind == NoClue || !c.Dated && !s.Steps:
			continue
		}
		if c.field == nil || c.field.Date == nil {
			c.field = rows.r.dateField(i)
		}
		clues = append(clues, c)
	}
	return clues, err
}

// clueKind judges column i by its first cells. input is nil unless the network reads it.
func (r *Reader) clueKind(i int, name string, input *field) ClueKind {
	const looked = 2000
	t, spellings := newTally(i, name, false, ""), map[string]bool{}
	filled, numbers, dates, clocks := 0, 0, 0, 0
	for _, row := range r.sample[:min(looked, len(r.sample))] {
		cell := row.cells[i]
		if cells.IsMissing(cell) {
			continue
		}
		filled, spellings[cell] = filled+1, true
		if v, ok := valueOf(cell); ok {
			t.values.Add(v)
			numbers++
		} else if at, ok := anyDate(cell, cells.Calendar{}); ok && at.Year() == 0 {
			clocks++
		} else if ok {
			dates++
		}
	}
	most := func(count int) bool { return 2*count > filled }
	switch numeric := most(numbers); {
	case calendar.IsOfBirths(name):
	case most(clocks):
		return Cycle
	case most(dates), numeric && t.mayCountDays(name), input != nil && input.Date != nil:
		return Dates
	case numeric && (timeName.MatchString(name) || input == nil && countName.MatchString(name)):
		return Clock
	case numeric && cycleName.MatchString(name):
		return Cycle
	case numeric && input != nil && len(input.Categories) == 0:
	case runName.MatchString(name):
		return RunNames
	case len(spellings) == filled:
	case idName.MatchString(name), unitName.MatchString(name):
		return UnitNames
	case !numeric, input != nil, codeName.MatchString(name):
		return OtherNames
	}
	return NoClue
}

// GroupsIn picks the clue of the schema's Group. It is nil if there is none.
func GroupsIn(clues []*Clue) *Clue {
	if at := slices.IndexFunc(clues, func(c *Clue) bool { return c.Kind == Groups }); at >= 0 {
		return clues[at]
	}
	return nil
}

// Keys gives each of the Names in the form that all its spellings share.
func (c *Clue) Keys() []string {
	keys := make([]string, len(c.Names))
	for key, number := range c.names {
		keys[int(number)] = key
	}
	return keys
}

// Gather appends the current row's value to each clue. Only a chosen time and a group must be there and sound.
func (rows *Rows) Gather(clues []*Clue) {
	for _, c := range clues {
		c.Values = append(c.Values, rows.clue(c))
	}
}

func (rows *Rows) clue(c *Clue) float64 {
	cell := rows.r.cells[c.field.index]
	switch strict := c.Kind == Chosen && !rows.Void; {
	case c.Kind == Groups:
		key := rows.r.group(c.field.index)
		if _, known := c.names[key]; !known {
			c.names[strings.Clone(key)], c.Names = float64(len(c.Names)), append(c.Names, strings.Clone(cell))
		}
		return c.names[key]
	case cells.IsMissing(cell):
		if strict {
			rows.r.faultf("%s is missing, but it orders the rows; fill it in, or remove the row", rows.r.column(c.field.index))
		}
	case !c.Kind.IsTime():
		if _, known := c.names[cell]; !known {
			c.names[strings.Clone(cell)] = float64(len(c.names))
		}
		return c.names[cell]
	case cells.IsNumber(cell) && c.field.Date == nil:
		marks := rows.r.numerals // a copy, since a column that is not read has no say in the decimal mark
		if v, err := marks.number(cell); err == nil {
			return v
		} else if strict {
			rows.r.badNumber(c.field.index, cell, err, "")
		}
	case strict:
		at := rows.date(c.field)
		if c.field.calendar.Dated(at) {
			return float64(at.UnixMicro()) / 1e6
		}
	default:
		at, ok := anyDate(cell, *c.field.calendar)
		if ok && c.field.calendar.Dated(at) {
			return float64(at.UnixMicro()) / 1e6
		}
		c.Open = c.Open || ok
	}
	return math.NaN()
}

// anyDate reads a date in the calendar's order or else in the first that fits, which will do to compare dates.
func anyDate(cell string, c cells.Calendar) (time.Time, bool) {
	for _, c.DayOrder = range append([]cells.Order{c.DayOrder}, cells.Orders...) {
		if at, err := c.Parse(cell); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
