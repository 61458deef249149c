package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Roles says what a table's columns are for, and settles what its cells may leave open.
type Roles struct {
	Targets, Ignore []string // each a name or a number from 1
	Group, Weight   string   // as in a Schema
	Time            string   // of a forecast
	Categorical     []string // inputs to take as categories, whatever they hold
	Numeric         []string // inputs to take as plain numbers, and never as ids or dates
	Classify        bool     // take the target as labels, even if it holds numbers
	LogTarget       bool     // the targets are to be fitted on a log scale
	Decimal         string
	DateOrder       cells.Order
	Century         int    // the first year that two digits stand for
	Zone            string // as [calendar.Hints] takes it
}

// Survey is what a table holds.
type Survey struct {
	Rows                int // those that have a target
	Inputs              []desc.Column
	Targets, Ignore     []string   // as the table spells them
	Group, Weight, Time string     // likewise
	YesOrNo             bool       // each of several targets is one or the other
	Labels              []string   // nil if the targets are numbers
	Logs                []LogScale // one for each target, under Roles.LogTarget
	Decimal             string     // empty if no number has a mark
	Placeholder         *float64   // stands for a missing target
	NeedsFloat64        bool
	Notes               []string
}

// Classifies reports whether the targets are no numbers.
func (s *Survey) Classifies() bool { return s.Labels != nil || s.YesOrNo }

// LogScale is the spread of log(Shift + target). Shift is 1 for a target that may be 0.
type LogScale struct{ Shift, Mean, Deviation float64 }

// Examine reads a whole table to find which columns hold numbers, which categories and which dates.
func Examine(ctx context.Context, path string, roles Roles) (*Survey, error) {
	return examineWithRoom(ctx, path, roles, nil)
}

// examineWithRoom has room for many categories in some columns.
func examineWithRoom(ctx context.Context, path string, roles Roles, many []int) (*Survey, error) {
	r, err := open(path, hints{roles: slices.Concat(roles.Targets, roles.Ignore, roles.Categorical, roles.Numeric, Schema{Group: roles.Group, Weight: roles.Weight}.aids())})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	e := newExamination(r, roles)
	if err := e.assign(); err != nil {
		return nil, inFile(path, err)
	}
	e.makeRoom(many)
	if err := e.read(ctx); err != nil {
		return nil, err
	}
	if many == nil {
		if many = e.overflowing(); many != nil {
			return examineWithRoom(ctx, path, roles, many)
		}
	}
	e.judgeTargets()
	for _, t := range e.targets {
		e.ranks = append(e.ranks, ranksOf(e.sampled(t, e.targetColumn())))
	}
	e.judgeInputs()
	if err := r.Err(); err != nil {
		return nil, err
	}
	e.warnOfSuspects()
	return &e.Survey, nil
}

// LabelsIn lists the labels of a table's one target column, or nil if that holds numbers and classify is not set.
func (s Schema) LabelsIn(ctx context.Context, path string, classify bool) ([]string, error) {
	r, err := open(path, s.hints())
	if err != nil {
		return nil, err
	}
	defer r.Close()
	i, err := newDirectory(r.Names).find(s.Targets[0])
	if err != nil {
		return nil, inFile(path, err)
	}
	e := newExamination(r, Roles{Decimal: s.Decimal})
	e.targets = []*tally{newTally(i, r.Names[i], classify, "")}
	if err := e.read(ctx); err != nil {
		return nil, err
	}
	e.judgeTargets()
	return e.Labels, r.Err()
}

// examination is the state of Examine.
type examination struct {
	Survey
	r               *Reader
	roles           Roles
	inputs, targets []*tally
	group, weight   int // their columns, or absent
	gaps            gaps
	sample          reservoir
	ranks           [][]float64 // of each target in the sample
}

func newExamination(r *Reader, roles Roles) *examination {
	return &examination{r: r, roles: roles, group: absent, weight: absent, sample: reservoir{room: reservoirRows, random: rand.New(rand.NewPCG(1, 1))}}
}

func (e *examination) assign() error {
	r, roles, columns := e.r, e.roles, newDirectory(e.r.Names)
	targets, errTargets := columns.findAll(roles.Targets)
	ignored, errIgnored := columns.findAll(roles.Ignore)
	categorical, errCategorical := columns.findAll(roles.Categorical)
	numeric, errNumeric := columns.findAll(roles.Numeric)
	if err := errors.Join(errTargets, errIgnored, errCategorical, errNumeric); err != nil {
		return err
	}
	for _, i := range numeric {
		if slices.Contains(categorical, i) {
			return fmt.Errorf("%s is named both numeric and categorical; name it once", r.column(i))
		}
	}
	for k, i := range targets {
		if slices.Contains(ignored, i) || slices.Contains(targets[:k], i) {
			return fmt.Errorf("%s is named twice among the targets and the ignored columns; name it once", r.column(i))
		}
		e.targets, e.Targets = append(e.targets, newTally(i, r.Names[i], roles.Classify, "")), append(e.Targets, r.Names[i])
		if at, ok := position(roles.Targets[k]); ok && at != i && at < len(r.Names) {
			e.notef(e.targets[k], "is the target by its name; for the column of that number, pass --target %s", positionalName(at))
		}
	}
	if err := e.assignAids(columns, slices.Concat(targets, categorical, numeric)); err != nil {
		return err
	}
	if r.hasIndex() && len(r.Names) > len(targets)+len(ignored)+1 && !slices.Contains(slices.Concat(targets, ignored, categorical, numeric, []int{e.group}), 0) {
		ignored = append(ignored, 0)
		e.notef(&tally{index: 0}, "looks like the index or the row names of a data frame, and is left out; to use it, give it a name")
	}
	var errs []error
	for i, name := range r.Names {
		_, ambiguous := columns.named(name)
		switch {
		case i == e.group || i == e.weight:
		case slices.Contains(ignored, i) && ambiguous != nil:
			e.Ignore = append(e.Ignore, positionalName(i))
		case slices.Contains(ignored, i):
			e.Ignore = append(e.Ignore, name)
		case ambiguous != nil:
			if slices.Index(r.Names, name) == i || len(errs) == 0 {
				errs = append(errs, ambiguous)
			}
		case !slices.Contains(targets, i):
			t := newTally(i, name, slices.Contains(categorical, i), roles.DateOrder)
			t.keptNumeric = slices.Contains(numeric, i)
			if len(r.Names) <= narrowTable {
				t.numberRoom = maxCategories
			}
			e.inputs = append(e.inputs, t)
		}
	}
	return errors.Join(errs...)
}

// assignAids finds the columns of the groups and of the weights, which may be none of those that the network reads.
func (e *examination) assignAids(columns directory, read []int) error {
	assign := func(name, flag string) (int, string, error) {
		if name == "" {
			return absent, "", nil
		}
		i, err := columns.find(name)
		if err != nil {
			return absent, "", err
		} else if slices.Contains(read, i) {
			return absent, "", fmt.Errorf("%s is named by %s, so it can be neither a target nor an input; name it once", e.r.column(i), flag)
		}
		read = append(read, i)
		return i, e.r.Names[i], nil
	}
	var errGroup, errWeight error
	e.group, e.Group, errGroup = assign(e.roles.Group, "--group")
	e.weight, e.Weight, errWeight = assign(e.roles.Weight, "--row-weights")
	return errors.Join(errGroup, errWeight)
}

func (e *examination) read(ctx context.Context) error {
	all := slices.Concat(e.inputs, e.targets)
	var numeric []int
	for _, t := range all {
		if !t.asked {
			numeric = append(numeric, t.index)
		}
	}
	if e.weight != absent {
		numeric = append(numeric, e.weight)
	}
	e.r.settleMark(numeric, e.roles.Decimal)
	// Among numbers, "NA" is missing even in quotes.
	isText := !slices.Contains(numericColumns(e.r.sample, e.r.width), e.targets[0].index)
	lacks := func(t *tally) bool { return e.r.lacksText(t.index) || !isText && cells.IsMissing(e.r.cells[t.index]) }
	for ctx.Err() == nil && e.r.Next() {
		if lacking := slices.IndexFunc(e.targets, lacks); lacking >= 0 {
			e.gaps.skip(e.r, e.targets[lacking].index)
			continue
		}
		if e.group != absent {
			e.r.group(e.group)
		}
		if e.weight != absent && e.r.weight(e.weight) == 0 {
			e.gaps.weightless.add(e.r, -1)
			continue
		}
		e.Rows++
		e.sample.add(e.r.cells)
		for _, t := range all {
			t.add(e.r)
		}
	}
	e.Decimal = cmp.Or(e.r.decimal(), e.roles.Decimal)
	e.Notes = slices.Concat(e.r.Notes(), e.gaps.notes(e.r.Path, false, false), e.Notes)
	if err := cmp.Or(context.Cause(ctx), e.r.Err()); err != nil || e.Rows > 0 {
		return err
	}
	return e.gaps.noRows(e.r.Path)
}

func (e *examination) targetColumn() desc.Column {
	return desc.Column{Categories: e.Labels, Placeholder: e.Placeholder}
}

func (e *examination) notef(t *tally, format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf("%s: %s %s", e.r.Path, e.r.column(t.index), fmt.Sprintf(format, args...)))
}

func (e *examination) faultf(t *tally, format string, args ...any) {
	e.r.faults = append(e.r.faults, fmt.Errorf("%s: %s %s", e.r.Path, e.r.column(t.index), fmt.Sprintf(format, args...)))
}

// holdsText decides between numbers and categories, and reports the words among numbers.
func (e *examination) holdsText(t *tally, otherMend string) bool {
	if !t.keptNumeric && (t.words > t.numbers || t.isCoded()) {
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
