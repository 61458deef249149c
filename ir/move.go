package ir

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/ir/graph"
)

// This file lowers the functions that rearrange a value's elements.

func (l *lowering) index(x shaped, ranges []formula.Range) shaped {
	for axis, r := range ranges {
		x = l.slice(x, axis, r)
	}
	return x
}

func (l *lowering) transpose(c call) *graph.Value {
	dims := make([]graph.Dim, len(c.Axes))
	for i, d := range graph.Dims(c.shape...) {
		dims[c.Axes[i]] = d
	}
	return l.onto(c.args[0], dims...)
}

func (l *lowering) tile(c call) *graph.Value {
	x := c.args[0]
	for axis, size := range c.shape {
		x = l.tiled(x, axis, size/x.shape[axis])
	}
	return x.Value
}

// tiled is count copies of x, end to end along an axis.
func (l *lowering) tiled(x shaped, axis, count int) shaped {
	return l.merged(x, axis, l.inner(count), x.dims()[axis])
}

// merged makes one axis of two, in the place of an axis of x.
func (l *lowering) merged(x shaped, axis int, outer, inner graph.Dim) shaped {
	shape := x.shape.With(axis, outer.Size*inner.Size)
	return shaped{l.Reshape(x.Value, []graph.Dim{outer, inner}, graph.Dims(shape...)[axis:axis+1]), shape}
}

func (l *lowering) resize(c call) *graph.Value {
	x := c.args[0]
	for _, axis := range resizingOrder(x.shape, c.shape) {
		switch from, size := x.shape[axis], c.shape[axis]; {
		case c.Mode == formula.Nearest && size%from == 0:
			x = l.merged(x, axis, x.dims()[axis], l.inner(size/from))
		case c.Mode == formula.Nearest:
			x = l.picked(x, axis, tabulate(size, func(i int) float64 { return float64(i * from / size) }))
		default:
			x = l.interpolated(x, axis, size, c.AlignCorners)
		}
	}
	return x.Value
}

// resizingOrder has the last axes, whose elements may have to go one by one, meet the smallest image:
// they shrink last, and grow first.
func resizingOrder(from, to []int) []int {
	var shrinking, growing []int
	for axis := range to {
		if to[axis] < from[axis] {
			shrinking = append(shrinking, axis)
		} else if to[axis] > from[axis] {
			growing = slices.Insert(growing, 0, axis)
		}
	}
	return append(shrinking, growing...)
}

func tabulate(size int, f func(i int) float64) []float64 {
	table := make([]float64, size)
	for i := range table {
		table[i] = f(i)
	}
	return table
}

// picked has the given positions along an axis of x.
func (l *lowering) picked(x shaped, axis int, positions []float64) shaped {
	result, rows := shaped{shape: x.shape.With(axis, len(positions))}, l.inner(x.shape[axis])
	result.Value = l.GatherWithin(l.Rename(x.Value, x.dims()[axis].Axis, rows.Axis), rows, l.Table(result.over(axis), positions))
	return result
}

func (l *lowering) interpolated(x shaped, axis, size int, alignCorners bool) shaped {
	from := x.shape[axis]
	position := func(i int) float64 {
		if alignCorners {
			return float64(i*(from-1)) / float64(max(size-1, 1))
		}
		return min(max(float64((2*i+1)*from-size)/float64(2*size), 0), float64(from-1))
	}
	below := l.picked(x, axis, tabulate(size, func(i int) float64 { return math.Floor(position(i)) }))
	above := l.picked(x, axis, tabulate(size, func(i int) float64 { return math.Ceil(position(i)) }))
	share := l.Table(below.over(axis), tabulate(size, func(i int) float64 { return position(i) - math.Floor(position(i)) }))
	return shaped{l.Add(below.Value, l.Mul(share, l.Sub(above.Value, below.Value))), below.shape}
}

func (l *lowering) pad(c call) *graph.Value {
	x := c.args[0]
	if c.Mode == formula.Constant {
		return l.padded(x, c.Padding, c.Fill).Value
	}
	for axis, pair := range c.Padding {
		parts := []shaped{x}
		if pair[0] > 0 {
			parts = slices.Insert(parts, 0, l.beyond(x, axis, c.Mode, -pair[0], pair[0]))
		}
		if pair[1] > 0 {
			parts = append(parts, l.beyond(x, axis, c.Mode, x.shape[axis], pair[1]))
		}
		x = l.concat(axis, parts...)
	}
	return x.Value
}

// beyond is count positions from start on, all before x or all after it, as a mode of padding continues x.
func (l *lowering) beyond(x shaped, axis int, mode formula.Mode, start, count int) shaped {
	size := x.shape[axis]
	if mode == formula.Edge {
		return l.slice(x, axis, formula.Range{Start: min(max(start, 0), size-1), Count: count})
	}
	period := x
	if mode == formula.Reflect && size > 2 {
		period = l.concat(axis, x, l.slice(x, axis, formula.Range{Start: size - 2, Step: -1, Count: size - 2}))
	}
	length := period.shape[axis]
	start = (start%length + length) % length
	return l.slice(l.tiled(period, axis, (start+count+length-1)/length), axis, formula.Range{Start: start, Step: 1, Count: count})
}

func (l *lowering) unfold(c call) *graph.Value {
	dims := graph.Dims(c.shape...)
	indices := alongEach(dims[:len(dims)-1])
	indices[c.Axis()] = indices[c.Axis()].Times(c.Step).Plus(graph.Along(last))
	return l.at(c.args[0], dims, indices...)
}

// fromFront rounds ids, and turns those that count from the end of an axis into ones that count from its start.
func (l *lowering) fromFront(ids *graph.Value, axis graph.Dim) *graph.Value {
	whole := l.Apply(graph.Round, ids)
	return l.IfLess(whole, l.Const(0), l.Add(whole, l.Const(float64(axis.Size))), whole)
}

func (l *lowering) take(c call) *graph.Value {
	x, ids, axis := c.args[0], c.args[1], c.Axis()
	dims, rows, end := graph.Dims(c.shape...), l.inner(x.shape[axis]), axis+len(ids.shape)
	table := l.onto(x, slices.Concat(dims[:axis], []graph.Dim{rows}, dims[end:])...)
	return l.Gather(table, rows, l.fromFront(l.onto(ids, dims[axis:end]...), rows))
}

func (l *lowering) takeAlongAxis(c call) *graph.Value {
	x, rows := c.args[0], l.inner(c.args[0].shape[c.Axis()])
	return l.Gather(l.Rename(x.Value, x.dims()[c.Axis()].Axis, rows.Axis), rows, l.fromFront(c.args[1].Value, rows))
}

func (l *lowering) scatterAdd(c call) *graph.Value {
	x, ids, updates, axis := c.args[0], c.args[1], c.args[2], c.Axis()
	dims, each := x.dims(), l.inners(ids.shape)
	values := l.onto(updates, slices.Concat(dims[:axis], each, dims[axis+1:])...)
	return l.Add(x.Value, l.Scatter(values, graph.NewShape(each...), dims[axis], l.fromFront(l.onto(ids, each...), dims[axis])))
}
