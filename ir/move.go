package ir

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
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
		count, _ := size.Over(x.shape[axis])
		x = l.tiled(x, axis, count)
	}
	return x.Value
}

// tiled is count copies of x, end to end along an axis.
func (l *lowering) tiled(x shaped, axis int, count shapes.Extent) shaped {
	return l.merged(x, axis, l.inner(count), x.dims()[axis])
}

// merged makes one axis of two, in the place of an axis of x.
func (l *lowering) merged(x shaped, axis int, outer, inner graph.Dim) shaped {
	shape := x.shape.With(axis, outer.Size.Times(inner.Size))
	return shaped{l.Reshape(x.Value, []graph.Dim{outer, inner}, graph.Dims(shape...)[axis:axis+1]), shape}
}

func (l *lowering) pad(c call) *graph.Value {
	x := c.args[0]
	if c.Mode == formula.Constant {
		return l.padded(x, c.Padding, c.Fill).Value
	}
	for axis, pair := range c.Padding {
		parts := []shaped{x}
		if !pair[0].Is(0) {
			parts = slices.Insert(parts, 0, l.beyond(x, axis, c.Mode, pair[0].Scaled(-1), pair[0]))
		}
		if !pair[1].Is(0) {
			parts = append(parts, l.beyond(x, axis, c.Mode, x.shape[axis], pair[1]))
		}
		x = l.concat(axis, parts...)
	}
	return x.Value
}

// beyond is count positions from start on, all before x or all after it, as a mode of padding continues x.
func (l *lowering) beyond(x shaped, axis int, mode formula.Mode, start, count shapes.Extent) shaped {
	size := x.shape[axis]
	switch {
	case mode == formula.Edge && start == size:
		return l.slice(x, axis, formula.Range{Start: size.Shifted(-1), Count: count})
	case mode == formula.Edge:
		return l.slice(x, axis, formula.Range{Count: count})
	case size.Varies() || count.Varies():
		return l.picked(x, axis, count, func(places graph.Dim) *graph.Value {
			place := l.Add(l.Length(start), l.Iota(places))
			if mode == formula.Wrap {
				return l.wrapped(place, l.Length(size))
			}
			period := l.atLeast(1, l.Length(size.Shifted(-1).Scaled(2)))
			place = l.wrapped(place, period)
			return l.Apply(graph.Min, place, l.Sub(period, place))
		})
	}
	period := x
	if mode == formula.Reflect && size.Int() > 2 {
		period = l.concat(axis, x, l.slice(x, axis, formula.Range{Start: size.Shifted(-2), Step: -1, Count: size.Shifted(-2)}))
	}
	length := period.shape[axis].Int()
	start = start.Mod(length)
	return l.slice(l.tiled(period, axis, start.Plus(count).CeilDiv(length)), axis, formula.Range{Start: start, Step: 1, Count: count})
}

// wrapped is a place, which may be negative, within a period.
func (l *lowering) wrapped(place, period *graph.Value) *graph.Value {
	return l.Apply(graph.Mod, l.Add(l.Apply(graph.Mod, place, period), period), period)
}

// picked has so many positions along an axis of x, which must be whole and in range.
func (l *lowering) picked(x shaped, axis int, count shapes.Extent, positions func(places graph.Dim) *graph.Value) shaped {
	result, rows := shaped{shape: x.shape.With(axis, count)}, l.inner(x.shape[axis])
	result.Value = l.GatherWithin(l.Rename(x.Value, x.dims()[axis].Axis, rows.Axis), rows, positions(result.dims()[axis]))
	return result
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
	return l.IfLess(whole, l.Const(0), l.Add(whole, l.Length(axis.Size)), whole)
}

func (l *lowering) take(c call) *graph.Value {
	x, ids, axis := c.args[0], c.args[1], c.Axis()
	dims, rows, end := graph.Dims(c.shape...), l.inner(x.shape[axis]), axis+len(ids.shape)
	l.expectIDs(ids.Value, IDRange{rows.Size.Scaled(-1), rows.Size})
	table := l.onto(x, slices.Concat(dims[:axis], []graph.Dim{rows}, dims[end:])...)
	return l.gather(table, rows, l.fromFront(l.onto(ids, dims[axis:end]...), rows))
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

func (l *lowering) scatter(c call) *graph.Value {
	x, ids, axis := c.args[0], l.flat(c.args[1]), c.Axis()
	dims, turns := x.dims(), l.inner(ids.shape[0])
	updates := l.reshape(c.args[2], x.shape.With(axis, turns.Size))
	values := l.onto(updates, slices.Concat(dims[:axis], []graph.Dim{turns}, dims[axis+1:])...)
	return l.Overwrite(x.Value, values, turns, dims[axis], l.fromFront(l.onto(ids, turns), dims[axis]))
}
