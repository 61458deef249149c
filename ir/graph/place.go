package graph

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Part is a value, and where a placement puts it.
type Part struct {
	Value *Value
	Map
}

// Parts lists those of a placement.
func (v *Value) Parts() []Part {
	parts := make([]Part, len(v.Args))
	for i, arg := range v.Args {
		parts[i] = Part{arg, v.Maps[i]}
	}
	return parts
}

// Place is the transpose of View: it writes parts into an array with the given axes, and adds what
// lands on one element. Concatenation, padding, merging axes and overlap-add are all placements.
// Elements that no part reaches hold fill, which must be 0 if parts overlap.
func (g *Graph) Place(shape Shape, fill float64, parts ...Part) *Value {
	var kept []Part
	for _, p := range parts {
		if !p.Value.Is(fill) {
			p.Map = p.onto(shape)
			kept = append(kept, Part{g.Sum(p.Over.Without(p.used()), p.Value), Map{p.used(), p.To}})
		}
	}
	if len(kept) == 0 {
		return g.Const(fill)
	}
	passing := shape.Where(func(a Axis) bool {
		return !slices.ContainsFunc(kept, func(p Part) bool { return !p.keeps(Dim{a, shape.Size(a)}) })
	})
	attr := Attr{Over: shape.Without(passing), Number: fill}
	args, whole := make([]*Value, len(kept)), attr.Over
	for i, p := range kept {
		args[i], attr.Maps = p.Value, append(attr.Maps, p.without(passing))
		whole = whole.Union(p.Value.Shape.Without(attr.Maps[i].Over))
	}
	if len(attr.Over) == 0 {
		return g.Total(args...)
	}
	for i, m := range attr.Maps {
		p := g.Apart(Part{args[i], m}, whole.Without(attr.Over))
		args[i], attr.Maps[i] = p.Value, p.Map
	}
	if back, ok := attr.Maps[0].inverse(attr.Over); ok && len(args) == 1 {
		return g.View(args[0], back)
	}
	return g.intern(Place, whole, attr, args...)
}

// Apart renames those of a part's own axes that are among the given ones, with which they have nothing to do.
func (g *Graph) Apart(p Part, others Shape) Part {
	for _, d := range p.Over.Where(others.Has) {
		fresh := g.NewAxis(Inner, d.Size)
		p = Part{g.Rename(p.Value, d.Axis, fresh.Axis), Map{
			p.Over.Without(Shape{d}).Union([]Dim{fresh}), p.To.Then(Coordinates{{d.Axis, Along(fresh.Axis)}}),
		}}
	}
	return p
}

// inverse undoes a map that only renames or reverses axes.
func (m Map) inverse(shape Shape) (back Map, ok bool) {
	back.Over = shape
	for _, c := range m.To {
		if len(c.Terms) != 1 || back.To.Has(c.Terms[0].Axis) || m.Over.Size(c.Terms[0].Axis) != shape.Size(c.Axis) {
			return back, false
		}
		t := c.Terms[0]
		back.To = append(back.To, Coordinate{t.Axis, Along(c.Axis).Minus(From(c.Offset)).Times(t.Stride)})
	}
	return back, true
}

// Disjoint reports whether no element of a placement is written twice. It may miss an intricate case.
func (v *Value) Disjoint() bool {
	const mostCompared = 64 // the parts of a longer list are apart only if they come in order
	if v.Number != 0 {      // Place asks that of its caller
		return true
	}
	for i, m := range v.Maps {
		earlier := v.Maps[:i]
		if len(v.Maps) > mostCompared && i > 0 && m.follows(v.Maps[i-1], v.Maps[0], v.Maps[1]) {
			earlier = nil
		} else if len(v.Maps) > mostCompared && i > 0 {
			return false
		}
		if !m.IsInjective() || slices.ContainsFunc(earlier, func(n Map) bool { return !m.Misses(n) }) {
			return false
		}
	}
	return true
}

// follows reports whether m lies beyond n, along the first axis on which second lies beyond first.
func (m Map) follows(n, first, second Map) bool {
	beyond := func(a, b Map, i int) bool {
		low, _ := a.To[i].Range(a.Over)
		_, high := b.To[i].Range(b.Over)
		return high.Below(low)
	}
	for i := range m.To {
		if beyond(second, first, i) {
			return beyond(m, n, i)
		}
	}
	return false
}

// Written is the most elements that the parts of a placement write, on the axes that it maps.
func (v *Value) Written() (n int) {
	for _, m := range v.Maps {
		n += m.Over.Len()
	}
	return n
}

// IsTiling reports whether the parts of a placement write each of its elements once.
func (v *Value) IsTiling() bool {
	left := v.Over.Count()
	for _, m := range v.Maps {
		left = left.Minus(m.Over.Count())
	}
	return left.Is(0) && v.Disjoint()
}

// Concat joins values along an axis, on which each has the given size.
func (g *Graph) Concat(a Axis, sizes shapes.Shape, values ...*Value) *Value {
	parts, end := make([]Part, len(values)), shapes.Of(0)
	for i, v := range values {
		parts[i] = Part{v, Map{NewShape(Dim{a, sizes[i]}), Coordinates{{a, Along(a).Plus(From(end))}}}}
		end = end.Plus(sizes[i])
	}
	return g.Place(NewShape(Dim{a, end}), 0, parts...)
}
