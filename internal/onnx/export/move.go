package export

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// This file rearranges values.

var of = shapes.Of

func ones(count int) shapes.Shape { return slices.Repeat(shapes.Scalar, count) }

// axes counts from start to just below end.
func axes(start, end int) (list []int) {
	for axis := start; axis < end; axis++ {
		list = append(list, axis)
	}
	return list
}

// reshape gives each row a shape. If a row has several of those, they become rows of the batch, and the other way round.
func (g *graph) reshape(x value, shape shapes.Shape) value {
	if slices.Equal(x.shape, shape) {
		return x
	}
	lengths := shape
	if x.batched {
		lengths = slices.Concat(shapes.Fixed(-1), shape)
	}
	return g.apply(op("Reshape"), shape, x, g.lengths(lengths...))
}

func (g *graph) flat(x value) value { return g.reshape(x, shapes.Shape{x.shape.Count()}) }

// ranked has axes of length 1 in front of x's own, up to a rank.
func (g *graph) ranked(x value, rank int) value {
	if len(x.shape) >= rank {
		return x
	}
	return g.apply(op("Unsqueeze"), slices.Concat(ones(rank-len(x.shape)), x.shape), x, g.ints(axes(x.axis(0), x.axis(rank-len(x.shape)))...))
}

// aligned makes values broadcast as their rows do, with the batch axes of all in one place.
func (g *graph) aligned(values ...value) []value {
	rank := slices.Max(each(values, func(x value) int { return len(x.shape) }))
	return each(values, func(x value) value {
		if x.batched {
			return g.ranked(x, rank)
		}
		return x
	})
}

func (g *graph) expand(x value, shape shapes.Shape) value {
	if x = g.ranked(x, len(shape)); slices.Equal(x.shape, shape) {
		return x
	}
	return g.apply(op("Expand"), shape, x, g.lengths(shape...))
}

// batched repeats x for each row, if it is the same for all.
func (g *graph) batched(x value) value {
	if !x.batched {
		x = g.apply(op("Expand"), x.shape, x, g.concat(0, g.inputLength(g.ends[0], 0), g.lengths(ones(len(x.shape))...)))
		x.batched = true
	}
	return x
}

// alike has all values batched, if one is.
func (g *graph) alike(values ...value) []value {
	if slices.ContainsFunc(values, func(x value) bool { return x.batched }) {
		return each(values, g.batched)
	}
	return values
}

func (g *graph) concat(axis int, parts ...value) value {
	if len(parts) == 1 {
		return parts[0]
	}
	parts, length := g.alike(parts...), of(0)
	for _, part := range parts {
		length = length.Plus(part.shape[axis])
	}
	return g.apply(op("Concat", "axis", parts[0].axis(axis)), parts[0].shape.With(axis, length), parts...)
}

func (g *graph) transpose(x value, order ...int) value {
	if slices.IsSorted(order) {
		return x
	}
	y := g.apply(op("Transpose", "perm", append(axes(0, x.axis(0)), each(order, x.axis)...)), each(order, func(axis int) shapes.Extent { return x.shape[axis] }), x)
	y.dynamic = x.dynamic
	return y
}

// slice keeps the positions r along one axis.
func (g *graph) slice(x value, axis int, r formula.Range) value {
	if r.Step == 1 && r.Count == x.shape[axis] {
		return x
	}
	end := r.Start.Plus(r.Count.Shifted(-1).Scaled(r.Step)).Shifted(1)
	if r.Step < 0 { // counted from the end, since there is no other way to say "before the first"
		end = end.Shifted(-2).Minus(x.shape[axis])
	}
	y := g.apply(op("Slice"), x.shape.With(axis, r.Count), x, g.length(r.Start), g.length(end), g.ints(x.axis(axis)), g.ints(r.Step))
	y.dynamic = x.dynamic
	return y
}

// part is count positions along an axis, from a start.
func (g *graph) part(x value, axis, start, count int) value {
	return g.slice(x, axis, formula.Range{Start: of(start), Step: 1, Count: of(count)})
}

func (g *graph) index(x value, ranges []formula.Range, shape shapes.Shape) value {
	y := x
	for axis, r := range ranges {
		y = g.slice(y, axis, r)
	}
	if y = g.reshape(y, shape); x.log != nil {
		y.log = func() value { return g.index(x.log(), ranges, shape) }
	}
	return y
}

func (g *graph) tile(x value, shape shapes.Shape) value {
	counts := ones(x.axis(0))
	for axis, length := range shape {
		count, _ := length.Over(x.shape[axis])
		counts = append(counts, count)
	}
	return g.apply(op("Tile"), shape, x, g.lengths(counts...))
}

// padded has positions before and after each of x's last axes.
func (g *graph) padded(x value, padding [][2]shapes.Extent, mode formula.Mode, fill float64) value {
	shape, rank := slices.Clone(x.shape), x.axis(len(x.shape))
	pads := make(shapes.Shape, 2*rank)
	for i, pair := range padding {
		axis := len(shape) - len(padding) + i
		pads[x.axis(axis)], pads[rank+x.axis(axis)], shape[axis] = pair[0], pair[1], shape[axis].Plus(pair[0]).Plus(pair[1])
	}
	if !slices.ContainsFunc(pads, func(e shapes.Extent) bool { return !e.Is(0) }) {
		return x
	}
	return g.apply(op("Pad", "mode", string(mode)), shape, x, g.lengths(pads...), g.constant(x.dtype, nil, fill))
}

// pad looks positions up where they wrap round, which ONNX's Pad does at most once.
func (e *exporter) pad(c call) value {
	x := c.args[0]
	if c.Mode == formula.Constant || c.Mode == formula.Edge {
		return e.padded(x, c.Padding, c.Mode, c.Fill)
	}
	for axis, pair := range c.Padding {
		length := x.shape[axis]
		if pair[0].Plus(pair[1]).Is(0) || c.Mode == formula.Reflect && pair[0].Below(length) && pair[1].Below(length) {
			x = e.padded(x, append([][2]shapes.Extent{pair}, make([][2]shapes.Extent, x.last()-axis)...), c.Mode, 0)
			continue
		}
		period := e.length(length)
		if c.Mode == formula.Reflect {
			period = e.spell("max(period, one)", e.length(length.Shifted(-1).Scaled(2)), e.ints(1))
		}
		places := e.broadcast(op("Mod"), e.spell("place - before", e.arange(c.shape[axis]), e.length(pair[0])), period)
		if c.Mode == formula.Reflect {
			places = e.spell("min(place, period - place)", places, period)
		}
		x = e.gather(x, axis, places)
	}
	return x
}

// resize finds its positions in whole numbers. Resize, which works in floats, may pick a neighbour.
func (e *exporter) resize(c call) value {
	x := c.args[0]
	for axis, to := range c.shape {
		from := x.shape[axis]
		if from == to {
			continue
		}
		place := e.arange(to)
		if c.Mode == formula.Nearest {
			x = e.gather(x, axis, e.spell("place*old / new", place, e.length(from), e.length(to)))
			continue
		}
		var above, below value // of the position's fraction
		if c.AlignCorners {
			above, below = e.spell("place*old", place, e.length(from.Shifted(-1))), e.spell("max(new, one)", e.length(to.Shifted(-1)), e.ints(1))
		} else {
			above, below = e.spell("max(place*step + start, zero)", place, e.length(from.Scaled(2)), e.length(from.Minus(to)), e.ints(0)), e.length(to.Scaled(2))
		}
		first := e.spell("above / below", above, below)
		second := e.spell("min(first + one, end)", first, e.ints(1), e.length(from.Shifted(-1)))
		share := e.spell("rest / below", e.cast(e.spell("above - first*below", above, first, below), e.float), e.cast(below, e.float))
		x = e.spell("a + share*(b - a)", e.gather(x, axis, first), e.reshape(share, append(shapes.Shape{to}, ones(x.last()-axis)...)), e.gather(x, axis, second))
	}
	return x
}

func (e *exporter) unfold(c call) value {
	x, axis := c.args[0], c.Axis()
	starts := e.reshape(e.arange(c.shape[axis]), shapes.Shape{c.shape[axis], of(1)})
	windows := e.gather(x, axis, e.spell("start*step + tap", starts, e.ints(c.Step), e.arange(c.shape.Last())))
	return e.transpose(windows, slices.Concat(axes(0, axis+1), axes(axis+2, len(c.shape)), []int{axis + 1})...)
}

// gather puts the axes of ids, which are in range, in the place of one of x's.
func (g *graph) gather(x value, axis int, ids value) value {
	shape := x.shape.With(axis, ids.shape...)
	if !ids.batched || !x.batched && axis == 0 {
		return g.apply(op("Gather", "axis", x.axis(axis)), shape, x, ids)
	}
	if x.batched {
		return g.reshape(g.gatherAlong(x, axis, g.lyingAlong(ids, axis, len(x.shape))), shape)
	}
	// Gather would leave the batch axis in the middle.
	front := g.gather(g.transpose(x, slices.Concat([]int{axis}, axes(0, axis), axes(axis+1, len(x.shape)))...), 0, ids)
	n := len(ids.shape)
	return g.transpose(front, slices.Concat(axes(n, n+axis), axes(0, n), axes(n+axis, len(shape)))...)
}

// lyingAlong has all of x on one of so many axes.
func (g *graph) lyingAlong(x value, axis, rank int) value {
	return g.reshape(x, ones(rank).With(axis, x.shape.Count()))
}

// gatherAlong is gather where each row has ids of its own.
func (g *graph) gatherAlong(x value, axis int, ids value) value {
	shape, _ := shapes.Broadcast(x.shape.With(axis, of(1)), ids.shape)
	both := g.alike(g.expand(x, shape.With(axis, x.shape[axis])), g.expand(ids, shape))
	return g.apply(op("GatherElements", "axis", both[0].axis(axis)), shape, both...)
}

// checked rounds ids, and puts 0 for those that are not from least to below count, at which ONNX would stop.
func (e *exporter) checked(ids value, least, count shapes.Extent) (safe, valid value) {
	whole := e.spell("round(x)", ids)
	valid = e.broadcast(op("And"), e.spell("x >= least", whole, e.cast(e.length(least), e.float)), e.spell("x < count", whole, e.cast(e.length(count), e.float)))
	return e.cast(e.spell("where(valid, x, 0)", valid, whole), onnxfile.Int64), valid
}

// lookUpRows gives NaN for an id that is below least, or beyond the axis.
func (e *exporter) lookUpRows(x value, axis int, ids value, least shapes.Extent) value {
	safe, valid := e.checked(ids, least, x.shape[axis])
	return e.where(e.reshape(valid, slices.Concat(ids.shape, ones(x.last()-axis))), e.gather(x, axis, safe), e.number(math.NaN()))
}

func (e *exporter) take(c call) value {
	x := c.args[0]
	return e.lookUpRows(x, c.Axis(), c.args[1], x.shape[c.Axis()].Scaled(-1))
}

func (e *exporter) takeAlongAxis(c call) value {
	x, count := c.args[0], c.args[0].shape[c.Axis()]
	safe, valid := e.checked(c.args[1], count.Scaled(-1), count)
	return e.where(valid, e.gatherAlong(x, c.Axis(), safe), e.number(math.NaN()))
}

func (e *exporter) scatterAdd(c call) value {
	x, axis := c.args[0], c.Axis()
	safe, valid := e.checked(e.lyingAlong(c.args[1], axis, len(x.shape)), x.shape[axis].Scaled(-1), x.shape[axis])
	shape := x.shape.With(axis, safe.shape[axis])
	all := e.alike(x, e.expand(safe, shape), e.where(valid, e.reshape(c.args[2], shape), e.number(0)))
	return e.apply(op("ScatterElements", "axis", all[0].axis(axis), "reduction", "add"), x.shape, all...)
}

// scatter finds the last update for each place itself, since ONNX leaves open which of several stands.
func (e *exporter) scatter(c call) value {
	x, axis, rank := c.args[0], c.Axis(), len(c.args[0].shape)
	safe, valid := e.checked(e.flat(c.args[1]), x.shape[axis].Scaled(-1), x.shape[axis])
	places, count := x.shape[axis:axis+1], safe.shape[0]
	all := e.alike(e.expand(e.number(-1), places), safe, e.cast(e.arange(count), e.float))
	last := e.lyingAlong(e.apply(op("ScatterElements", "axis", all[0].axis(0), "reduction", "max"), places, all...), axis, rank)
	updates := e.where(e.reduce("ReduceMin", e.numeric(valid), 0), e.reshape(c.args[2], x.shape.With(axis, count)), e.number(math.NaN()))
	return e.spell("where(last < 0, old, new)", last, x, e.gatherAlong(updates, axis, e.cast(last, onnxfile.Int64)))
}
