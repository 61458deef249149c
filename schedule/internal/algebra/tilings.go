package algebra

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// This file chooses the windows that Winograd's method tiles. Its costs count multiply-adds.

const (
	leastWork = 200_000
	// Storing an element and loading it again. Strips keep an image in the cache, but not a filter.
	imageCost, filterCost = 2, 6
	// lanes are those of the usual register.
	lanes      = 8
	worthwhile = 0.87
)

// bestTilings tiles one window or two, of c or of the same sum with its taps in groups. It is nil if the plain sum is about as fast.
func (c *correlation) bestTilings(g *graph.Graph, result graph.Shape, mostPoints int, isFolded bool) (best *correlation, tilings []tiling) {
	channels, plain := c.over, c.cost(result, nil, isFolded)
	for _, w := range c.windows {
		channels = channels.Without(graph.Shape{w.tap})
	}
	if plain < leastWork || c.units().Len() < lanes {
		return nil, nil
	}
	least := worthwhile * plain
	try := func(form *correlation, tried ...tiling) {
		fillsLanes := slices.Max(append(form.untiled(tried), channels.Len())) >= lanes // of the image's transform
		if cost := form.cost(result, tried, isFolded); cost < least && fillsLanes {
			best, tilings, least = form, tried, cost
		}
	}
	for i, w := range c.windows {
		if form, short := c.inGroups(g, w, mostPoints-1); short.isTileable(mostPoints) {
			try(form, newTiling(short))
		}
		for _, other := range c.windows[i+1:] {
			if most := min(mostPoints, mostPointsOfTwo); w.isTileable(most) && other.isTileable(most) {
				try(c, newTiling(w), newTiling(other))
			}
		}
	}
	return best, tilings
}

// units are the axes of the result that only the filter has.
func (c *correlation) units() graph.Shape {
	passing := c.image.Shape.Where(func(a graph.Axis) bool { return !c.view.To.Has(a) })
	return c.filter.Shape.Without(c.over).Without(c.view.Over).Without(passing)
}

// inGroups is the same sum with a window cut into equal groups of at most so many taps. The groups are then as channels.
func (c *correlation) inGroups(g *graph.Graph, w window, taps int) (*correlation, window) {
	for taps = min(taps, w.taps()); w.taps()%taps != 0; {
		taps--
	}
	if !w.isDense() || taps == 1 || taps == w.taps() {
		return c, w
	}
	groups, tap := g.NewAxis(graph.Inner, shapes.Of(w.taps()/taps)), g.NewAxis(graph.Inner, shapes.Of(taps))
	reached, start := graph.Dim{Axis: w.axis, Size: w.place.Size.Shifted(taps - 1)}, graph.Along(groups.Axis).Times(taps)
	form := *c
	form.image = g.View(c.image, reading(w.axis, start.Plus(graph.Along(w.axis)).Plus(graph.From(w.offset)), groups, reached))
	form.filter = g.View(c.filter, reading(w.tap.Axis, start.Plus(graph.Along(tap.Axis)), groups, tap))
	form.drop(w)
	form.slide(reading(w.axis, graph.Along(w.place.Axis).Plus(graph.Along(tap.Axis)), w.place, tap), groups, tap)
	w.tap, w.offset = tap, shapes.Of(0)
	return &form, w
}

func (w window) isTileable(mostPoints int) bool {
	return w.isDense() && w.place.Size.Max() > tileSize && tileSize+w.taps()-1 <= mostPoints
}

// cost counts the multiply-adds of c with some tilings.
func (c *correlation) cost(result graph.Shape, tilings []tiling, isFolded bool) (cost float64) {
	image, filter, results, terms := float64(c.image.Shape.Len()), float64(c.filter.Shape.Len()), float64(result.Len()), float64(c.over.Len())
	for _, t := range tilings {
		points, taps := float64(t.points.Size.Int()), float64(t.taps())
		all := float64(t.tiles.Size.Max()) * points
		cost += results * (taps + imageCost)
		image *= all / float64(c.image.Shape.Size(t.axis).Max())
		filter, results, terms = filter*points/taps, results*all/float64(t.place.Size.Max()), terms/taps
		if cost += image*(taps+imageCost) + filter*filterCost; !isFolded {
			cost += filter * taps
		}
	}
	return cost + results*(terms*c.unfilled(tilings)+imageCost)
}

// untiled lists the places of each window that is not tiled, and along which registers can lie.
func (c *correlation) untiled(tilings []tiling) (places []int) {
	for _, w := range c.windows {
		if w.stride == 1 && !slices.ContainsFunc(tilings, func(t tiling) bool { return t.axis == w.axis }) {
			places = append(places, w.place.Size.Max())
		}
	}
	return places
}

// unfilled is how many times more the products cost for the lanes that they leave empty.
func (c *correlation) unfilled(tilings []tiling) float64 {
	least := math.Inf(1)
	for _, n := range append(c.untiled(tilings), c.units().Len()) {
		least = min(least, math.Ceil(float64(n)/lanes)*lanes/float64(n))
	}
	return least
}
