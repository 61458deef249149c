package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here replace values by their places. A computed place that is out of range makes all updates NaN,
// and counts as the first. So the rest is not touched, and a state can be updated where it lies.

func (n *node) reduction() string { return n.choice("reduction", "none", "add", "mul", "max", "min") }

func (n *node) scatterElements() tensor {
	x := n.input(0)
	indices, axis := n.ranked(1, x.Rank(), x.Rank()), n.axis(x, 0)
	updates, places := n.shaped(2, indices.Shape...), indices.Unrepeated()
	takesSlices := slices.Equal(draft.With(x.Shape, indices.Shape[axis], axis), indices.Shape) && places.Count() == indices.Shape[axis] && places.Shape[axis] == indices.Shape[axis]
	if takesSlices && !indices.IsConstant() {
		return n.scatterAlong(x, axis, n.offsets(places.Flat(), x.Shape[axis], draft.One), updates, n.reduction())
	}
	return n.scatter(x, x.Rank(), n.elementOffsets(x, indices, axis), updates, n.reduction())
}

func (n *node) scatterND() tensor {
	x, indices := n.input(0), n.ranked(1, 1, draft.MaxRank)
	end := indexedAxes(x, indices, 0)
	if sides := n.gridOf(indices); sides != nil && n.reduction() == "none" && (!indices.IsConstant() || x.Shape[:end].Varies()) {
		var block draft.Shape
		for _, side := range sides {
			block = append(block, side.Count())
		}
		return n.assigned(x, 0, sides, n.input(2).Reshape(append(block, x.Shape[end:]...)...))
	}
	return n.scatter(x, end, n.rowOffsets(indices, x.Shape[:end]), n.input(2), n.reduction())
}

// gridOf lists the places along each axis, if the rows of indices go through all their combinations in order.
// That is how PyTorch writes an assignment to a slice.
func (n *node) gridOf(indices tensor) (sides []tensor) {
	if indices.IsEmpty() {
		return nil
	}
	last := indices.Rank() - 1
	unclaimed := indices.Shape[:last]
	isLong := func(length draft.Extent) bool { return !length.Is(1) }
	for a := range indices.Dim(last) {
		side := indices.At(last, a).Unrepeated()
		if x, ok := side.Uniform(); ok {
			side = n.number(x)
		}
		if along := slices.IndexFunc(side.Shape, isLong); along >= 0 {
			if along != slices.IndexFunc(unclaimed, isLong) || side.Count() != side.Shape[along] {
				return nil
			}
			unclaimed = draft.With(unclaimed, draft.One, along)
		}
		sides = append(sides, side.Flat())
	}
	if slices.ContainsFunc(unclaimed, isLong) {
		return nil
	}
	return sides
}

// assigned is x with a block at some places along each axis from the given one on. It goes an axis at a time,
// so that whole slices move.
func (n *node) assigned(x tensor, axis int, sides []tensor, block tensor) tensor {
	if axis == len(sides) {
		return block
	}
	places, size := sides[axis], x.Shape[axis]
	block = n.assigned(x.Lookup(axis, n.indexing(places, size)), axis+1, sides, block)
	isSettled := func(length draft.Extent) bool { return length.Is(0) || length.Min() > 0 } // no axis may be empty at only some sizes
	if start, ok := places.Run(size); ok && isSettled(start) && isSettled(size.Minus(start).Minus(places.Count())) {
		return x.Overwrite(append(make(draft.Shape, axis), start), block)
	}
	if places = n.offsets(places, size, draft.One); places.IsConstant() {
		return n.scatter(x.Move(axis, 0), 1, places, block.Move(axis, 0), "none").Move(0, axis)
	}
	return x.Scatter(axis, places, block)
}

// scatter puts updates into x, at the places among its first axes that rows counts off.
// Where a place is named twice and there is no reduction, the last update stands.
func (n *node) scatter(x tensor, axes int, rows, updates tensor, reduction string) tensor {
	merged := x.Reshape(slices.Concat(draft.Shape{draft.Count(x.Shape[:axes])}, x.Shape[axes:])...)
	if updates = updates.Reshape(draft.With(merged.Shape, rows.Count(), 0)...); updates.IsEmpty() || x.IsEmpty() {
		return x
	}
	if reduction != "none" || !rows.IsConstant() || merged.Shape[0].Varies() {
		return n.scatterAlong(merged, 0, rows.Flat(), updates, reduction).Reshape(x.Shape...)
	}
	size := merged.Dim(0)
	places := rows.Places(size)
	if corner, sizes, ok := box(places, x.Shape[:axes].Ints()); ok {
		return x.Overwrite(shapes.Fixed(corner...), updates.Reshape(slices.Concat(shapes.Fixed(sizes...), x.Shape[axes:])...))
	}
	n.draft.Reserve(size)
	sources := draft.Axes(size)
	for i, place := range places {
		sources[place] = size + i
	}
	return draft.Concat(0, merged, updates).Take(0, draft.Vector(n.draft, sources)).Reshape(x.Shape...)
}

// scatterAlong has a slice of updates for each of some places along an axis. Those that are out of range must be NaN.
func (n *node) scatterAlong(x tensor, axis int, places, updates tensor, reduction string) tensor {
	if reduction == "none" || updates.IsEmpty() || x.IsEmpty() {
		return x.Scatter(axis, places, updates)
	}
	updates = draft.Compute("where(isnan(places), 0 / 0, updates)", places.Reduce("sum", 0).Reshape(), updates)
	places = draft.Compute("where(isnan(place), 0, place)", places)
	if reduction == "add" {
		return n.exactly(func() tensor { return x.ScatterAdd(axis, places, updates) })
	}
	x, updates = x.Move(axis, 0), updates.Move(axis, 0)
	matrix := flattened(x, 1)
	function, over, neutral := reduction, "a"+reduction, matrix.WithAxis(1)
	if reduction == "mul" {
		function, over, neutral = "*", "prod", n.number(1)
	}
	hits := draft.Call("==", n.draft.Arange(matrix.Shape[0]).WithAxis(1), places)
	chosen := draft.Call("where", hits.WithAxis(2), flattened(updates, 1), neutral)
	return n.exactly(func() tensor { return draft.Call(function, matrix, chosen.Reduce(over, 1).At(1, 0)) }).Reshape(x.Shape...).Move(0, axis)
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
	if cache.Shape[0].Is(1) {
		return cache.Scatter(axis, n.offsets(places, size, draft.One), update)
	}
	first := n.draft.Arange(draft.Count(cache.Shape[:axis])).Reshape(cache.Shape[:axis]...).WithAxis(axis)
	rows := draft.Compute("first * size + place", first, n.length(size), n.offsets(places, size, draft.One))
	return n.scatter(cache, axis+1, rows, update, "none")
}
