package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Schema says how a table's rows become a network's inputs and targets.
type Schema struct {
	NumInputs, NumOutputs int
	Precision             desc.Precision
	// Columns fill the input. Without any, they follow from a table's header and the Ports.
	Columns []desc.Column
	Ports   []Port
	Labels  []string

	// These are each a name or a number from 1.
	Targets, Ignore []string
	Keep            []string // their cells are passed on
	Sigma           []string // the error bars of all targets, or of each
	SigmaIfThere    bool     // they are read from any table, and are NaN where there are none
	Time            string   // the dates or numbers that order the rows
	Group           string   // what tells which rows belong together
	Weight          string   // how much each row counts

	Placeholder *float64 // stands for a missing target
	Decimal     string   // the training table's mark, if it is known
	// WholeRows is set where a mean in the place of a missing number would be an invented point.
	WholeRows bool
	// YesOrNo is set where a target may be a word such as "yes" or "false".
	YesOrNo bool
	// Steps is set where the rows are one sequence, so that Examples must give those without a target too.
	Steps bool
	// Header names the columns of the training table, or is nil if that is not at hand.
	// It gives meaning to column numbers, and to tables without a header.
	Header []string
}

func (s Schema) hints() hints {
	return hints{Names(s.Columns), slices.Concat(s.Targets, s.unread(), s.Keep)}
}

// unread lists the columns that are neither inputs nor targets.
func (s Schema) unread() []string {
	names := slices.Clone(s.Ignore)
	for _, name := range s.aids() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// aids lists the columns that say how rows are split and weighed.
func (s Schema) aids() []string {
	return without(append([]string{s.Group, s.Weight}, s.Sigma...), []string{""})
}

// WithTargets puts the same targets in another order, and their error bars with them.
func (s Schema) WithTargets(targets []string) Schema {
	if bars := s.Sigma; len(bars) > 1 && len(bars) == len(s.Targets) && len(without(targets, s.Targets)) == 0 {
		s.Sigma = nil
		for _, name := range targets {
			s.Sigma = append(s.Sigma, bars[slices.Index(s.Targets, name)])
		}
	}
	s.Targets = targets
	return s
}

// Names lists the names of columns.
func Names(columns []desc.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func without(names []string, dropped ...[]string) []string {
	all := slices.Concat(dropped...)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(all, name) })
}

// WithHeaderOf completes the schema from the training table: every column is then known by its name.
func (s Schema) WithHeaderOf(path string) (Schema, error) {
	r, err := open(path, s.hints())
	if err != nil {
		return s, err
	}
	defer r.Close()
	if len(s.Columns) > 0 && !r.HasHeader() && !s.isPositional() {
		return s, nil
	}
	complete, err := s.withHeader(r.Names, r.hasIndex(), true)
	if err != nil {
		return s, inFile(path, err)
	}
	return complete, nil
}

// NamesTargets reports whether the targets are known by name, and not only by their numbers.
func (s Schema) NamesTargets() bool {
	return len(s.Targets) > 0 && (s.Header != nil || !slices.ContainsFunc(s.Targets, cells.IsNumber))
}

func (s Schema) isPositional() bool {
	return !slices.ContainsFunc(s.Columns, func(c desc.Column) bool {
		i, ok := position(c.Name)
		return !ok || c.Name != positionalName(i)
	})
}

// withHeader respells the schema's names as header does, and finds the input columns if none are pinned.
func (s Schema) withHeader(header []string, indexed, needTargets bool) (Schema, error) {
	columns := newDirectory(header)
	var taken []int
	respell := func(names []string, needed bool) (spelled []string, err error) {
		for _, name := range names {
			i, missing := columns.find(name)
			if missing == nil {
				name, taken = header[i], append(taken, i)
			} else if needed {
				err = errors.Join(err, missing)
			}
			spelled = append(spelled, name)
		}
		return spelled, err
	}
	var errTargets, errIgnore, errSigma error
	s.Targets, errTargets = respell(s.Targets, needTargets)
	s.Ignore, errIgnore = respell(s.Ignore, needTargets && len(s.Columns) == 0)
	s.Sigma, errSigma = respell(s.Sigma, needTargets)
	for _, name := range []*string{&s.Group, &s.Weight} {
		if *name != "" {
			spelled, err := respell([]string{*name}, needTargets)
			*name, errIgnore = spelled[0], errors.Join(errIgnore, err)
		}
	}
	if err := errors.Join(errTargets, errIgnore, errSigma); err != nil {
		return s, err
	}
	s.Header = header
	if len(s.Columns) > 0 {
		return s, nil
	}
	var free []string
	for i, name := range header {
		if !slices.Contains(taken, i) {
			free = append(free, name)
		}
	}
	inputs, err := s.fillPorts(free, indexed && !slices.Contains(taken, 0))
	for _, name := range inputs {
		s.Columns = append(s.Columns, desc.Column{Name: name})
	}
	return s, err
}

// fitTo completes the schema for the table that r reads, and gives that table's columns their names in the schema.
func (s Schema) fitTo(r *Reader, needTargets bool) (_ Schema, names []string, err error) {
	if s.Header == nil && len(s.Columns) == 0 {
		if len(r.Names) == s.NumInputs && !needTargets {
			s.Targets, s.Ignore = nil, nil
		}
		complete, err := s.withHeader(r.Names, r.hasIndex(), needTargets)
		if err != nil && len(s.Keep) > 0 { // the kept columns may be what is too much
			s.Ignore = slices.Concat(s.Ignore, s.Keep)
			complete, err = s.withHeader(r.Names, r.hasIndex(), needTargets)
		}
		return complete, r.Names, err
	}
	if s.Header == nil && s.isPositional() {
		if s, err = s.withHeader(positionalNames(len(s.Columns)+len(s.Targets)+len(s.unread())), false, false); err != nil {
			return s, nil, err
		}
	}
	inputs := Names(s.Columns)
	if r.HasHeader() && (!s.isPositional() || len(without(inputs, r.Names)) == 0) {
		return s, r.Names, nil
	}
	layouts := [][]string{s.Header, without(s.Header, s.unread()), without(s.Header, s.Targets), inputs}
	if !needTargets { // without the targets is likelier than without as many ignored columns
		layouts[1], layouts[2] = layouts[2], layouts[1]
	}
	for _, layout := range layouts {
		if len(layout) == len(r.Names) {
			return s, layout, nil
		}
	}
	if s.isPositional() {
		return s, nil, fmt.Errorf("the table has %s, but the training table has %d, of which %d are inputs",
			Count(len(r.Names), "column"), len(s.Header), len(inputs))
	}
	return s, nil, fmt.Errorf("no header names the table's %s; add one with %s", Count(len(r.Names), "column"), diag.Join(inputs, "and"))
}

// checkTargets makes sure that the targets fill the network's outputs.
func (s Schema) checkTargets() error {
	switch {
	case len(s.Labels) > 0 && len(s.Targets) != 1:
		return fmt.Errorf("a network with labels has one target column, not %d; correct target in [train]", len(s.Targets))
	case len(s.Labels) == 0 && len(s.Targets) != s.NumOutputs:
		return fmt.Errorf("the network has %s, but there is %s; correct target in [train], or give the description labels",
			Count(s.NumOutputs, "output"), Count(len(s.Targets), "target column"))
	}
	for _, name := range s.aids() {
		key, holds := "sigma", "error bars"
		switch name {
		case s.Group:
			key, holds = "group", "groups"
		case s.Weight:
			key, holds = "row_weights", "weights of the rows"
		}
		if slices.Contains(s.Targets, name) || slices.Contains(Names(s.Columns), name) {
			return fmt.Errorf("%s holds the %s, so it can be neither a target nor an input; change %s in [train], or the columns", diag.Quote(name), holds, key)
		}
	}
	for _, c := range s.Columns {
		if slices.Contains(s.Targets, c.Name) {
			return fmt.Errorf("%s is both a target and an input; change target in [train], or run nngen init again", diag.Quote(c.Name))
		}
	}
	return nil
}
