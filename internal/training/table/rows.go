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
	X    []float64 // the current input: a missing number or date is NaN, and a missing or unknown category all zeros
	Void bool      // the row has too little for a prediction; only Inputs gives such rows
	Kept []string  // the cells of the schema's Keep

	// Examples also reads these, as far as the schema names them.
	Target []float64 // NaN where a step has none
	Class  int       // the index of the current label, or NoClass
	Sigma  []float64 // as the schema lists them
	Weight float64   // 1 unless the table has the schema's Weight

	r                     *Reader
	schema                Schema
	inputs, targets, kept []field
	aids                  aids
	count                 int
	gaps                  gaps
}

// NoClass is the class of a step without a target.
const NoClass = -1

// Inputs opens a table for its inputs alone, with a row for each of its rows, empty ones too.
func (s Schema) Inputs(path string) (*Rows, error) { return s.open(path, false) }

// Examples opens a table for its inputs and targets. Rows without a target are counted and, unless they are steps, skipped.
func (s Schema) Examples(path string) (*Rows, error) { return s.open(path, true) }

func (s Schema) open(path string, needTargets bool) (*Rows, error) {
	r, err := open(path, s.hints())
	if err != nil {
		return nil, err
	}
	r.givesEmpty = !needTargets
	rows := &Rows{r: r, X: make([]float64, s.NumInputs)}
	if err := rows.bind(s, needTargets); err != nil {
		r.Close()
		return nil, inFile(r.headerPlace(), err)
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
	var numeric []int
	usedBy := map[int]string{}
	use := func(c desc.Column, find func(string) (int, error)) field {
		i, err := find(c.Name)
		if other, taken := usedBy[i]; err == nil && taken && other != c.Name {
			err = fmt.Errorf("%s could be %s or %s; the table needs a column for each", rows.r.column(i), diag.Quote(other), diag.Quote(c.Name))
		} else if err == nil {
			usedBy[i] = c.Name
		}
		if errs = append(errs, err); c.HoldsNumbers() {
			numeric = append(numeric, i)
		}
		return rows.r.field(i, c)
	}
	for _, c := range s.Columns {
		rows.inputs = append(rows.inputs, use(c, columns.named))
	}
	kept, err := columns.findAll(s.Keep)
	for _, i := range kept {
		rows.kept = append(rows.kept, field{index: i, Column: desc.Column{Name: names[i]}})
	}
	if errs = append(errs, err); needTargets {
		if err := s.checkTargets(); err != nil {
			return err
		}
		rows.Target = make([]float64, s.NumOutputs)
		for _, name := range s.Targets {
			rows.targets = append(rows.targets, use(desc.Column{Name: name, Categories: s.Labels, Placeholder: s.Placeholder}, columns.find))
		}
	}
	rows.bindAids(columns, needTargets)
	numeric = append(numeric, rows.aids.numeric()...)
	rows.r.settleMark(numeric, s.Decimal)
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

// Decimal is the decimal mark of the rows so far, or empty if they have none.
func (rows *Rows) Decimal() string { return rows.r.decimal() }

// KeptNames names the cells of Kept as the table does.
func (rows *Rows) KeptNames() (names []string) {
	for _, f := range rows.kept {
		names = append(names, f.Name)
	}
	return names
}

// Next moves to the next row. After a fault it gives no more rows, but reads on so that Err can list the others.
func (rows *Rows) Next() bool {
	for rows.r.Next() {
		if lacking := slices.IndexFunc(rows.targets, rows.lacks); lacking >= 0 {
			if rows.gaps.skip(rows.r, rows.targets[lacking].index); !rows.schema.Steps {
				continue
			}
		}
		rows.Void = rows.r.extent() == 0 ||
			rows.schema.WholeRows && slices.ContainsFunc(rows.inputs, func(f field) bool { return len(f.Categories) == 0 && rows.lacks(f) })
		if rows.Void {
			if rows.gaps.void.add(rows.r, -1); rows.Target != nil {
				continue
			}
			clear(rows.X)
		} else {
			rows.readTargets()
			rows.readInputs()
		}
		rows.readOthers()
		if rows.Weight == 0 && !rows.schema.Steps {
			rows.gaps.weightless.add(rows.r, -1)
		} else if len(rows.r.faults) == 0 {
			rows.count++
			return true
		}
	}
	return false
}

// Err gives the faults in the table, once Next has returned false.
func (rows *Rows) Err() error {
	targeted := rows.count
	if rows.schema.Steps {
		targeted -= rows.gaps.untargeted.count
	}
	if err := rows.r.Err(); err != nil || targeted > 0 || rows.Target == nil {
		return err
	}
	return rows.gaps.noRows(rows.r.Path)
}

// Notes tells of what was assumed or missing in the rows so far.
func (rows *Rows) Notes() []string {
	notes := append(rows.r.Notes(), rows.gaps.notes(rows.r.Path, rows.Target == nil, rows.schema.Steps)...)
	if rows.r.hasIndex() && slices.ContainsFunc(rows.inputs, func(f field) bool { return f.index == 0 }) {
		notes = append(notes, rows.r.Path+": column 1 looks like the index of a data frame, but is read as an input")
	}
	return notes
}

func (rows *Rows) readTargets() {
	for k, f := range rows.targets {
		if rows.lacks(f) {
			rows.Target[k], rows.Class = math.NaN(), NoClass
			if len(f.Categories) > 0 {
				EncodeClass(rows.Target, NoClass)
			}
			continue
		}
		if len(f.Categories) == 0 {
			rows.Target[k] = rows.target(f.index)
			continue
		}
		cell := rows.r.cells[f.index]
		class := f.known.Index(cell)
		if class < 0 {
			rows.r.faultf("%s: %s is none of the labels %s; correct it, or train a network that has this label",
				rows.r.column(f.index), diag.Quote(cell), diag.Join(rows.schema.Labels, "and"))
			continue
		}
		rows.Class = class
		EncodeClass(rows.Target, class)
	}
}

func (rows *Rows) readOthers() {
	rows.Kept = rows.Kept[:0]
	for _, f := range rows.kept {
		rows.Kept = append(rows.Kept, rows.r.spelling(f.index))
	}
	rows.readAids()
}

// EncodeClass makes target stand for a label: by a 1 among zeros or, for a lone output, by 0 or 1.
func EncodeClass(target []float64, class int) {
	switch clear(target); {
	case class == NoClass:
		for k := range target {
			target[k] = math.NaN()
		}
	case len(target) == 1:
		target[0] = float64(class)
	default:
		target[class] = 1
	}
}
