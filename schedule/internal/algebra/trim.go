package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// A classifier reads one token of its last layer, and a pool leaves out the rows that fill no window.
// This file finds what part of each value is needed, from the roots back, and has only that worked out.

// span is the places of an axis from start up to end.
type span struct{ start, end shapes.Extent }

// box has a span for each axis of which only a part is needed.
type box map[graph.Axis]span

// Trim returns the new form of each root.
func Trim(g *graph.Graph, roots ...*graph.Value) []*graph.Value {
	order, needed := graph.Order(roots...), map[*graph.Value]box{}
	for _, v := range order {
		if v.Next != nil {
			needed[v.Next] = box{}
		}
	}
	for _, root := range roots {
		needed[root] = box{}
	}
	trims := false
	for _, v := range slices.Backward(order) {
		needed[v] = needed[v].worthwhile(v)
		trims = trims || len(needed[v]) > 0
		for i, arg := range v.Args {
			needed[arg] = hull(needed[arg], needed[v].ofArgument(v, i))
		}
	}
	if !trims {
		return roots
	}
	return rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		if v.Op == graph.View {
			return needed[v].view(g, v.Shape, v.Maps[0].To, args[0], needed[v.Args[0]])
		}
		for i, arg := range v.Args {
			args[i] = needed[v].ofArgument(v, i).view(g, arg.Shape, nil, args[i], needed[arg])
		}
		return g.Rebuild(v, args)
	})
}

// worthwhile keeps the spans of b to which v can be cut, and that leave out enough.
func (b box) worthwhile(v *graph.Value) box {
	const mostKept = 0.95
	kept := box{}
	if class := v.Op.Class(); class != graph.Elementwise && class != graph.Reduction && v.Op != graph.View && v.Op != graph.Place {
		return kept
	}
	for _, d := range v.Shape {
		s, isPart := b[d.Axis]
		length := s.end.Minus(s.start)
		if isPart && d.Axis.Role() <= graph.Inner && !v.Over.Has(d.Axis) && !length.Varies() && length.Int() > 0 &&
			float64(length.Int()) <= mostKept*float64(d.Size.Max()) && s.start.Min() >= 0 && s.end.AtMost(d.Size) {
			kept[d.Axis] = s
		}
	}
	return kept
}

// ofArgument is what the part b of v needs of one.
func (b box) ofArgument(v *graph.Value, i int) box {
	needed := box{}
	for _, d := range v.Args[i].Shape {
		if v.Op == graph.View {
			low, high := b.starts().Substitute(v.Maps[0].To.Of(d.Axis)).Range(b.cut(v.Shape))
			needed[d.Axis] = span{low, high.Shifted(1)}
		} else if s, isPart := b[d.Axis]; isPart {
			needed[d.Axis] = s
		}
	}
	return needed
}

// hull is the least box that holds two. The first may be nil, which holds nothing.
func hull(a, b box) box {
	if a == nil {
		return b
	}
	both := box{}
	for axis, s := range a {
		other, isPart := b[axis]
		start, _, startsCompare := shapes.Ordered(s.start, other.start)
		_, end, endsCompare := shapes.Ordered(s.end, other.end)
		if isPart && startsCompare && endsCompare {
			both[axis] = span{start, end}
		}
	}
	return both
}

// cut is the shape of the part b of a value.
func (b box) cut(shape graph.Shape) graph.Shape {
	for axis, s := range b {
		shape = shape.Resized(axis, s.end.Minus(s.start))
	}
	return shape
}

// starts gives the places in the whole value, by those in its part b.
func (b box) starts() (at graph.Coordinates) {
	for axis, s := range b {
		at = append(at, graph.Coordinate{Axis: axis, Index: graph.Along(axis).Plus(graph.From(s.start))})
	}
	return at
}

// view is the part b of a view with some shape and coordinates, given only some part of its source.
func (b box) view(g *graph.Graph, shape graph.Shape, to graph.Coordinates, source *graph.Value, held box) *graph.Value {
	m := graph.Map{Over: b.cut(shape)}
	for _, d := range source.Shape {
		at := b.starts().Substitute(to.Of(d.Axis)).Minus(graph.From(held[d.Axis].start))
		m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: at.Within(m.Over)})
	}
	return g.View(source, m)
}
