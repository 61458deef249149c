// Package holdout chooses the rows on which a network is judged.
//
// It goes by a row's time or by its content, and never by its place among the others. So copies of a row
// stay together, and a few numbers are enough to tell later which rows a training has learnt from.
package holdout

import (
	"math"
	"slices"
)

// Table is what a split needs to know of some rows.
type Table struct {
	Classes []int // by row, if the rows have labels

	// Times orders the rows for a split by time, and Clock names their column. Without them the rows are in order.
	// A time that is not known is NaN, and counts as the earliest.
	Times []float64
	Clock string
	// Unscored marks the rows that do not count towards the share of a split by time. It may be nil.
	Unscored []bool

	names        []uint64 // the hash of the name of each row's group, if they have any
	inputs, rows []uint64 // the hash of each row's inputs, and that with its targets
	variety      *variety
}

// NewTable returns a table without rows. Each width is the number of input values that one column fills.
func NewTable(widths []int) *Table { return &Table{variety: newVariety(widths)} }

// Add appends a row.
func (t *Table) Add(inputs, targets []float64) {
	hash, targetHash := hashOf(inputs), hashOf(targets)
	t.inputs, t.rows = append(t.inputs, hash), append(t.rows, mix(hash, targetHash))
	t.variety.add(inputs, targetHash)
}

// Len is the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Pick returns a table of some of the rows, in the given order.
func (t *Table) Pick(rows []int) *Table {
	return &Table{
		Classes: Pick(t.Classes, rows), Times: Pick(t.Times, rows), Clock: t.Clock, Unscored: Pick(t.Unscored, rows),
		names: Pick(t.names, rows), inputs: Pick(t.inputs, rows), rows: Pick(t.rows, rows), variety: t.variety,
	}
}

// Pick returns the values at some indices, or nil if there are no values.
func Pick[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = values[i]
	}
	return picked
}

// All lists the numbers of the rows.
func (t *Table) All() []int {
	rows := make([]int, t.Len())
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func (t *Table) class(row int) int {
	if t.Classes == nil {
		return 0
	}
	return t.Classes[row]
}

// classSizes counts the rows of each class.
func (t *Table) classSizes() []int {
	if len(t.Classes) == 0 {
		return []int{t.Len()}
	}
	sizes := make([]int, slices.Max(t.Classes)+1)
	for _, class := range t.Classes {
		sizes[class]++
	}
	return sizes
}

// hashOf is the same on every machine and in every release, since weights files depend on it.
// It passes over the last bits of a number, which saving a table again may change.
func hashOf(values []float64) (hash uint64) {
	for _, v := range values {
		switch {
		case math.IsNaN(v):
			hash = mix(hash, math.MaxUint64)
		case v == 0:
			hash = mix(hash, 0)
		default:
			hash = mix(hash, (math.Float64bits(v)+1<<11)>>12)
		}
	}
	return hash
}

// mix takes a value into a hash, by the steps of SplitMix64.
func mix(hash, v uint64) uint64 {
	hash = (hash + 0x9e3779b97f4a7c15) ^ v
	hash = (hash ^ hash>>30) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>27) * 0x94d049bb133111eb
	return hash ^ hash>>31
}
