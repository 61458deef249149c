package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// skipPadding has a window that is longer than its image go over the image, and slide the filter instead.
// The last layers of a network often see only two or three rows, among more of zeros.
func skipPadding(g *graph.Graph, v *graph.Value) *graph.Value {
	c := correlationOf(v)
	if c == nil {
		return v
	}
	for _, w := range c.windows {
		start, size, ok := c.unpadded(w)
		if !ok || w.dilation > 1 {
			continue
		}
		part, rows := c.image.Parts()[0], g.NewAxis(graph.Inner, size)
		taps := reading(w.tap.Axis, graph.Along(rows.Axis).Plus(graph.Along(w.place.Axis).Times(-w.stride)).Plus(graph.From(start.Minus(w.offset))), rows, w.place)
		if !size.Below(w.tap.Size) || !taps.To[0].StaysWithin(taps.Over, w.tap.Size) {
			continue
		}
		part.To = slices.Clone(part.To)
		part.To[slices.IndexFunc(part.To, func(at graph.Coordinate) bool { return at.Axis == w.axis })].Offset = shapes.Of(0)
		unpadded := g.Place(c.image.Over.Resized(w.axis, size), 0, part)
		c.drop(w)
		c.image, c.filter, c.over = g.Rename(unpadded, w.axis, rows.Axis), g.View(c.filter, taps), c.over.Union([]graph.Dim{rows})
		return skipPadding(g, c.sum(g))
	}
	return v
}

// unpadded is the part of a window's axis that has the image, if all the rest is zeros.
func (c *correlation) unpadded(w window) (start, size shapes.Extent, ok bool) {
	if c.image.Op != graph.Place || c.image.Number != 0 || len(c.image.Args) != 1 {
		return start, size, false
	}
	part := c.image.Parts()[0]
	placed := part.To.Of(w.axis)
	along, isRun := placed.Run()
	if size = shapes.Of(1); isRun {
		size = part.Over.Size(along)
	}
	return placed.Offset, size, part.To.Has(w.axis) && (isRun || len(placed.Terms) == 0)
}
