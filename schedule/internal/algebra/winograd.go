package algebra

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Winograd's method takes a window's places a tile at a time. It evaluates the image and the filter, as
// polynomials, at a few points, multiplies there, and interpolates. So a tile of two places and r taps
// takes r + 1 products and not 2r, and the channels share what the three transforms cost.
//
// A longer tile would save more, but each of its results would be made from values beyond its own window, which
// cancel only in exact arithmetic. In a tile of two, the first point alone reads the first value and serves only
// the first place; the last point does so for the last. So nothing leaves a window: not a NaN, nor rounding.

const (
	tileSize = 2
	// Rounding errors grow quickly with the number of points. These keep them within some twenty times the usual.
	mostPointsOfOne, mostPointsOfTwo = 8, 6
	// With so few, the transforms only add, subtract and halve.
	mostExactPoints = 4
)

// tiling cuts the places of a window into tiles.
type tiling struct {
	window
	tiles, members, points graph.Dim
}

func newTiling(w window) tiling {
	return tiling{
		window: w, tiles: graph.Dim{Size: w.place.Size.CeilDiv(tileSize)},
		members: graph.Dim{Size: shapes.Of(tileSize)}, points: graph.Dim{Size: w.tap.Size.Shifted(tileSize - 1)},
	}
}

// within is the position of an item of a tile, in the whole.
func (t tiling) within(item graph.Dim) graph.Index {
	return graph.Along(t.tiles.Axis).Times(tileSize).Plus(graph.Along(item.Axis))
}

// tiled is a value that has tiles and their members in place of some axes.
type tiled struct {
	*graph.Value
	tilings []tiling
	small   smallForm
}

// whole joins the tiles, and crops what the last ones have too many.
func (t tiled) whole(g *graph.Graph) *graph.Value {
	var shape graph.Shape
	var m graph.Map
	for _, each := range t.tilings {
		shape = shape.Union([]graph.Dim{{Axis: each.place.Axis, Size: each.tiles.Size.Scaled(tileSize)}})
		m.Over = m.Over.Union([]graph.Dim{each.tiles, each.members})
		m.To = append(m.To, graph.Coordinate{Axis: each.place.Axis, Index: each.within(each.members)})
	}
	v := g.Place(shape, 0, graph.Part{Value: t.Value, Map: m})
	for _, each := range t.tilings {
		v = g.Slice(v, each.place.Axis, shapes.Of(0), each.place.Size)
	}
	return v
}

// tiledApply does elementwise work before the tiles are joined, where it fuses with the interpolation.
func tiledApply(g *graph.Graph, op graph.Op, args []*graph.Value, forms map[*graph.Value]tiled) (t tiled, ok bool) {
	first := slices.IndexFunc(args, func(arg *graph.Value) bool { return forms[arg].Value != nil })
	if op.Class() != graph.Elementwise || first < 0 {
		return t, false
	}
	t, args, small := forms[args[first]], slices.Clone(args), slices.Clone(args)
	for i, arg := range args {
		if slices.Equal(forms[arg].tilings, t.tilings) {
			args[i], small[i] = forms[arg].Value, forms[arg].small.value
		} else if slices.ContainsFunc(t.tilings, func(each tiling) bool { return arg.Shape.Has(each.place.Axis) }) {
			return t, false
		}
	}
	if t.Value = g.Apply(op, args...); t.small.value != nil {
		t.small.value = g.Apply(op, small...)
	}
	return t, true
}

// byWinograd fails unless v is a correlation that gains by it, and has a learnt filter or a quantised image.
func byWinograd(g *graph.Graph, v *graph.Value, weights Weights) (t tiled, ok bool) {
	c := correlationOf(v)
	if c == nil || weights.Values == nil {
		return t, false
	}
	mostPoints := mostPointsOfOne
	if !isLearnt(c.filter, weights.Values) {
		if mostPoints = mostExactPoints; !isQuantized(c.image) {
			return t, false
		}
	}
	if c, t.tilings = c.bestTilings(g, v.Shape, mostPoints, weights.Folded && c.filter.Stored() == graph.Real); c == nil {
		return t, false
	}
	for i := range slices.Backward(t.tilings) { // older axes lie further in, so all tiles of one point are the rows of one product
		t.tilings[i].tiles = g.NewAxis(graph.Inner, t.tilings[i].tiles.Size)
	}
	for i := range t.tilings {
		each := &t.tilings[i]
		each.members, each.points = g.NewAxis(graph.Inner, each.members.Size), g.NewAxis(graph.Inner, each.points.Size)
		c.image = extended(g, c.image, each.axis, each.offset.Plus(each.tiles.Size.Scaled(tileSize)).Shifted(each.taps()-1))
	}
	t.small = c.smallForm(g, t.tilings)
	for _, each := range t.tilings {
		c.image, c.filter = each.ofImage(g, c.image), each.ofFilter(g, c.filter)
		c.drop(each.window)
	}
	t.Value = c.sum(g)
	for _, each := range slices.Backward(t.tilings) {
		t.Value = each.interpolate(g, t.Value)
	}
	return t, true
}

// isLearnt reports whether a filter is a tensor whose weights look learnt. The method mixes the taps of a window,
// and so would spoil what a filter made by hand relies on: that a weight of zero passes nothing on, and that
// round weights add whole numbers exactly.
func isLearnt(filter *graph.Value, weights map[string][]float64) bool {
	filter = tensorOf(filter)
	values := weights[filter.Name]
	if values == nil || slices.Contains(values, 0) {
		return false
	}
	const roundBits = 8
	isLong := func(w float64) bool { return bits.TrailingZeros64(math.Float64bits(w)) < 53-roundBits }
	for unit := range slices.Chunk(values, len(values)/filter.Shape[0].Size.Int()) {
		if !slices.ContainsFunc(unit, isLong) {
			return false
		}
	}
	return true
}

// isQuantized reports whether an image is made of the levels of quantize. It then holds no NaN, and nothing so
// large that it would drown its neighbours.
func isQuantized(image *graph.Value) bool {
	switch image.Op {
	case graph.View, graph.Place, graph.Maximum:
		return image.Number == 0 && !slices.ContainsFunc(image.Args, func(arg *graph.Value) bool { return !isQuantized(arg) })
	case graph.Mul: // by the scale
		a, b := image.Args[0], image.Args[1]
		return a.Op == graph.Const && isQuantized(b) || b.Op == graph.Const && isQuantized(a)
	}
	_, _, ok := roundingRange(image)
	return ok
}

// ofImage evaluates each tile of an image at the points. It reads no value whose coefficient is zero.
func (t tiling) ofImage(g *graph.Graph, image *graph.Value) *graph.Value {
	count := t.points.Size.Int()
	p, values := nodesOf(count), make([]*graph.Value, count)
	for point := range values {
		values[point] = g.Const(0)
		for _, op := range []graph.Op{graph.Add, graph.Sub} { // a negative term that several points share would be stored
			for i := range count {
				at := graph.Along(t.tiles.Axis).Times(tileSize).Plus(graph.From(t.offset)).Shifted(i)
				if c := p.basis(i, point); c != 0 && (c > 0) == (op == graph.Add) {
					values[point] = g.Apply(op, values[point], g.Scale(math.Abs(c), g.View(image, reading(t.axis, at, t.tiles))))
				}
			}
		}
	}
	return g.Concat(t.points.Axis, slices.Repeat(shapes.Fixed(1), count), values...)
}

func (t tiling) ofFilter(g *graph.Graph, filter *graph.Value) *graph.Value {
	p := nodesOf(t.points.Size.Int())
	return transform(g, filter, t.tap, t.points, func(tap, point int) float64 { return p.power(point, tap, t.taps()) / p.scale(point) })
}

// interpolate gives the first member of a tile from all points but the last, and the second from all but the first.
func (t tiling) interpolate(g *graph.Graph, products *graph.Value) *graph.Value {
	p, term := nodesOf(t.points.Size.Int()), g.NewAxis(graph.Inner, t.tap.Size)
	own := g.View(products, reading(t.points.Axis, graph.Along(term.Axis).Plus(graph.Along(t.members.Axis)), term, t.members))
	return transform(g, own, term, t.members, func(term, member int) float64 { return p.power(term+member, member, tileSize) })
}

// transform multiplies x by a constant matrix.
func transform(g *graph.Graph, x *graph.Value, from, to graph.Dim, entry func(from, to int) float64) *graph.Value {
	return g.Sum(graph.NewShape(from), g.Mul(x, table(g, from, to, entry)))
}

// extended is x with zeros after it, if it is shorter than size along an axis.
func extended(g *graph.Graph, x *graph.Value, axis graph.Axis, size shapes.Extent) *graph.Value {
	has := graph.Dim{Axis: axis, Size: x.Shape.Size(axis)}
	switch size = has.Size.Shifted(size.Minus(has.Size).Max()); {
	case size.AtMost(has.Size):
		return x
	case x.Op == graph.Place && x.Number == 0 && x.Over.Has(axis):
		return g.Place(x.Over.Resized(axis, size), 0, x.Parts()...)
	default:
		return g.Place(graph.NewShape(graph.Dim{Axis: axis, Size: size}), 0, graph.Part{Value: x, Map: reading(axis, graph.Along(axis), has)})
	}
}

func table(g *graph.Graph, a, b graph.Dim, entry func(a, b int) float64) *graph.Value {
	shape := graph.NewShape(a, b)
	at, numbers := shape.Flat(), make([]float64, shape.Len())
	for i := range a.Size.Int() {
		for k := range b.Size.Int() {
			numbers[i*at.Stride(a.Axis)+k*at.Stride(b.Axis)] = entry(i, k)
		}
	}
	return g.Table(shape, numbers)
}
