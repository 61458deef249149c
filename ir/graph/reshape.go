package graph

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Dims lists the feature axes of the given lengths, from the outermost, with those of length 1.
func Dims(lengths ...shapes.Extent) []Dim {
	dims := make([]Dim, len(lengths))
	for i, length := range lengths {
		dims[i] = Dim{FromEnd(len(lengths) - 1 - i), length}
	}
	return dims
}

// regrouping is the shortest runs of axes, before and after a reshape, that hold as many elements.
type regrouping struct{ from, to Shape }

func regroup(from, to []Dim) (runs []regrouping) {
	isUnit := func(d Dim) bool { return d.Size.Is(1) }
	from, to = slices.DeleteFunc(slices.Clone(from), isUnit), slices.DeleteFunc(slices.Clone(to), isUnit)
	for len(from) > 0 {
		m, n := 1, 1
		for Shape(from[:m]).Count() != Shape(to[:n]).Count() {
			if n == len(to) || m < len(from) && Shape(from[:m]).Len() < Shape(to[:n]).Len() {
				m++
			} else {
				n++
			}
		}
		runs, from, to = append(runs, regrouping{from[:m], to[:n]}), from[m:], to[n:]
	}
	return runs
}

// Reshape gives the elements of x other axes, in row-major order. The axes of from and to are
// listed from the outermost, and may have length 1.
func (g *Graph) Reshape(x *Value, from, to []Dim) *Value {
	var merge, split Map
	var merged Shape
	for _, run := range regroup(from, to) {
		if run.from[1:].Varies() || run.to[1:].Varies() {
			x, run.from = g.regroupByIDs(x, run)
			for i, d := range run.from { // all that is left is to give the axes their names
				merge.To, split.To = append(merge.To, Coordinate{d.Axis, Along(d.Axis)}), append(split.To, Coordinate{d.Axis, Along(run.to[i].Axis)})
			}
			merged = merged.Union(run.from)
		} else {
			group := Dim{run.from[len(run.from)-1].Axis, run.from.Count()}
			merge.To, split.To = append(merge.To, Coordinate{group.Axis, run.from.Flat()}), append(split.To, Coordinate{group.Axis, run.to.Flat()})
			merged = merged.Union([]Dim{group})
		}
		merge.Over, split.Over = merge.Over.Union(run.from), split.Over.Union(run.to)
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

// regroupByIDs serves where a stride depends on a size, and so no map can say where an element goes: the position
// is computed instead. The result has new axes, which it returns, of the lengths of run.to.
func (g *Graph) regroupByIDs(x *Value, run regrouping) (*Value, Shape) {
	var to Shape
	for _, d := range run.to {
		to = append(to, g.NewAxis(Inner, d.Size))
	}
	flat := to[0]
	if len(to) > 1 {
		flat = g.NewAxis(Inner, to.Count())
	}
	if len(run.from) == 1 {
		x = g.Rename(x, run.from[0].Axis, flat.Axis)
	} else {
		x = g.ScatterWithin(x, NewShape(run.from...), flat, g.Position(run.from))
	}
	if len(to) > 1 {
		x = g.GatherWithin(x, flat, g.Position(to))
	}
	return x, to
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
