package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Roles says what a table's columns are for. Each is a name or a number from 1.
type Roles struct {
	Targets, Ignore []string
	Categorical     []string // inputs to take as categories, whatever they hold
	Classify        bool     // take the target as labels, even if it holds numbers
}

// Survey is what a table holds.
type Survey struct {
	Rows            int // those that have a target
	Inputs          []desc.Column
	Targets, Ignore []string // as the table spells them
	Labels          []string // nil if the targets are numbers
	Notes           []string
}

// Examine reads a whole table to find which columns hold numbers and which categories.
func Examine(ctx context.Context, path string, roles Roles) (*Survey, error) {
	r, err := Open(path, headerNames(roles.Targets, roles.Ignore, roles.Categorical)...)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	e, err := assign(r, roles)
	if err != nil {
		return nil, inFile(path, err)
	}
	if err := e.read(ctx); err != nil {
		return nil, err
	}
	e.judgeTargets()
	e.judgeInputs()
	return &e.Survey, r.Err()
}

// LabelsIn lists the labels of a table's one target column, or nil if that holds numbers and classify is not set.
func (s Schema) LabelsIn(ctx context.Context, path string, classify bool) ([]string, error) {
	r, err := Open(path, s.names()...)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	i, err := newDirectory(r.Names).find(s.Targets[0])
	if err != nil {
		return nil, inFile(path, err)
	}
	e := &examination{r: r, targets: []*tally{newTally(i, r.Names[i], classify)}}
	if err := e.read(ctx); err != nil {
		return nil, err
	}
	e.judgeTargets()
	return e.Labels, r.Err()
}

func noRows(path string, skipped int) error {
	if skipped > 0 {
		return fmt.Errorf("%s: no row has a target", path)
	}
	return fmt.Errorf("%s: the table has no rows", path)
}

// examination is the state of Examine.
type examination struct {
	Survey
	r               *Reader
	inputs, targets []*tally
	skipped         int
}

func assign(r *Reader, roles Roles) (*examination, error) {
	columns := newDirectory(r.Names)
	targets, errTargets := columns.findAll(roles.Targets)
	ignored, errIgnored := columns.findAll(roles.Ignore)
	categorical, errCategorical := columns.findAll(roles.Categorical)
	if err := errors.Join(errTargets, errIgnored, errCategorical); err != nil {
		return nil, err
	}
	e := &examination{r: r}
	for k, i := range targets {
		if slices.Contains(ignored, i) || slices.Contains(targets[:k], i) {
			return nil, fmt.Errorf("%s is named twice among the targets and the ignored columns; name it once", r.column(i))
		}
		e.targets, e.Targets = append(e.targets, newTally(i, r.Names[i], roles.Classify)), append(e.Targets, r.Names[i])
	}
	var errs []error
	for i, name := range r.Names {
		_, ambiguous := columns.named(name)
		switch {
		case slices.Contains(ignored, i) && ambiguous != nil:
			e.Ignore = append(e.Ignore, positionalName(i))
		case slices.Contains(ignored, i):
			e.Ignore = append(e.Ignore, name)
		case ambiguous != nil:
			if slices.Index(r.Names, name) == i || len(errs) == 0 {
				errs = append(errs, ambiguous)
			}
		case !slices.Contains(targets, i):
			e.inputs = append(e.inputs, newTally(i, name, slices.Contains(categorical, i)))
		}
	}
	return e, errors.Join(errs...)
}

func (e *examination) read(ctx context.Context) error {
	all := slices.Concat(e.inputs, e.targets)
	for ctx.Err() == nil && e.r.Next() {
		if slices.ContainsFunc(e.targets, func(t *tally) bool { return isMissing(e.r.cells[t.index]) }) {
			e.skipped++
			continue
		}
		e.Rows++
		for _, t := range all {
			t.add(e.r)
		}
	}
	missing := 0
	for _, t := range e.inputs {
		missing += e.Rows - t.numbers - t.words
	}
	e.Notes = append(e.r.Notes(), gaps{skipped: e.skipped, missing: missing}.notes(e.r.Path)...)
	if err := cmp.Or(context.Cause(ctx), e.r.Err()); err != nil || e.Rows > 0 {
		return err
	}
	return noRows(e.r.Path, e.skipped)
}

func (e *examination) notef(t *tally, format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf("%s: %s %s", e.r.Path, e.r.column(t.index), fmt.Sprintf(format, args...)))
}

func (e *examination) faultf(t *tally, format string, args ...any) {
	e.r.faults = append(e.r.faults, fmt.Errorf("%s: %s %s", e.r.Path, e.r.column(t.index), fmt.Sprintf(format, args...)))
}

// holdsText decides between numbers and categories, and reports the words among numbers.
func (e *examination) holdsText(t *tally, otherMend string) bool {
	if t.words > t.numbers || t.isCoded() {
		if t.garbled.line > 0 {
			e.r.line = t.garbled.line
			e.r.faultf("%s: %s is not UTF-8; %s", e.r.column(t.index), diag.Quote(t.garbled.cell), saveAsUTF8)
		}
		return true
	}
	for _, stray := range t.strays {
		e.r.line = stray.line
		e.r.badNumber(t.index, stray.cell, stray.err, otherMend)
	}
	return t.asked
}

func (e *examination) categoriesOf(t *tally) []string {
	names, merged := t.categories()
	if merged[0] != "" {
		e.notef(t, "spells a value in several ways: %s counts as %s", diag.Quote(merged[0]), diag.Quote(merged[1]))
	}
	return names
}

func (e *examination) judgeTargets() {
	for _, t := range e.targets {
		if !e.holdsText(t, "") {
			continue
		}
		labels := e.categoriesOf(t)
		switch {
		case len(e.targets) > 1:
			e.faultf(t, "holds labels, so it must be the only target")
		case t.overflowed || t.mostlyDistinct(len(labels)) && t.words == 0:
			e.faultf(t, "has too many different values to be labels; a network that predicts a number has one output for it, and needs no --classify")
		case t.mostlyDistinct(len(labels)):
			e.faultf(t, "has another text in most rows, such as %s; a target holds plain numbers, or labels that repeat", diag.Quote(labels[0]))
		case len(labels) < 2:
			e.faultf(t, "has the one label %s; a classifier needs two or more", diag.Quote(labels[0]))
		case e.Rows >= fewRows && len(t.loners(labels)) > 0:
			e.notef(t, "has only one row each of %s; correct any that is a slip", diag.Join(t.loners(labels), "and"))
		}
		e.Labels = labels
	}
}

func (e *examination) judgeInputs() {
	for _, t := range e.inputs {
		column := desc.Column{Name: e.r.Names[t.index]}
		ignore := "--ignore " + e.r.flagValue(t.index)
		switch {
		case t.numbers+t.words == 0:
			e.notef(t, "is empty, and is left out")
			e.Ignore = append(e.Ignore, column.Name)
			continue
		case t.asked:
			t.strays = nil
			e.holdsText(t, "")
			if column.Categories = e.categoriesOf(t); t.overflowed {
				e.faultf(t, "has more than %d categories; leave it out with %s", maxCategories, ignore)
			}
		case e.holdsText(t, fmt.Sprintf(", or pass --categorical %s or %s", e.r.flagValue(t.index), ignore)):
			column.Categories = e.categoriesOf(t)
			e.judgeText(t, column.Categories, ignore)
		case t.isSerialNumber():
			e.faultf(t, "looks like an ID, which tells a network nothing about new rows; leave it out with %s", ignore)
		case t.countsRows():
			e.notef(t, "counts the rows; if it is an ID, leave it out with %s", ignore)
		}
		e.Inputs = append(e.Inputs, column)
	}
	if len(e.Inputs) == 0 {
		e.r.faults = append(e.r.faults, fmt.Errorf("%s: no column is left for the input", e.r.Path))
	}
}

func (e *examination) judgeText(t *tally, categories []string, ignore string) {
	tooMany := t.overflowed || t.mostlyDistinct(len(categories))
	switch {
	case 2*t.measures > t.words && (tooMany || len(categories) > maxCodes):
		e.faultf(t, "holds dates, codes or numbers with units, such as %s; write plain numbers, or pass --categorical %s or %s",
			diag.Quote(t.strays[0].cell), e.r.flagValue(t.index), ignore)
	case tooMany:
		e.faultf(t, "looks like an ID or free text, with too many different values such as %s; leave it out with %s",
			diag.Quote(t.strays[0].cell), ignore)
	case t.numbers > 0 || 2*t.measures > t.words:
		e.notef(t, "is taken as categories, not as numbers: %s", diag.Join(categories, "and"))
	}
}
