package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Schema says how a table's rows become a network's inputs and targets.
type Schema struct {
	NumInputs, NumOutputs int
	Precision             desc.Precision
	// Columns fill the input. Without any, all but the targets and the ignored ones do, in order.
	Columns         []desc.Column
	Targets, Ignore []string // each a name or a number from 1
	Labels          []string
	// Header names the columns of the training table, or is nil if that is not at hand.
	// It gives meaning to column numbers, and to tables without a header.
	Header []string
}

// names lists the names that a table's header is likely to hold.
func (s Schema) names() []string {
	return append(columnNames(s.Columns), headerNames(s.Targets, s.Ignore)...)
}

func columnNames(columns []desc.Column) []string {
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
	r, err := Open(path, s.names()...)
	if err != nil {
		return s, err
	}
	defer r.Close()
	if len(s.Columns) > 0 && !r.HasHeader() && !s.isPositional() {
		return s, nil
	}
	complete, err := s.withHeader(r.Names, true)
	if err != nil {
		return s, inFile(path, err)
	}
	return complete, nil
}

func (s Schema) isPositional() bool {
	return !slices.ContainsFunc(s.Columns, func(c desc.Column) bool {
		i, ok := position(c.Name)
		return !ok || c.Name != positionalName(i)
	})
}

// withHeader respells the schema's names as header does, and finds the input columns if none are pinned.
func (s Schema) withHeader(header []string, needTargets bool) (Schema, error) {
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
	var errTargets, errIgnore error
	s.Targets, errTargets = respell(s.Targets, needTargets)
	s.Ignore, errIgnore = respell(s.Ignore, needTargets && len(s.Columns) == 0)
	if err := errors.Join(errTargets, errIgnore); err != nil {
		return s, err
	}
	s.Header = header
	if len(s.Columns) > 0 {
		return s, nil
	}
	for i, name := range header {
		if !slices.Contains(taken, i) {
			s.Columns = append(s.Columns, desc.Column{Name: name})
		}
	}
	if len(s.Columns) != s.NumInputs {
		return s, fmt.Errorf("the network has %s, but the table has %s besides the target and the ignored ones: %s; "+
			"change the input's size, or target or ignore in [train]",
			Count(s.NumInputs, "input"), Count(len(s.Columns), "column"), diag.Join(columnNames(s.Columns), "and"))
	}
	return s, nil
}

// fitTo completes the schema for the table that r reads, and gives that table's columns their names in the schema.
func (s Schema) fitTo(r *Reader, needTargets bool) (_ Schema, names []string, err error) {
	if s.Header == nil && len(s.Columns) == 0 {
		if len(r.Names) == s.NumInputs && !needTargets {
			s.Targets, s.Ignore = nil, nil
		}
		s, err = s.withHeader(r.Names, needTargets)
		return s, r.Names, err
	}
	if s.Header == nil && s.isPositional() {
		if s, err = s.withHeader(positionalNames(len(s.Columns)+len(s.Targets)+len(s.Ignore)), false); err != nil {
			return s, nil, err
		}
	}
	if r.HasHeader() && !s.isPositional() {
		return s, r.Names, nil
	}
	inputs := columnNames(s.Columns)
	layouts := [][]string{s.Header, without(s.Header, s.Ignore), without(s.Header, s.Targets), inputs}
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
	for _, c := range s.Columns {
		if slices.Contains(s.Targets, c.Name) {
			return fmt.Errorf("%s is both a target and an input; change target in [train], or run nngen init again", diag.Quote(c.Name))
		}
	}
	return nil
}
