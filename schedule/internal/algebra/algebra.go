// Package algebra rewrites an optimized graph so that it takes less arithmetic: in what no one reads, in sums over
// sliding windows, in products with sparse matrices, and in what depends on the weights alone.
package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Weights is what Rewrite knows of the trained weights. With those of a filter, it may trade last bits for speed.
type Weights struct {
	Values map[string][]float64
	Folded bool // work on them alone will cost nothing
}

// Rewrite returns the new form of each root, with cheaper sums over windows.
func Rewrite(g *graph.Graph, weights Weights, roots ...*graph.Value) []*graph.Value {
	if !slices.ContainsFunc(graph.Order(roots...), func(v *graph.Value) bool { return correlationOf(v) != nil }) {
		return roots
	}
	tiledForms := map[*graph.Value]tiled{}
	return rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		t, ok := tiledApply(g, v.Op, args, tiledForms)
		if v = g.Rebuild(v, args); !ok {
			v = skipPadding(g, v)
			t, ok = byWinograd(g, v, weights)
		}
		if ok {
			v = t.small.or(g, t.whole(g))
			tiledForms[v] = t
		} else if c := correlationOf(v); c != nil && weights.Values != nil {
			v = c.smallForm(g, nil).or(g, c.withTallWindowClipped(g, v))
		}
		return v
	})
}

// rewritten makes all that the roots depend on anew, and returns their new forms.
func rewritten(g *graph.Graph, roots []*graph.Value, remake func(v *graph.Value, args []*graph.Value) *graph.Value) []*graph.Value {
	made, results := g.Rewrite(graph.Order(roots...), remake), make([]*graph.Value, len(roots))
	for i, root := range roots {
		results[i] = made[root]
	}
	return results
}

// tensorOf looks through a view.
func tensorOf(v *graph.Value) *graph.Value {
	if v.Op == graph.View {
		return v.Args[0]
	}
	return v
}

func isSumOfProducts(v *graph.Value) bool { return v.Op == graph.Sum && v.Args[0].Op == graph.Mul }

func variesAlong(v *graph.Value, axes graph.Shape) bool { return len(v.Shape.Where(axes.Has)) > 0 }

// correlation is the sum of a filter times a view of an image, in which some windows slide.
type correlation struct {
	over          graph.Shape
	image, filter *graph.Value
	view          graph.Map
	windows       []window
}

// window reads an axis of the image at offset + stride·place + dilation·tap.
type window struct {
	axis             graph.Axis
	place, tap       graph.Dim
	offset           shapes.Extent
	stride, dilation int
}

// correlationOf is nil if v is anything else.
func correlationOf(v *graph.Value) *correlation {
	if !isSumOfProducts(v) {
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
		case isTap && t.Stride > 0 && w.dilation == 0 && !d.Size.Varies():
			w.tap, w.dilation = d, t.Stride
		case !isTap && t.Stride > 0 && w.stride == 0:
			w.place, w.stride = d, t.Stride
		default:
			return w, false
		}
	}
	isPadded := c.image.Op == graph.Place && len(c.image.Args) == 1 && c.image.Written() < c.image.Over.Len() && c.image.Over.Has(w.axis)
	return w, w.dilation > 0 && (w.stride > 0 || isPadded) // a window with one place is of interest only for its padding
}

func (w window) taps() int { return w.tap.Size.Int() }

// isDense reports whether neighbouring places and taps read neighbours in the image.
func (w window) isDense() bool { return w.stride == 1 && w.dilation == 1 }

// drop takes a window out of the sum and the view.
func (c *correlation) drop(w window) {
	c.over = c.over.Without(graph.Shape{w.tap})
	c.view = graph.Map{
		Over: c.view.Over.Without(graph.NewShape(w.place, w.tap)),
		To:   slices.DeleteFunc(slices.Clone(c.view.To), func(at graph.Coordinate) bool { return at.Axis == w.axis }),
	}
}

// slide adds a window to the view, and its axes of terms to the sum.
func (c *correlation) slide(window graph.Map, terms ...graph.Dim) {
	c.over = c.over.Union(terms)
	c.view = graph.Map{Over: c.view.Over.Union(window.Over), To: append(c.view.To, window.To...)}
}

func (c *correlation) sum(g *graph.Graph) *graph.Value {
	return g.Sum(c.over, g.Mul(g.View(c.image, c.view), c.filter))
}

// reading is the map that reads one axis at a function of others.
func reading(axis graph.Axis, at graph.Index, over ...graph.Dim) graph.Map {
	shape := graph.NewShape(over...)
	return graph.Map{Over: shape, To: graph.Coordinates{{Axis: axis, Index: at.Within(shape)}}}
}
