package graph

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// View reads x at the points that m gives. The result has the axes of m.Over in place of those of m.To.
// Slices, transposes, splits of an axis, diagonals and sliding windows are all views.
func (g *Graph) View(x *Value, m Map) *Value {
	m = m.onto(x.Shape.Where(m.To.Has))
	m.Over = m.used()
	m = m.onto(x.Shape.Where(func(a Axis) bool { return m.To.Has(a) || m.Over.Has(a) }))
	m = m.without(x.Shape.Where(func(a Axis) bool { return m.keeps(Dim{a, x.Shape.Size(a)}) }))
	if len(m.To) == 0 {
		return x
	}
	shape := x.Shape.Where(func(a Axis) bool { return !m.To.Has(a) }).Union(m.Over)
	switch x.Op {
	case View:
		return g.View(x.Args[0], Map{shape, x.Maps[0].onto(x.Args[0].Shape).To.Then(m.To)})
	case Place:
		if v := g.viewOfOnePart(x, Map{shape, m.onto(x.Shape).To}); v != nil {
			return v
		}
	}
	return g.intern(View, shape, Attr{Maps: []Map{m}}, x)
}

// viewOfOnePart reads a part of a placement directly, or its fill, if m reaches nothing else.
func (g *Graph) viewOfOnePart(x *Value, m Map) *Value {
	reached := slices.DeleteFunc(x.Parts(), func(p Part) bool { return p.Misses(m) })
	if len(reached) == 0 {
		return g.Const(x.Number)
	}
	if len(reached) > 1 {
		return nil
	}
	p := reached[0]
	into := slices.DeleteFunc(slices.Clone(m.To), func(c Coordinate) bool { return x.Over.Has(c.Axis) })
	for _, c := range p.To {
		digits, ok := solve(c.Index, p.Over, m.To.Of(c.Axis), m.Over)
		if !ok || slices.ContainsFunc(digits, func(d Coordinate) bool { return into.Has(d.Axis) }) {
			return nil
		}
		into = append(into, digits...)
	}
	return g.View(p.Value, Map{m.Over, into})
}

// solve finds the positions along x's axes at which x equals y, if those are affine and within range.
func solve(x Index, xOver Shape, y Index, yOver Shape) (digits Coordinates, ok bool) {
	if !x.IsInjective(xOver) {
		return nil, false
	}
	rest := y.Minus(From(x.Offset))
	for _, t := range x.byStride() {
		constant, varying := rest.Offset.Split()
		varying, _ = varying.Over(shapes.Of(t.Stride)) // what does not divide is left to a lower digit
		digit := From(varying.Shifted(constant / t.Stride))
		for _, u := range rest.Terms {
			if u.Stride%t.Stride == 0 {
				digit = digit.Plus(Along(u.Axis).Times(u.Stride / t.Stride))
			}
		}
		if !digit.StaysWithin(yOver, xOver.Size(t.Axis)) {
			return nil, false
		}
		digits, rest = append(digits, Coordinate{t.Axis, digit}), rest.plusTimes(digit, -t.Stride)
	}
	return digits, rest.Equal(At(0))
}

// Slice is size positions along an axis, from start on.
func (g *Graph) Slice(x *Value, a Axis, start, size shapes.Extent) *Value {
	return g.View(x, Map{NewShape(Dim{a, size}), Coordinates{{a, Along(a).Plus(From(start))}}})
}

// Rename moves axes of x all at once. It takes pairs: an axis, and what it becomes.
func (g *Graph) Rename(x *Value, pairs ...Axis) *Value {
	var m Map
	for i := 0; i < len(pairs); i += 2 {
		if size := x.Shape.Size(pairs[i]); !size.Is(1) {
			m = Map{m.Over.Union([]Dim{{pairs[i+1], size}}), append(m.To, Coordinate{pairs[i], Along(pairs[i+1])})}
		}
	}
	return g.View(x, m)
}
