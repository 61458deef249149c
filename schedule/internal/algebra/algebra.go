// Package algebra rewrites the sums over sliding windows in an optimized graph, so that they take less arithmetic.
package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Rewrite returns the new form of each root. Where it is given the trained weights of a filter, it may also trade
// last bits for speed.
func Rewrite(g *graph.Graph, weights map[string][]float64, roots ...*graph.Value) []*graph.Value {
	order := graph.Order(roots...)
	if !slices.ContainsFunc(order, func(v *graph.Value) bool { return correlationOf(v) != nil }) {
		return roots
	}
	tiledForms := map[*graph.Value]tiled{}
	made := g.Rewrite(order, func(v *graph.Value, args []*graph.Value) *graph.Value {
		t, ok := tiledApply(g, v.Op, args, tiledForms)
		if v = g.Rebuild(v, args); !ok {
			v = skipPadding(g, v)
			t, ok = byWinograd(g, v, weights)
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
	axis       graph.Axis
	place, tap graph.Dim
	offset     shapes.Extent
	stride     int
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
	w.axis, w.offset, w.place.Size = at.Axis, at.Offset, shapes.Of(1)
	for _, t := range at.Terms {
		d := graph.Dim{Axis: t.Axis, Size: c.view.Over.Size(t.Axis)}
		switch isTap := c.over.Has(t.Axis); {
		case c.view.To.Uses(t.Axis) > 1 || t.Axis.Role() > graph.Inner || isTap != c.filter.Shape.Has(t.Axis):
			return w, false
		case isTap && t.Stride == 1 && w.tap.Size.Is(0) && !d.Size.Varies():
			w.tap = d
		case !isTap && t.Stride > 0 && w.stride == 0:
			w.place, w.stride = d, t.Stride
		default:
			return w, false
		}
	}
	isPadded := c.image.Op == graph.Place && len(c.image.Args) == 1 && c.image.Written() < c.image.Over.Len() && c.image.Over.Has(w.axis)
	return w, !w.tap.Size.Is(0) && (w.stride > 0 || isPadded) // a window with one place is of interest only for its padding
}

func (w window) taps() int { return w.tap.Size.Int() }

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
