package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// With few places, a convolution waits for its filter. A call that small gains nothing by Winograd's method, whose filter is
// larger, and some of its taps may meet only padding. So where the places vary, such calls get a plain sum of the other taps.

const (
	// largeFilter weights are well beyond the first-level cache.
	largeFilter = 1 << 14
	// fewPlaces is the most that a small call has, without the first one along each tiled window.
	fewPlaces = 9
	// A long window loses its taps several at a time, in at most mostClips steps, as each is a condition for a call to work out.
	mostClips = 16
	// tallWindow rows are too many to be unrolled.
	tallWindow = 5
)

// smallForm is what a value is in the calls in which a condition is 1. It is zero if there are none.
type smallForm struct {
	value *graph.Value
	when  shapes.Extent
}

// or is the value that is large in all other calls.
func (s smallForm) or(g *graph.Graph, large *graph.Value) *graph.Value {
	if s.value == nil {
		return large
	}
	return g.Choose(s.when, s.value, large)
}

// hasLargeFilter is false for a depthwise one, which is never much larger than its image.
func (c correlation) hasLargeFilter() bool {
	return c.filter.Shape.Len() > largeFilter && len(c.units()) > 0
}

// smallForm is that of c, which other calls take in some tilings.
func (c correlation) smallForm(g *graph.Graph, tilings []tiling) smallForm {
	if !c.hasLargeFilter() {
		return smallForm{}
	}
	places, clipped := shapes.Of(1), shapes.Of(0)
	for _, w := range c.windows {
		if slices.ContainsFunc(tilings, func(t tiling) bool { return t.axis == w.axis }) {
			places = places.Times(w.place.Size.Shifted(-1))
		} else {
			places = places.Times(w.place.Size)
		}
		clipped = clipped.Plus(c.clip(g, w))
	}
	when := shapes.Of(fewPlaces).IsAtLeast(places)
	if tilings == nil {
		when = clipped.IsAtLeast(shapes.Of(1))
	}
	if !when.Varies() {
		return smallForm{}
	}
	return smallForm{c.sum(g), when}
}

// withTallWindowClipped is v, the sum of c, without the rows of a small filter that meet only padding. A tall window takes its rows
// in a loop anyway, so no call is slower for that. Its columns slide, and are clipped only in calls that need less than half.
func (c correlation) withTallWindowClipped(g *graph.Graph, v *graph.Value) *graph.Value {
	if c.hasLargeFilter() || len(c.windows) < 2 || c.windows[0].taps() < tallWindow || !c.clip(g, c.windows[0]).Varies() {
		return v
	}
	wide, columns := c.sum(g), c.windows[1]
	if isNarrow := c.clip(g, columns).Scaled(2).IsAtLeast(columns.tap.Size); isNarrow.Varies() {
		return g.Choose(isNarrow, c.sum(g), wide)
	}
	return wide
}

// clip leaves out the taps of a window that meet only zeros in a call, and returns their number.
func (c *correlation) clip(g *graph.Graph, w window) (clipped shapes.Extent) {
	start, size, ok := c.unpadded(w)
	if !ok {
		return clipped
	}
	var first shapes.Extent
	step := shapes.Of(w.taps()).CeilDiv(mostClips).Int()
	for taps := step; taps <= w.taps(); taps += step {
		lastRead := w.offset.Shifted(w.dilation * (taps - 1)).Plus(w.place.Size.Shifted(-1).Scaled(w.stride))
		first = first.Plus(start.IsAtLeast(lastRead.Shifted(1)).Scaled(step))
		clipped = clipped.Plus(w.offset.Shifted(w.dilation * (w.taps() - taps)).IsAtLeast(start.Plus(size)).Scaled(step))
	}
	if clipped = clipped.Plus(first); !clipped.Varies() || !clipped.Below(w.tap.Size) {
		return shapes.Of(0)
	}
	kept := g.NewAxis(graph.Inner, w.tap.Size.Minus(clipped))
	tap := graph.Along(kept.Axis).Plus(graph.From(first))
	sliding := reading(w.axis, graph.Along(w.place.Axis).Times(w.stride).Plus(tap.Times(w.dilation)).Plus(graph.From(w.offset)), w.place, kept)
	if !sliding.To[0].StaysWithin(sliding.Over, c.image.Shape.Size(w.axis)) {
		return shapes.Of(0)
	}
	c.drop(w)
	c.filter = g.View(c.filter, reading(w.tap.Axis, tap, kept))
	c.slide(sliding, kept)
	return clipped
}
