package graph

import (
	"math"
	"slices"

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

// Overwrite is base, with values at the places along an axis that ids give. They go in turn, so of those with one id the last stands.
// If an id is out of range, all values are NaN, and that one goes to the first place.
func (g *Graph) Overwrite(base, values *Value, turns, along Dim, ids *Value) *Value {
	attr := Attr{Along: along, Over: NewShape(turns)}
	safe, unlessStray := g.checked(ids, along.Size)
	zero, nan := g.Const(0), g.Const(math.NaN())
	values = g.IfEqual(g.Sum(attr.Over, unlessStray(zero, nan.Number)), zero, values, nan)
	last := g.overwrite(attr, g.Const(-1), g.Iota(turns), safe)
	byPlace := g.IfLess(last, zero, base, g.GatherWithin(values, turns, g.Apply(Max, last, zero)))
	return g.Custom(g.overwrite(attr, base, values, safe), byPlace, g.Const(1))
}

func (g *Graph) overwrite(attr Attr, base, values, ids *Value) *Value {
	if turns := attr.Over; len(turns) > 0 && (!ids.Shape.Covers(turns) || attr.Along.Size.Is(1)) { // all go to one place
		values, attr.Over = g.Slice(values, turns[0].Axis, turns[0].Size.Shifted(-1), shapes.Of(1)), nil
	}
	if attr.Along.Size.Is(1) {
		return values
	}
	return g.intern(Overwrite, values.Shape.Union(ids.Shape).Without(attr.Over).Union(base.Shape).Union([]Dim{attr.Along}), attr, base, values, ids)
}

// checked rounds ids, and puts 0 for those out of range. The function replaces what belongs to them.
func (g *Graph) checked(ids *Value, size shapes.Extent) (safe *Value, unlessStray func(v *Value, otherwise float64) *Value) {
	if listed := listedIDs(ids); listed != nil && slices.Min(listed) >= 0 && slices.Max(listed) < float64(size.Min()) {
		return g.Table(ids.Shape, listed), func(v *Value, _ float64) *Value { return v }
	}
	whole := g.Apply(Round, ids)
	safe = g.IfLess(whole, g.Length(size), g.Apply(Max, whole, g.Const(0)), g.Const(0))
	return safe, func(v *Value, otherwise float64) *Value { return g.IfEqual(safe, whole, v, g.Const(otherwise)) }
}

// listedIDs works out ids that a description spells out, perhaps counted from the end of an axis. It is nil for any others.
func listedIDs(ids *Value) []float64 {
	isFraction := func(x float64) bool { return x != math.Trunc(x) }
	var isListed func(v *Value, depth int) bool
	isListed = func(v *Value, depth int) bool {
		switch v.Op {
		case Const:
			return !isFraction(v.Number)
		case Table:
			return len(v.Numbers) == ids.Shape.Len() && !slices.ContainsFunc(v.Numbers, isFraction)
		case View, Round, Add, IfLess:
			return depth > 0 && !v.Shape.Varies() && !slices.ContainsFunc(v.Args, func(arg *Value) bool { return !isListed(arg, depth-1) })
		}
		return false
	}
	if len(ids.Shape) == 0 || !isListed(ids, 5) {
		return nil
	}
	return Evaluate(nil, ids).Numbers(ids, ids.Shape)
}

// GatherWithin is Gather for ids that are whole and in range.
func (g *Graph) GatherWithin(table *Value, along Dim, ids *Value) *Value {
	switch {
	case !table.Shape.Has(along.Axis):
		return table
	case ids.Op == Const:
		return g.Slice(table, along.Axis, shapes.Of(int(ids.Number)), shapes.Of(1))
	case isIdentity(table): // a Jacobian's seed, which may be far larger than the rows that are taken
		return g.IfEqual(g.Iota(table.Shape.Without(Shape{along})[0]), ids, table.Args[0], g.Const(0))
	}
	return g.intern(Gather, table.Shape.Without(Shape{along}).Union(ids.Shape), Attr{Along: along}, table, ids)
}

func isIdentity(v *Value) bool {
	if v.Op != Place || v.Number != 0 || len(v.Args) != 1 || !v.Args[0].Is(1) || len(v.Shape) != 2 || len(v.Over) != 2 || len(v.Maps[0].Over) != 1 {
		return false
	}
	diagonal := v.Maps[0].Over[0]
	return !slices.ContainsFunc(v.Over, func(d Dim) bool {
		return d.Size != diagonal.Size || !v.Maps[0].To.Of(d.Axis).Equal(Along(diagonal.Axis))
	})
}

// ScatterWithin is Scatter for ids that are whole and in range.
func (g *Graph) ScatterWithin(values *Value, over Shape, along Dim, ids *Value) *Value {
	return g.scatter(Attr{Along: along, Over: over}, values, ids)
}

func (g *Graph) scatter(attr Attr, values, ids *Value) *Value {
	if attr.Along.Size.Is(1) || values.Is(0) {
		return g.Sum(attr.Over, values)
	}
	return g.intern(Scatter, values.Shape.Union(ids.Shape).Without(attr.Over).Union([]Dim{attr.Along}), attr, values, ids)
}
