package table

import (
	"fmt"
	"maps"
	"math"
	"slices"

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
	for _, t := range e.targets {
		switch {
		case t.holdsDates():
			e.faultf(t, "holds dates, but a target holds numbers or labels; predict a number of days instead")
		case e.holdsText(t, ""):
			e.judgeLabels(t)
		case len(t.strays) == 0:
			if e.judgePrecision(t); e.roles.LogTarget {
				e.judgeLogScale(t)
			} else if len(t.counts) == 2 && e.Rows > 2 && len(e.targets) == 1 {
				e.notef(t, "has only two values, and is fitted as a number; if they are classes, pass --classify")
			}
		}
	}
}

func (e *examination) judgeLabels(t *tally) {
	labels := e.categoriesOf(t)
	switch {
	case len(e.targets) > 1:
		e.faultf(t, "holds labels, so it must be the only target")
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
	if e.Labels = labels; len(labels) == 2 {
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
		e.r.line = t.leastLine
		e.r.faultf("%s: %v has no logarithm; correct it, or leave out --log-target", e.r.column(t.index), t.values.Least)
		return
	} else if t.values.Least == 0 {
		scale.Shift = 1
		e.notef(t, "has zeros, so it is fitted as log(1 + value)")
	}
	var logs scaling.Summary
	for _, v := range e.sampled(t, desc.Column{}) {
		logs.Add(math.Log(scale.Shift + v))
	}
	scale.Mean, scale.Deviation = logs.Mean, logs.Scale()
	e.Logs = append(e.Logs, scale)
}

// judgeInputs leaves in e.inputs the tallies of e.Inputs.
func (e *examination) judgeInputs() {
	var used []*tally
	var gapped []string
	missing := 0
	for _, t := range e.inputs {
		if column, ok := e.judgeInput(t); ok {
			e.Inputs, used = append(e.Inputs, column), append(used, t)
			if n := e.Rows - t.numbers - t.words; n > 0 {
				gapped, missing = append(gapped, column.Name), missing+n
			}
		} else {
			e.Ignore = append(e.Ignore, column.Name)
		}
	}
	if e.inputs = used; len(used) == 0 {
		e.r.faults = append(e.r.faults, fmt.Errorf("%s: no column is left for the input", e.r.Path))
	}
	width := 0
	for _, c := range e.Inputs {
		width += c.Width()
	}
	if width > 1 && missing > 0 { // training skips the rows that lack their only number, and says so
		e.Notes = append(e.Notes, fmt.Sprintf("%s: %s, in %s; %s", e.r.Path, Count(missing, "missing input"), diag.Join(gapped, "and"), standIns))
	}
}

func (e *examination) judgeInput(t *tally) (column desc.Column, used bool) {
	column.Name = e.r.Names[t.index]
	ignore := "--ignore " + e.r.flagValue(t.index)
	otherwise := fmt.Sprintf("--categorical %s or %s", e.r.flagValue(t.index), ignore)
	switch {
	case t.numbers+t.words == 0:
		e.notef(t, "is empty, and is left out")
		return column, false
	case t.asked:
		t.strays = nil
		e.holdsText(t, "")
		if column.Categories = e.categoriesOf(t); t.overflowed {
			e.faultf(t, "has more than the limit of %d categories; leave it out with %s", maxCategories, ignore)
		}
	case t.holdsDates():
		if column.Date = e.judgeDates(t, ", or pass "+otherwise); len(column.Date.Features) == 0 {
			e.notef(t, "has the same date in every row, and is left out")
			return column, false
		}
		e.notef(t, "holds dates, which give the inputs %s", diag.Join(column.Date.Features, "and"))
	case e.holdsText(t, ", or pass "+otherwise):
		column.Categories = e.categoriesOf(t)
		e.judgeText(t, column.Categories, ignore, otherwise)
	case t.isSerialNumber():
		e.faultf(t, "looks like an ID, which tells a network nothing about new rows; leave it out with %s", ignore)
	default:
		if e.judgePrecision(t); t.countsRows() {
			e.notef(t, "counts the rows; if it is an ID, leave it out with %s", ignore)
		} else if t.mayCountDays(column.Name) {
			e.notef(t, "is taken as plain numbers; if they stand for dates, write them as 2024-01-31, so that weekdays and seasons count too")
		} else if t.padded != "" {
			e.notef(t, "is taken as numbers; if %s is a code, pass %s", diag.Quote(t.padded), otherwise)
		}
	}
	return column, true
}

func (e *examination) judgeText(t *tally, categories []string, ignore, otherwise string) {
	example := diag.Quote(t.strays[0].cell)
	tooMany := t.overflowed || t.mostlyDistinct(len(categories))
	switch {
	case 10*t.years > 9*t.words:
		e.faultf(t, "seems to hold dates in a form that nngen does not read, such as %s; write them as 2024-01-31, or pass %s", example, otherwise)
	case 2*t.measures > t.words && (tooMany || len(categories) > maxCodes):
		e.faultf(t, "holds more than %d codes or numbers with units, such as %s; write plain numbers, or pass %s",
			min(maxCodes, len(categories)-1), example, otherwise)
	case t.overflowed:
		e.faultf(t, "looks like an ID or free text, with more than the limit of %d categories, such as %s; leave it out with %s", maxCategories, example, ignore)
	case tooMany:
		e.faultf(t, "looks like an ID or free text, with another value in more than half the rows, such as %s; leave it out with %s", example, ignore)
	case t.numbers > 0 || 2*t.measures > t.words:
		e.notef(t, "is taken as categories, not as numbers: %s", diag.Join(categories, "and"))
	}
}
