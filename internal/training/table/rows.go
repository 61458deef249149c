package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Rows streams a table as a network's inputs and targets.
type Rows struct {
	X      []float64 // the current input: a missing number is NaN, and a missing or unknown category all zeros
	Target []float64
	Class  int // the index of the current label, if the schema has labels

	r               *Reader
	schema          Schema
	inputs, targets []field
	count           int
	gaps            gaps
}

// field is a column that is in use.
type field struct {
	index int
	size  int // how many categories it has; 0 for a number
	categories
}

// Inputs opens a table for its inputs alone, with a row for each of its rows.
func (s Schema) Inputs(path string) (*Rows, error) { return s.open(path, false) }

// Examples opens a table for its inputs and targets. Rows without a target are counted and skipped.
func (s Schema) Examples(path string) (*Rows, error) { return s.open(path, true) }

func (s Schema) open(path string, needTargets bool) (*Rows, error) {
	r, err := Open(path, s.names()...)
	if err != nil {
		return nil, err
	}
	rows := &Rows{r: r, X: make([]float64, s.NumInputs)}
	if err := rows.bind(s, needTargets); err != nil {
		r.Close()
		return nil, inFile(path, err)
	}
	return rows, nil
}

func (rows *Rows) bind(s Schema, needTargets bool) error {
	s, names, err := s.fitTo(rows.r, needTargets)
	if err != nil {
		return err
	}
	rows.schema = s
	columns, errs := newDirectory(names), []error{}
	usedBy := map[int]string{}
	use := func(name string, find func(string) (int, error), categories []string) field {
		i, err := find(name)
		if other, taken := usedBy[i]; err == nil && taken && other != name {
			err = fmt.Errorf("%s could be %s or %s; the table needs a column for each", rows.r.column(i), diag.Quote(other), diag.Quote(name))
		} else if err == nil {
			usedBy[i] = name
		}
		errs = append(errs, err)
		return field{i, len(categories), indexCategories(categories)}
	}
	for _, c := range s.Columns {
		rows.inputs = append(rows.inputs, use(c.Name, columns.named, c.Categories))
	}
	if needTargets {
		if err := s.checkTargets(); err != nil {
			return err
		}
		rows.Target = make([]float64, s.NumOutputs)
		for _, name := range s.Targets {
			rows.targets = append(rows.targets, use(name, columns.find, s.Labels))
		}
	}
	return errors.Join(errs...)
}

// Close closes the file.
func (rows *Rows) Close() { rows.r.Close() }

// Schema is the schema as the table completes it.
func (rows *Rows) Schema() Schema { return rows.schema }

// Path is the table's file.
func (rows *Rows) Path() string { return rows.r.Path }

// Line is where the current row starts.
func (rows *Rows) Line() int { return rows.r.line }

// Next moves to the next row. After a fault it gives no more rows, but reads on so that Err can list the others.
func (rows *Rows) Next() bool {
	for rows.r.Next() {
		if !rows.readTargets() {
			rows.gaps.skipped++
			continue
		}
		rows.readInputs()
		if len(rows.r.faults) == 0 {
			rows.count++
			return true
		}
	}
	return false
}

// Err gives the faults in the table, once Next has returned false.
func (rows *Rows) Err() error {
	if err := rows.r.Err(); err != nil || rows.count > 0 || rows.Target == nil {
		return err
	}
	return noRows(rows.r.Path, rows.gaps.skipped)
}

// Notes tells of what was assumed or missing in the rows so far.
func (rows *Rows) Notes() []string { return append(rows.r.Notes(), rows.gaps.notes(rows.r.Path)...) }

func (rows *Rows) readInputs() {
	x := rows.X
	for _, f := range rows.inputs {
		cell := rows.r.cells[f.index]
		if f.size == 0 {
			x[0], x = rows.number(f), x[1:]
			continue
		}
		clear(x[:f.size])
		if i, ok := f.find(cell); ok {
			x[i] = 1
		} else if isMissing(cell) {
			rows.gaps.missing++
		} else if rows.gaps.unknown++; rows.gaps.unknown == 1 {
			rows.gaps.firstUnknown = fmt.Sprintf("%s in %s on line %d", diag.Quote(cell), rows.r.column(f.index), rows.r.line)
		}
		x = x[f.size:]
	}
}

func (rows *Rows) number(f field) float64 {
	cell := rows.r.cells[f.index]
	v, err := rows.r.number(cell)
	switch {
	case err == nil && math.Abs(v) > math.MaxFloat32 && rows.schema.Precision == desc.Float32:
		rows.r.badNumber(f.index, cell, errTooLarge, `, or set precision = "float64"`)
	case err != nil && isMissing(cell):
		rows.gaps.missing++
		return math.NaN()
	case err != nil:
		rows.r.badNumber(f.index, cell, err, "")
	}
	return v
}

// readTargets reports whether the row has all its targets.
func (rows *Rows) readTargets() bool {
	if slices.ContainsFunc(rows.targets, func(f field) bool {
		_, isLabel := f.exact[rows.r.cells[f.index]]
		return !isLabel && isMissing(rows.r.cells[f.index])
	}) {
		return false
	}
	for k, f := range rows.targets {
		if f.size == 0 {
			rows.Target[k] = rows.number(f)
			continue
		}
		cell := rows.r.cells[f.index]
		class, ok := f.find(cell)
		if !ok {
			rows.r.faultf("%s: %s is none of the labels %s; correct it, or train a network that has this label",
				rows.r.column(f.index), diag.Quote(cell), diag.Join(rows.schema.Labels, "and"))
		}
		rows.Class = class
		EncodeClass(rows.Target, class)
	}
	return true
}

// EncodeClass makes target stand for a label: by a 1 among zeros or, for a lone output, by 0 or 1.
func EncodeClass(target []float64, class int) {
	if clear(target); len(target) == 1 {
		target[0] = float64(class)
	} else {
		target[class] = 1
	}
}

// gaps counts what a table lacks.
type gaps struct {
	skipped, missing, unknown int
	firstUnknown              string
}

func (g gaps) notes(path string) (notes []string) {
	if g.skipped > 0 {
		notes = append(notes, fmt.Sprintf("%s: skipped %s without a target", path, Count(g.skipped, "row")))
	}
	if g.missing > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s; a number takes the training mean, and a text no category",
			path, Count(g.missing, "missing input")))
	}
	if g.unknown > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s of no known category, such as %s", path, Count(g.unknown, "cell"), g.firstUnknown))
	}
	return notes
}
