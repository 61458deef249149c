package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here pick or replace values by their places. Constant places fold away, and so most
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
	for _, a := range draft.Without(x.Rank(), axis) {
		if !indices.Shape[a].AtMost(x.Shape[a]) {
			refuse("its indices of the shape %v reach beyond the shape %v", indices.Shape, x.Shape)
		}
		total = draft.Compute("total + place * stride", total, n.places(indices.Shape, a), n.length(strides[a]))
	}
	return total
}

func (n *node) gatherElements() tensor {
	x := n.input(0)
	return n.takeAlong(x, n.ranked(1, x.Rank(), x.Rank()), n.axis(x, 0))
}

func (n *node) takeAlong(x, indices tensor, axis int) tensor {
	return n.pick(x.Flat(), 0, n.elementOffsets(x, indices, axis))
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

func (n *node) reduction() string { return n.choice("reduction", "none", "add", "mul", "max", "min") }

func (n *node) scatterElements() tensor {
	x := n.input(0)
	indices := n.ranked(1, x.Rank(), x.Rank())
	return n.scatter(x, x.Rank(), n.elementOffsets(x, indices, n.axis(x, 0)), n.shaped(2, indices.Shape...), n.reduction())
}

func (n *node) scatterND() tensor {
	x, indices := n.input(0), n.ranked(1, 1, draft.MaxRank)
	end := indexedAxes(x, indices, 0)
	return n.scatter(x, end, n.rowOffsets(indices, x.Shape[:end]), n.input(2), n.reduction())
}

// scatter puts updates into x, at the places among its first axes that rows counts off.
// Where a place is named twice and there is no reduction, the last update stands.
func (n *node) scatter(x tensor, axes int, rows, updates tensor, reduction string) tensor {
	y := n.scattered(x, axes, rows, updates, reduction)
	return draft.Compute("where(isnan(places), 0 / 0, y)", rows.Flat().Reduce("sum", 0).Reshape(), y)
}

// scattered is scatter, but passes over a place that is NaN.
func (n *node) scattered(x tensor, axes int, rows, updates tensor, reduction string) tensor {
	matrix, count := flattened(x, axes), rows.Count()
	if updates = updates.Reshape(count, matrix.Shape[1]); updates.IsEmpty() || x.IsEmpty() {
		return x
	}
	switch {
	case reduction == "add":
		return n.exactly(func() tensor { return matrix.ScatterAdd(rows, updates) }).Reshape(x.Shape...)
	case reduction == "none" && rows.IsConstant() && !matrix.Shape[0].Varies():
		size := matrix.Dim(0)
		places := rows.Places(size)
		if corner, sizes, ok := box(places, x.Shape[:axes].Ints()); ok {
			return x.Overwrite(shapes.Fixed(corner...), updates.Reshape(slices.Concat(shapes.Fixed(sizes...), x.Shape[axes:])...))
		}
		n.draft.Reserve(size)
		sources := draft.Axes(size)
		for i, place := range places {
			sources[place] = size + i
		}
		return draft.Concat(0, matrix, updates).Take(0, draft.Vector(n.draft, sources)).Reshape(x.Shape...)
	}
	hits := draft.Call("==", n.draft.Arange(matrix.Shape[0]).WithAxis(1), rows.Flat())
	if reduction == "none" {
		last := draft.Compute("where(hit, update, -1)", hits, n.draft.Arange(count)).Reduce("amax", 1)
		return draft.Compute("where(last < 0, old, new)", last, matrix, updates.Take(0, last.Flat())).Reshape(x.Shape...)
	}
	function, over, neutral := reduction, "a"+reduction, matrix.WithAxis(1)
	if reduction == "mul" {
		function, over, neutral = "*", "prod", n.number(1)
	}
	chosen := draft.Call("where", hits.WithAxis(2), updates, neutral)
	return n.exactly(func() tensor { return draft.Call(function, matrix, chosen.Reduce(over, 1).At(1, 0)) }).Reshape(x.Shape...)
}

// box gives the corner and the sizes of the block of a shape that places runs through in order, if it does.
func box(places, shape []int) (corner, sizes []int, ok bool) {
	strides := draft.Strides(shapes.Fixed(shape...)).Ints()
	for a, stride := range strides {
		first, last := places[0]/stride%shape[a], places[len(places)-1]/stride%shape[a]
		corner, sizes = append(corner, first), append(sizes, max(0, last-first+1))
	}
	if draft.Size(sizes) != len(places) {
		return nil, nil, false
	}
	for i, place := range places {
		for a, size := range slices.Backward(sizes) {
			place -= (corner[a] + i%size) * strides[a]
			i /= size
		}
		if place != 0 {
			return nil, nil, false
		}
	}
	return corner, sizes, true
}

func (n *node) tensorScatter() tensor {
	cache := n.filled(0, 2, draft.MaxRank)
	axis, update := n.axis(cache, -2), n.filled(1, cache.Rank(), cache.Rank())
	size, count := cache.Shape[axis], update.Shape[axis]
	if axis == 0 || !count.AtMost(size) || !slices.Equal(draft.With(update.Shape, size, axis), cache.Shape) {
		refuse("an update of the shape %v does not fit a cache of %v along axis %d", update.Shape, cache.Shape, axis)
	}
	start := fitting(n.optional(2, 0), cache.Shape[:1])
	text := "start + i"
	if n.choice("mode", "linear", "circular") == "circular" {
		text = "mod(start + i, size)"
	}
	places := n.draft.In(integerOf(onnxfile.Int64), func() tensor {
		return draft.Compute(text, lyingAlong(start, 0, axis+1), n.draft.Arange(count), n.length(size))
	})
	first := n.draft.Arange(draft.Count(cache.Shape[:axis])).Reshape(cache.Shape[:axis]...).WithAxis(axis)
	rows := draft.Compute("first * size + place", first, n.length(size), n.offsets(places, size, draft.One))
	return n.scatter(cache, axis+1, rows, update, "none")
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
