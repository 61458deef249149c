package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

const absent = -1

// aids are the indices of the columns that weigh a row. Only the training table must have them.
type aids struct {
	sigmas []int
	weight int
}

func (a aids) numeric() []int {
	return slices.DeleteFunc(append([]int{a.weight}, a.sigmas...), func(i int) bool { return i == absent })
}

func (rows *Rows) bindAids(columns directory, needTargets bool) {
	find := func(name string) int {
		if i, err := columns.find(name); name != "" && err == nil {
			return i
		}
		return absent
	}
	s := rows.schema
	rows.aids.weight = absent
	if needTargets {
		rows.aids.weight = find(s.Weight)
	}
	if needTargets || s.SigmaIfThere {
		for _, name := range s.Sigma {
			rows.aids.sigmas = append(rows.aids.sigmas, find(name))
		}
	}
}

// Weighted reports whether the table has the schema's Weight.
func (rows *Rows) Weighted() bool { return rows.aids.weight != absent }

func (rows *Rows) readAids() {
	r, unscored := rows.r, floats.HasNaN(rows.Target)
	rows.Sigma, rows.Weight = rows.Sigma[:0], 1
	for _, i := range rows.aids.sigmas {
		if i == absent || unscored || rows.schema.SigmaIfThere && cells.IsMissing(r.cells[i]) {
			rows.Sigma = append(rows.Sigma, math.NaN())
			continue
		}
		sigma, err := r.number(r.cells[i])
		if err != nil || sigma <= 0 {
			r.faultf("%s: the error bar %s is not a positive number; correct it, or remove the row", r.column(i), diag.Quote(r.cells[i]))
		}
		rows.Sigma = append(rows.Sigma, sigma)
	}
	if rows.Weighted() && !unscored {
		rows.Weight = r.weight(rows.aids.weight)
	}
}

// weight reads how much the current row counts.
func (r *Reader) weight(column int) float64 {
	cell := r.cells[column]
	weight, err := r.number(cell)
	switch {
	case cells.IsMissing(cell):
		r.faultf("%s: the row's weight is missing; write one, or 0 to leave the row out", r.column(column))
	case err != nil:
		r.badNumber(column, cell, err, "")
	case weight < 0:
		r.faultf("%s: the row's weight %s is negative; correct it, or write 0 to leave the row out", r.column(column), cell)
	}
	return weight
}

// group reads the name of the current row's group, in the form that all its spellings share.
func (r *Reader) group(column int) string {
	if r.cells[column] == "" {
		r.faultf("%s is empty, but it tells the row's group; fill it in, or remove the row", r.column(column))
	}
	return categoryKey(r.cells[column])
}
