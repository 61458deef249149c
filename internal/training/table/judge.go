package table

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/scaling"
)

func (e *examination) categoriesOf(t *tally) []string {
	if t.words > t.numbers && len(t.quotedGaps) > 0 {
		t.admitQuotedGaps()
		e.notef(t, "has %s in quotes, which makes it text and not a missing value", diag.Join(slices.Sorted(maps.Keys(t.quotedGaps)), "and"))
	}
	names, merged := t.categories()
	if t.bareNA && len(t.quotedGaps) == 0 && !slices.ContainsFunc(names, func(name string) bool { return !letterCode.MatchString(name) }) {
		e.notef(t, "has NA, which is taken as missing; if it is a code like the others, put it in quotes")
	}
	if merged[0] != "" {
		e.notef(t, "spells a value in several ways: %s counts as %s", diag.Quote(merged[0]), diag.Quote(merged[1]))
	}
	for i := 1; i < len(names); i++ {
		if size := sizeOf(names[i]); size == sizeOf(names[i-1]) && math.Abs(size) < 1e15 {
			e.notef(t, "keeps %s apart; if they are one, spell them alike", diag.Join(names[i-1:i+1], "and"))
			break
		}
	}
	return names
}

func (e *examination) judgeTargets() {
	multilabel := len(e.targets) > 1 && slices.ContainsFunc(e.targets, func(t *tally) bool { return t.asked || t.words > t.numbers || t.isCoded() })
	for _, t := range e.targets {
		switch {
		case t.holdsDates():
			e.faultf(t, "holds dates, but a target holds numbers or labels; predict a number of days instead")
		case multilabel:
			e.judgeAnswers(t)
		case e.holdsText(t, ""):
			e.judgeLabels(t)
		case len(t.strays) == 0:
			// A large target may be a true one, and its row is too dear to lose.
			if v, rows := t.placeholder(); rows > 0 && v < 0 && (e.Placeholder == nil || *e.Placeholder == v) {
				e.Placeholder = &v
				t.dropNines()
				e.notef(t, "has %v in %s, which is taken as missing; if it is a value, remove target_placeholder from the description", v, Count(rows, "row"))
			}
			if e.judgePrecision(t); e.roles.LogTarget {
				e.judgeLogScale(t)
			} else if len(t.counts) == 2 && !t.keptNumeric && e.Rows > 2 && (len(e.targets) == 1 || t.values.Least == 0 && t.values.Most == 1) {
				e.notef(t, "has only two values, and is fitted as a number; if they are classes, pass --classify")
			}
		}
	}
}

func (e *examination) judgeLabels(t *tally) {
	labels := e.categoriesOf(t)
	switch {
	case e.roles.LogTarget:
		e.faultf(t, "holds labels, which have no log scale; leave out --log-target")
	case t.overflowed:
		e.faultf(t, "has more different values than the limit of %d labels; merge the rare ones or, to predict a number, leave out --classify", maxCategories)
	case t.mostlyDistinct(len(labels)) && t.words == 0:
		e.faultf(t, "has %d different values in %d rows, but labels number at most half the rows; to predict a number, leave out --classify", len(labels), e.Rows)
	case t.mostlyDistinct(len(labels)):
		e.faultf(t, "has another text in more than half the rows, such as %s; a target holds plain numbers, or labels that repeat", diag.Quote(labels[0]))
	case len(labels) < 2:
		e.faultf(t, "has the one label %s; a classifier needs two or more", diag.Quote(labels[0]))
	case e.Rows >= fewRows && len(t.loners(labels)) > 0:
		e.notef(t, "has only one row each of %s; correct any that is a slip", diag.Join(t.loners(labels), "and"))
	}
	e.Labels = labels
	if len(labels) == 2 {
		e.judgeBalance(t)
	}
}

// judgeBalance tells of a label so rare that a network may never answer it.
func (e *examination) judgeBalance(t *tally) {
	for _, label := range e.Labels {
		if rows := t.rowsByKey()[categoryKey(label)]; 10*rows < e.Rows {
			e.notef(t, "has %s in only %d of %d rows; judge by AUC rather than accuracy, and see threshold and class_weights",
				diag.Quote(label), rows, e.Rows)
		}
	}
}

func (e *examination) judgePrecision(t *tally) {
	if t.values.NeedsFloat64() {
		e.notef(t, "runs from %v to %v, which float32 cannot resolve; the network is given float64", t.values.Least, t.values.Most)
		e.NeedsFloat64 = true
	}
}

func (e *examination) judgeLogScale(t *tally) {
	var scale LogScale
	if t.values.Least < 0 {
		e.r.line = t.all.leastLine
		e.r.faultf("%s: %v has no logarithm; correct it, or leave out --log-target", e.r.column(t.index), t.values.Least)
		return
	} else if t.values.Least == 0 {
		scale.Shift = 1
		e.notef(t, "has zeros, so it is fitted as log(1 + value)")
	}
	var logs scaling.Summary
	for _, v := range e.sampled(t, e.targetColumn()) {
		logs.Add(math.Log(scale.Shift + v))
	}
	scale.Mean, scale.Deviation = logs.Mean, logs.Scale()
	e.Logs = append(e.Logs, scale)
}

// leastGaps is how many missing cells it takes to learn what they mean.
const leastGaps = 3

// judgeInputs leaves in e.inputs the tallies of e.Inputs.
func (e *examination) judgeInputs() {
	var used []*tally
	var flagged, filled []string
	var flaggedCells, filledCells, width int
	for _, t := range e.inputs {
		column, disguised, ok := e.judgeInput(t)
		if !ok {
			e.Ignore = append(e.Ignore, column.Name)
			continue
		}
		column = e.judgeMany(t, column)
		missing := e.Rows - t.numbers - t.words + disguised
		if column.HoldsIDs() { // which has an id for a gap
			missing = 0
		}
		column.MissingFlag = missing >= leastGaps
		if column.MissingFlag {
			flagged, flaggedCells = append(flagged, column.Name), flaggedCells+missing
		} else if missing > 0 {
			filled, filledCells = append(filled, column.Name), filledCells+missing
		}
		e.Inputs, used, width = append(e.Inputs, column), append(used, t), width+column.Width()
	}
	e.inputs = used
	if len(used) == 0 && len(e.r.faults) == 0 {
		e.r.faults = append(e.r.faults, fmt.Errorf("%s: no column is left for the input", e.r.Path))
	}
	tell := func(missing int, columns []string, treatment string) {
		if width > 1 && missing > 0 { // training skips the rows that lack their only number, and says so
			e.Notes = append(e.Notes, fmt.Sprintf("%s: %s, in %s; %s", e.r.Path, Count(missing, "missing input"), diag.Join(columns, "and"), treatment))
		}
	}
	tell(flaggedCells, flagged, flaggedGaps)
	tell(filledCells, filled, standIns)
}

// judgeInput also counts the cells that look like values, but stand for missing ones.
func (e *examination) judgeInput(t *tally) (column desc.Column, disguised int, used bool) {
	column.Name = t.name
	ignore, numeric := "--ignore "+e.r.flagValue(t.index), "--numeric "+e.r.flagValue(t.index)
	otherwise := fmt.Sprintf("--categorical %s or %s", e.r.flagValue(t.index), ignore)
	switch {
	case t.numbers+t.words == 0:
		e.notef(t, "is empty, and is left out")
		return column, 0, false
	case t.asked:
		t.strays = nil
		e.holdsText(t, "")
		column.Categories = e.categoriesOf(t)
		if t.overflowed {
			e.faultf(t, "has more than the limit of %d categories; leave it out with %s", t.limit, ignore)
		}
	case t.holdsDates() || t.countsDates():
		column.Date, disguised = e.judgeDates(t, ", or pass "+otherwise)
		return column, disguised, column.Date != nil && e.judgeFeatures(t, column.Date, disguised)
	case e.holdsText(t, ", or pass "+otherwise):
		column.Categories = e.categoriesOf(t)
		e.judgeText(t, column.Categories, ignore, otherwise)
	case t.keptNumeric:
		e.judgePrecision(t)
	case t.isSerialNumber() && t.overflowed && !t.countsRows():
		e.faultf(t, "looks like an ID, with more than the limit of %d categories; leave it out with %s, or pass %s if it measures something", t.limit, ignore, numeric)
	case t.isSerialNumber():
		e.faultf(t, "looks like an ID, which tells a network nothing about new rows; leave it out with %s, or pass %s if it measures something", ignore, numeric)
	case len(t.strays) == 0 && e.isRepeatedID(t):
		column.Categories = t.ids()
		e.notef(t, "looks like an ID that repeats, and is taken as %d categories; if it counts or measures something, pass %s", len(column.Categories), numeric)
	default:
		if v, rows := t.placeholder(); rows > 0 {
			column.Placeholder, disguised = &v, rows
			t.dropNines()
			e.notef(t, "has %v, which is taken as missing; if it is a value, pass %s", v, numeric)
		}
		e.judgeNumbers(t, ignore, otherwise)
	}
	return column, disguised, true
}

// judgeFeatures reports whether a column of dates tells any rows apart.
func (e *examination) judgeFeatures(t *tally, date *calendar.Encoding, disguised int) bool {
	switch dated := t.numbers + t.words - disguised; {
	case len(date.Features) > 0:
		e.notef(t, "holds dates, which give the inputs %s", diag.Join(date.Features, "and"))
	case date.Origin != "" && (date.Width() > 0 || e.Rows-dated >= leastGaps): // only its flags do
		date.Features = []calendar.Feature{calendar.Trend}
	default:
		e.notef(t, "has the same date in every row, and is left out")
	}
	return len(date.Features) > 0
}

func (e *examination) judgeNumbers(t *tally, ignore, otherwise string) {
	switch e.judgePrecision(t); {
	case t.countsRows():
		e.notef(t, "counts the rows; if it is an ID, leave it out with %s", ignore)
	case t.mayCountDays(t.name):
		e.notef(t, "is taken as plain numbers; if they stand for dates, write them as 2024-01-31, so that weekdays and seasons count too")
	case (t.overflowed || len(t.counts) > maxCategories) && t.fractions == 0 && codeName.MatchString(t.name):
		e.notef(t, "is taken as numbers; if they are codes, pass %s", otherwise)
	case t.padded != "":
		e.notef(t, "is taken as numbers; if %s is a code, pass %s", diag.Quote(t.padded), otherwise)
	}
}

func (e *examination) judgeText(t *tally, categories []string, ignore, otherwise string) {
	example := diag.Quote(t.strays[0].cell)
	tooMany := t.overflowed || t.mostlyDistinct(len(categories))
	switch {
	case !tooMany && len(categories) > maxCategories && t.isNamedAsID(): // whatever its codes look like
	case 10*t.years > 9*t.words:
		e.faultf(t, "seems to hold dates in a form that nngen does not read, such as %s; write them as 2024-01-31, or pass %s", example, otherwise)
	case 2*t.measures > t.words && (tooMany || len(categories) > maxCodes):
		e.faultf(t, "holds more than %d codes or numbers with units, such as %s; write plain numbers, or pass %s",
			min(maxCodes, len(categories)-1), example, otherwise)
	case t.overflowed:
		e.faultf(t, "looks like an ID or free text, with more than the limit of %d categories, such as %s; leave it out with %s", t.limit, example, ignore)
	case tooMany:
		e.faultf(t, "looks like an ID or free text, with another value in more than half the rows, such as %s; leave it out with %s", example, ignore)
	case t.numbers > 0 || 2*t.measures > t.words:
		e.notef(t, "is taken as categories, not as numbers: %s", diag.Join(categories, "and"))
	}
}
