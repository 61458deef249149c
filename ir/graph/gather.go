package graph

import (
	"math"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Gather reads a table along an axis at ids, which it rounds. The result has the axes of ids in place
// of that one. An id that is out of range gives NaN.
func (g *Graph) Gather(table *Value, along Dim, ids *Value) *Value {
	return g.GatherBy(along, ids, func(safe *Value) *Value { return g.GatherWithin(table, along, safe) })
}

// GatherBy is Gather for a table that read looks up, at ids that are whole and in range.
func (g *Graph) GatherBy(along Dim, ids *Value, read func(safe *Value) *Value) *Value {
	safe, unlessStray := g.checked(ids, along.Size)
	return unlessStray(read(safe), math.NaN())
}

// Scatter is the transpose of Gather: it adds values up, over some axes of theirs or of ids, at the
// places along a new axis that ids give. Those whose id is out of range are left out.
func (g *Graph) Scatter(values *Value, over Shape, along Dim, ids *Value) *Value {
	safe, unlessStray := g.checked(ids, along.Size)
	return g.ScatterWithin(unlessStray(values, 0), over, along, safe)
}

// checked rounds ids, and puts 0 for those out of range. The function replaces what belongs to them.
func (g *Graph) checked(ids *Value, size shapes.Extent) (safe *Value, unlessStray func(v *Value, otherwise float64) *Value) {
	whole := g.Apply(Round, ids)
	safe = g.IfLess(whole, g.Length(size), g.Apply(Max, whole, g.Const(0)), g.Const(0))
	return safe, func(v *Value, otherwise float64) *Value { return g.IfEqual(safe, whole, v, g.Const(otherwise)) }
}

// GatherWithin is Gather for ids that are whole and in range.
func (g *Graph) GatherWithin(table *Value, along Dim, ids *Value) *Value {
	switch {
	case !table.Shape.Has(along.Axis):
		return table
	case ids.Op == Const:
		return g.Slice(table, along.Axis, shapes.Of(int(ids.Number)), shapes.Of(1))
	}
	return g.intern(Gather, table.Shape.Without(Shape{along}).Union(ids.Shape), Attr{Along: along}, table, ids)
}

// ScatterWithin is Scatter for ids that are whole and in range.
func (g *Graph) ScatterWithin(values *Value, over Shape, along Dim, ids *Value) *Value {
	if along.Size.Is(1) || values.Is(0) {
		return g.Sum(over, values)
	}
	shape := values.Shape.Union(ids.Shape).Without(over).Union([]Dim{along})
	return g.intern(Scatter, shape, Attr{Along: along, Over: over}, values, ids)
}
