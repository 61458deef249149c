// Package autodiff takes derivatives from value to value within a graph, so that they nest.
//
// A derivative has the axes of its value and any that its seed adds, which count directions.
// Both modes multiply by the one derivative that each primitive has, and move along maps or against them.
package autodiff

import (
	"slices"
	"sync"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Seed gives the derivative at which a sweep starts.
type Seed struct{ Of, Derivative *graph.Value }

// Identity is the seed that has a direction for each element of a shape: the one at which index is.
// It is mostly zeros, on which the sweeps spend nothing.
func Identity(g *graph.Graph, shape graph.Shape, direction graph.Dim, index graph.Index) *graph.Value {
	return g.Place(shape.Union([]graph.Dim{direction}), 0, graph.Part{
		Value: g.Const(1), Map: graph.Map{Over: shape, To: graph.Coordinates{{Axis: direction.Axis, Index: index}}},
	})
}

// Rows is the Jacobian of y by x in reverse mode. It has the axes of x, and a new one that counts
// the elements of y in the row-major order of shape.
func Rows(g *graph.Graph, y *graph.Value, shape graph.Shape, x *graph.Value) (*graph.Value, graph.Dim) {
	rows := g.NewAxis(graph.Direction, shape.Count())
	return Reverse(g, []Seed{{g.Variable(y, shape), Identity(g, shape, rows, shape.Flat())}}, x)[0], rows
}

// Columns is the Jacobian of y by x in forward mode. It has the axes of y, and a new one that counts
// the elements of x in row-major order.
func Columns(g *graph.Graph, y, x *graph.Value) (*graph.Value, graph.Dim) {
	columns := g.NewAxis(graph.Direction, own(x).Count())
	return Forward(g, []Seed{{x, Identity(g, own(x), columns, own(x).Flat())}}, y)[0], columns
}

// Through is the Jacobian of the vector y by the vector x in mixed mode, with y along the last axis but one.
// Every path from x to y must pass exactly one value of the cut. It goes in reverse from the cut to x,
// forwards from the cut to y, and multiplies the two.
func Through(g *graph.Graph, y, x *graph.Value, cut []*graph.Value) *graph.Value {
	width := 0
	for _, v := range cut {
		width += own(v).Len()
	}
	across, seeds, start := g.NewAxis(graph.Direction, shapes.Of(width)), []Seed(nil), 0
	for _, v := range cut {
		seeds = append(seeds, Seed{v, Identity(g, own(v), across, own(v).Flat().Shifted(start))})
		start += own(v).Len()
	}
	before, after := Reverse(g, seeds, x)[0], g.Rename(Forward(g, seeds, y)[0], graph.FromEnd(0), graph.FromEnd(1))
	return g.Sum(graph.NewShape(across), (&sweep{Graph: g}).times(before, after, graph.Map{}, false))
}

// own is the shape of v for one sample.
func own(v *graph.Value) graph.Shape {
	return v.Shape.Where(func(a graph.Axis) bool { return a != graph.Batch })
}

// sweep is one pass over the values between some sources and some results.
type sweep struct {
	*graph.Graph
	path       []*graph.Value
	onPath     map[*graph.Value]bool
	directions graph.Shape
	// addends holds each derivative so far. They are kept apart for as long as can be, since a sum
	// over an axis is cheaper for each by itself.
	addends map[*graph.Value][]*graph.Value
	carries map[*graph.Value]*graph.Value // the derivative that crosses each carry
	// isSingular reports whether some derivative of the sweep may not be finite.
	isSingular func() bool
}

func newSweep(g *graph.Graph, seeds []Seed, sources, results []*graph.Value) *sweep {
	s := &sweep{Graph: g, addends: map[*graph.Value][]*graph.Value{}, carries: map[*graph.Value]*graph.Value{}}
	isSource := map[*graph.Value]bool{}
	for _, v := range sources {
		isSource[v] = true
	}
	order := graph.OrderBy(graph.Variables, results...)
	s.onPath = graph.Dependents(order, graph.Variables, func(v *graph.Value) bool { return isSource[v] })
	s.path = slices.DeleteFunc(order, func(v *graph.Value) bool { return !s.onPath[v] })
	for _, seed := range seeds {
		s.directions = s.directions.Union(seed.Derivative.Shape.Without(seed.Of.Shape))
		s.add(seed.Of, seed.Derivative)
	}
	s.isSingular = sync.OnceValue(func() bool {
		return slices.ContainsFunc(seeds, func(seed Seed) bool { return seed.Derivative.MayBeNonFinite() }) ||
			slices.ContainsFunc(s.path, s.hasSingularPartial)
	})
	return s
}

func (s *sweep) hasSingularPartial(v *graph.Value) bool {
	defer func(label graph.Label) { s.Label = label }(s.Label)
	s.enter(v)
	for i, arg := range graph.Variables(v) {
		if s.onPath[arg] && s.Partial(v, i).MayBeNonFinite() {
			return true
		}
	}
	return false
}

// carry takes a derivative across the carry v.
func (s *sweep) carry(v *graph.Value, backwards bool, start *graph.Value) *graph.Value {
	return s.Carry(v.Along, backwards, v.Shape.Union(s.directions), start).SingularIf(!v.Label.Regular && s.isSingular())
}

func (s *sweep) add(v, addend *graph.Value) {
	if !addend.Is(0) {
		s.addends[v] = append(s.addends[v], addend)
	}
}

// derivative is that of v, as one value.
func (s *sweep) derivative(v *graph.Value) *graph.Value { return s.total(s.addends[v]) }

// enter labels what is made for v.
func (s *sweep) enter(v *graph.Value) {
	s.Label = v.Label
	s.Label.Derivative = true
}

func (s *sweep) derivatives(values []*graph.Value) []*graph.Value {
	results := make([]*graph.Value, len(values))
	for i, v := range values {
		s.enter(v)
		results[i] = s.derivative(v)
	}
	return results
}

func seeded(seeds []Seed) (values []*graph.Value) {
	for _, seed := range seeds {
		values = append(values, seed.Of)
	}
	return values
}
