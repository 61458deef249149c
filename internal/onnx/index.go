package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here pick values by their places. Constant places fold away, and so most
// become slices; a computed place that is out of range gives NaN.

func (n *node) gather() tensor { return n.pick(n.input(0), n.axis(n.input(0), 0), n.input(1)) }

// offsets turns places along an axis of the given size into distances, and those out of range into NaN.
func (n *node) offsets(places tensor, size, stride draft.Extent) tensor {
	if places.IsConstant() && !size.Varies() {
		return draft.Call("*", draft.Vector(n.draft, places.Places(size.Int())).Reshape(places.Shape...), n.length(stride))
	}
	return draft.Compute("where((at >= -size) * (at < size), where(at < 0, at + size, at) * stride, 0 / 0)", n.indexing(places, size), n.length(size), n.length(stride))
}

// elementOffsets gives the place in all of x of each element that indices names along an axis.
func (n *node) elementOffsets(x, indices tensor, axis int) tensor {
	strides := draft.Strides(x.Shape)
	total := n.offsets(indices, x.Shape[axis], strides[axis])
	for _, a := range otherAxes(x, indices, axis) {
		total = draft.Compute("total + place * stride", total, n.places(indices.Shape, a), n.length(strides[a]))
	}
	return total
}

// otherAxes lists those along which each element of indices is for its own place in x.
func otherAxes(x, indices tensor, axis int) []int {
	axes := draft.Without(x.Rank(), axis)
	if slices.ContainsFunc(axes, func(a int) bool { return !indices.Shape[a].AtMost(x.Shape[a]) }) {
		refuse("its indices of the shape %v reach beyond the shape %v", indices.Shape, x.Shape)
	}
	return axes
}

func (n *node) gatherElements() tensor {
	x := n.input(0)
	return n.takeAlong(x, n.ranked(1, x.Rank(), x.Rank()), n.axis(x, 0))
}

func (n *node) takeAlong(x, indices tensor, axis int) tensor {
	if indices.IsSymbolic() || x.IsSymbolic() || x.IsEmpty() || indices.IsEmpty() {
		return n.pick(x.Flat(), 0, n.elementOffsets(x, indices, axis))
	}
	for _, a := range otherAxes(x, indices, axis) {
		x = x.Between(a, draft.Zero, indices.Shape[a])
	}
	return x.TakeAlong(axis, n.indexing(indices, x.Shape[axis]))
}

// rowOffsets gives the number, in row-major order, of the place in a shape that each row of indices names.
func (n *node) rowOffsets(indices tensor, shape draft.Shape) tensor {
	last := indices.Rank() - 1
	total := n.draft.Full(indices.Shape[:last], 0)
	for a, stride := range draft.Strides(shape) {
		total = draft.Call("+", total, n.offsets(indices.At(last, a), shape[a], stride))
	}
	return total
}

// indexedAxes is the end of the axes of x that the rows of indices name, from the axis first on.
func indexedAxes(x, indices tensor, first int) int {
	end := first + indices.Dim(indices.Rank()-1)
	if first < 0 || first >= indices.Rank() || end > x.Rank() || !slices.Equal(x.Shape[:first], indices.Shape[:first]) {
		refuse("its indices of the shape %v do not fit the shape %v", indices.Shape, x.Shape)
	}
	return end
}

func (n *node) gatherND() tensor {
	x, indices, batch := n.input(0), n.ranked(1, 1, draft.MaxRank), n.integer("batch_dims", 0)
	end := indexedAxes(x, indices, batch)
	rows := n.rowOffsets(indices, x.Shape[batch:end])
	first := n.draft.Arange(draft.Count(x.Shape[:batch])).Reshape(draft.With(rows.Shape, draft.One, draft.Axes(rows.Rank())[batch:]...)...)
	rows = draft.Compute("row + first * count", rows, first, n.length(draft.Count(x.Shape[batch:end])))
	return n.pick(x.Reshape(slices.Concat(draft.Shape{draft.Count(x.Shape[:end])}, x.Shape[end:])...), 0, rows)
}

func (n *node) oneHot() tensor {
	ids, depth, values := n.input(0), whole(math.Trunc(n.scalar(n.input(1)))), n.shaped(2, shapes.Of(2))
	axis := index(n.integer("axis", -1), ids.Rank()+1)
	if n.dtype(0).IsFloat() {
		ids = draft.Call("trunc", ids)
	}
	if n.opset() >= 11 && !ids.NonNegative() {
		ids = draft.Compute("where(id < 0, id + depth, id)", ids, n.count(depth))
	}
	n.give(0, n.dtype(2))
	classes := lyingAlong(n.draft.Count(depth), axis, ids.Rank()+1)
	return draft.Compute("where(id == class, on, off)", ids.WithAxis(axis), classes, values.At(0, 1), values.At(0, 0))
}

func (n *node) reverseSequence() tensor {
	x := n.filled(0, 2, draft.MaxRank)
	time := index(n.integer("time_axis", 0), 2)
	if n.integer("batch_axis", 1) != 1-time {
		refuse("its batch_axis and time_axis must be 0 and 1")
	}
	return n.reversed(x, time, n.shaped(1, x.Shape[1-time]))
}

// reversed turns round the start of each sequence. Of the first two axes of x, one is time and the other counts sequences.
func (n *node) reversed(x tensor, time int, lengths tensor) tensor {
	if n.isAll(lengths, x.Shape[time]) {
		return x.Flip(time)
	}
	steps := draft.Compute("where(t < length, length - 1 - t, t)", n.places(x.Shape[:2], time), lyingAlong(lengths, 1-time, 2))
	rows := x.Reshape(slices.Concat(draft.Shape{x.Shape[0].Times(x.Shape[1])}, x.Shape[2:])...)
	return rows.Take(0, n.elementOffsets(steps, steps, time))
}

// isAll reports whether each of the lengths is surely the given one.
func (n *node) isAll(lengths tensor, length draft.Extent) bool {
	return draft.Call("==", lengths, n.length(length)).Is(1)
}
