package sparse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Link is an element of a matrix: its column, and its value.
type Link struct {
	Source int32
	Weight float64
}

// Matrix is a constant, whose product with a vector is gathers from that vector. It goes in sliced ELLPACK form:
// its rows are sorted by their length and cut into slices, each a table of weights and one of sources.
type Matrix struct {
	Rows    [][]Link
	Padding Link // fills up the shorter rows of a slice, and must add nothing
}

// Vector is a value with the axis that a matrix's columns meet.
type Vector struct {
	*graph.Value
	Along graph.Dim
}

func (m Matrix) longestFirst() []int {
	rows := make([]int, len(m.Rows))
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return len(m.Rows[b]) - len(m.Rows[a]) })
	return rows
}

// Slices sorts the rows by falling length. A slice is whole registers, and ends where a quarter of the next would be padding.
func (m Matrix) Slices(lanes int) (cut [][]int) {
	for rows := m.longestFirst(); len(rows) > 0; {
		end := min(lanes, len(rows))
		for end < len(rows) && 4*len(m.Rows[rows[end]]) >= 3*len(m.Rows[rows[0]]) {
			end = min(end+lanes, len(rows))
		}
		cut, rows = append(cut, rows[:end]), rows[end:]
	}
	return cut
}

// Times works out the slices, and puts the rows back in their order, along an axis.
func (m Matrix) Times(g *graph.Graph, x Vector, cut [][]int, along graph.Dim) *graph.Value {
	sorted, places := g.NewAxis(graph.Inner, along.Size), make([]float64, len(m.Rows))
	var sizes shapes.Shape
	var sums []*graph.Value
	for _, rows := range cut {
		sizes, sums = append(sizes, shapes.Of(len(rows))), append(sums, m.part(rows).padded(g, x, sorted.Axis))
	}
	for place, row := range slices.Concat(cut...) {
		places[row] = float64(place)
	}
	all := g.Concat(sorted.Axis, sizes, sums...)
	if slices.IsSorted(places) {
		return g.Rename(all, sorted.Axis, along.Axis)
	}
	return g.GatherWithin(all, sorted, g.Table(graph.NewShape(along), places))
}

func (m Matrix) part(rows []int) Matrix {
	part := Matrix{make([][]Link, len(rows)), m.Padding}
	for i, row := range rows {
		part.Rows[i] = m.Rows[row]
	}
	return part
}

// padded is the product with x as one slice, in which every row is as long as the longest.
func (m Matrix) padded(g *graph.Graph, x Vector, along graph.Axis) *graph.Value {
	most := 0
	for _, row := range m.Rows {
		most = max(most, len(row))
	}
	if most == 0 {
		return g.Const(0)
	}
	terms := g.NewAxis(graph.Inner, shapes.Of(most))
	shape := graph.NewShape(graph.Dim{Axis: along, Size: shapes.Of(len(m.Rows))}, terms)
	at, weights, sources := shape.Flat(), make([]float64, shape.Len()), make([]float64, shape.Len())
	perRow, perTerm := at.Stride(along), at.Stride(terms.Axis)
	for i, row := range m.Rows {
		for k := range most {
			l := m.Padding
			if k < len(row) {
				l = row[k]
			}
			weights[i*perRow+k*perTerm], sources[i*perRow+k*perTerm] = l.Weight, float64(l.Source)
		}
	}
	return g.Sum(graph.NewShape(terms), g.Mul(g.Table(shape, weights), g.GatherWithin(x.Value, x.Along, g.Table(shape, sources))))
}
