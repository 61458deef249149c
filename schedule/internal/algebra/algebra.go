// Package algebra rewrites the sums over sliding windows in a settled graph, so that they take less arithmetic.
package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// Rewrite returns the new form of each root. With winograd it may also trade some rounding for speed.
func Rewrite(g *graph.Graph, winograd bool, roots ...*graph.Value) []*graph.Value {
	order := graph.Order(roots...)
	if !slices.ContainsFunc(order, func(v *graph.Value) bool { return correlationOf(v) != nil }) {
		return roots
	}
	tiledForms := map[*graph.Value]tiled{}
	made := g.Rewrite(order, func(v *graph.Value, args []*graph.Value) *graph.Value {
		t, ok := tiledApply(g, v.Op, args, tiledForms)
		if v = g.Rebuild(v, args); !ok {
			if v = skipPadding(g, v); winograd {
				t, ok = byWinograd(g, v)
			}
		}
		if ok {
			v = t.whole(g)
			tiledForms[v] = t
		}
		return v
	})
	results := make([]*graph.Value, len(roots))
	for i, root := range roots {
		results[i] = made[root]
	}
	return results
}

// correlation is the sum of a filter times a view of an image, in which some windows slide.
type correlation struct {
	over          graph.Shape
	image, filter *graph.Value
	view          graph.Map
	windows       []window
}

// window reads an axis of the image at offset + stride·place + tap.
type window struct {
	axis           graph.Axis
	place, tap     graph.Dim
	offset, stride int
}

// correlationOf is nil if v is anything else.
func correlationOf(v *graph.Value) *correlation {
	if v.Op != graph.Sum || v.Args[0].Op != graph.Mul {
		return nil
	}
	factors := v.Args[0].Args
	for i, patches := range factors {
		if patches.Op != graph.View {
			continue
		}
		c := &correlation{over: v.Over, image: patches.Args[0], filter: factors[1-i], view: patches.Maps[0]}
		for _, at := range c.view.To {
			if w, ok := c.windowOf(at); ok {
				c.windows = append(c.windows, w)
			}
		}
		if c.windows != nil {
			return c
		}
	}
	return nil
}

func (c *correlation) windowOf(at graph.Coordinate) (w window, ok bool) {
	if len(at.Terms) != 2 {
		return w, false
	}
	place, tap := at.Terms[0], at.Terms[1]
	if c.over.Has(place.Axis) {
		place, tap = tap, place
	}
	dim := func(t graph.Term) graph.Dim { return graph.Dim{Axis: t.Axis, Size: c.view.Over.Size(t.Axis)} }
	isOwn := func(t graph.Term) bool { return c.view.To.Uses(t.Axis) == 1 && t.Axis.Role() <= graph.Inner }
	return window{at.Axis, dim(place), dim(tap), at.Offset, place.Stride},
		tap.Stride == 1 && isOwn(tap) && c.over.Has(tap.Axis) && c.filter.Shape.Has(tap.Axis) &&
			place.Stride > 0 && isOwn(place) && !c.over.Has(place.Axis) && !c.filter.Shape.Has(place.Axis)
}

// drop takes a window out of the sum and the view.
func (c *correlation) drop(w window) {
	c.over = c.over.Without(graph.Shape{w.tap})
	c.view = graph.Map{
		Over: c.view.Over.Without(graph.NewShape(w.place, w.tap)),
		To:   slices.DeleteFunc(slices.Clone(c.view.To), func(at graph.Coordinate) bool { return at.Axis == w.axis }),
	}
}

func (c *correlation) sum(g *graph.Graph) *graph.Value {
	return g.Sum(c.over, g.Mul(g.View(c.image, c.view), c.filter))
}

// reading is the map that reads one axis at a function of others.
func reading(axis graph.Axis, at graph.Index, over ...graph.Dim) graph.Map {
	shape := graph.NewShape(over...)
	return graph.Map{Over: shape, To: graph.Coordinates{{Axis: axis, Index: at.Within(shape)}}}
}

func resized(shape graph.Shape, axis graph.Axis, size int) graph.Shape {
	return shape.Where(func(a graph.Axis) bool { return a != axis }).Union([]graph.Dim{{Axis: axis, Size: size}})
}
