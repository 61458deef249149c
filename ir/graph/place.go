package graph

import "slices"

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
		back.To = append(back.To, Coordinate{t.Axis, Along(c.Axis).Shifted(-c.Offset).Times(t.Stride)})
	}
	return back, true
}

// Disjoint reports whether no element of a placement is written twice. It may miss an intricate case.
func (v *Value) Disjoint() bool {
	const mostCompared = 64 // the parts of a longer list are apart only if they come in order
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
		return low > high
	}
	for i := range m.To {
		if beyond(second, first, i) {
			return beyond(m, n, i)
		}
	}
	return false
}

// Written counts the elements that the parts of a placement write, on the axes that it maps.
func (v *Value) Written() (n int) {
	for _, m := range v.Maps {
		n += m.Over.Len()
	}
	return n
}

// Concat joins values along an axis, on which each has the given size.
func (g *Graph) Concat(a Axis, sizes []int, values ...*Value) *Value {
	parts, end := make([]Part, len(values)), 0
	for i, v := range values {
		parts[i] = Part{v, Map{NewShape(Dim{a, sizes[i]}), Coordinates{{a, Along(a).Shifted(end)}}}}
		end += sizes[i]
	}
	return g.Place(NewShape(Dim{a, end}), 0, parts...)
}

// Reshape gives the elements of x other axes, in row-major order. The axes of from and to are
// listed from the outermost, and may have size 1.
func (g *Graph) Reshape(x *Value, from, to []Dim) *Value {
	isUnit := func(d Dim) bool { return d.Size == 1 }
	from, to = slices.DeleteFunc(slices.Clone(from), isUnit), slices.DeleteFunc(slices.Clone(to), isUnit)
	merge, split, merged := Map{Over: NewShape(from...)}, Map{Over: NewShape(to...)}, Shape(nil)
	for len(from) > 0 {
		// The shortest runs of axes that hold as many elements are merged, and split anew.
		m, n := 1, 1
		for Shape(from[:m]).Len() != Shape(to[:n]).Len() {
			if Shape(from[:m]).Len() < Shape(to[:n]).Len() {
				m++
			} else {
				n++
			}
		}
		group := Dim{from[m-1].Axis, Shape(from[:m]).Len()}
		merge.To = append(merge.To, Coordinate{group.Axis, Shape(from[:m]).Flat()})
		split.To = append(split.To, Coordinate{group.Axis, Shape(to[:n]).Flat()})
		merged, from, to = merged.Union([]Dim{group}), from[m:], to[n:]
	}
	if x.Op == View { // a view whose axes lie end to end needs no copy to merge them
		if v := g.mergedView(x, merge, merged); v != nil {
			return g.View(v, split)
		}
	}
	if !slices.ContainsFunc(x.Shape, func(d Dim) bool { return merge.Over.Has(d.Axis) }) {
		return x
	}
	return g.View(g.Place(merged, 0, Part{x, merge}), split)
}

// mergedView is the view x with runs of its axes merged, or nil if they do not step through its source as one.
func (g *Graph) mergedView(x *Value, merge Map, merged Shape) *Value {
	m := x.Maps[0].onto(x.Args[0].Shape)
	var last Coordinates // the whole of each run goes along its last axis
	for _, run := range merge.To {
		for _, t := range run.Terms {
			if slices.ContainsFunc(m.To, func(c Coordinate) bool { return c.Stride(t.Axis) != t.Stride*c.Stride(run.Axis) }) {
				return nil
			}
			if t.Axis != run.Axis {
				last = append(last, Coordinate{t.Axis, At(0)})
			}
		}
	}
	return g.View(x.Args[0], Map{m.Over.Without(merge.Over).Union(merged), m.To.Then(last)})
}

// Dims lists the feature axes of the given sizes, from the outermost, with those of size 1.
func Dims(sizes ...int) []Dim {
	dims := make([]Dim, len(sizes))
	for i, size := range sizes {
		dims[i] = Dim{FromEnd(len(sizes) - 1 - i), size}
	}
	return dims
}
