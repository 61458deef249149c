package onnx

import (
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A stream reads pe[n:n+2] or arange(n, n+2). The places are computed, but their number is constant.

// steps is the places from start up to end, which must lie a constant distance apart.
func (n *node) steps(start, end tensor, step int) tensor {
	distance, ok := end.Beyond(start)
	if !ok {
		n.lengths(start)
		n.lengths(end)
		refuse("its start and its end must be one number each")
	}
	if step == 0 {
		refuse("its step is 0")
	}
	offsets := n.draft.Arange(draft.Max(shapes.Steps(draft.Zero, distance, step), draft.Zero))
	return n.draft.In(integerOf(onnxfile.Int64), func() tensor {
		return draft.Compute("start + i * step", start.Reshape(), offsets, n.count(step))
	})
}

// sliceAt is a slice whose bounds are computed. Where the model's would be cut short by an end of the axis, it has NaN.
func (n *node) sliceAt(t tensor, axis int, start, end tensor, step int) tensor {
	places, size := n.steps(start, end, step), t.Shape[axis]
	if places.IsEmpty() {
		return t.Part(axis, 0, 0)
	}
	n.indexing(places, size)
	if !start.NonNegative() || !end.NonNegative() {
		// One bound from the start and one from the end are not that far apart.
		places = draft.Compute("where((start < 0) == (end < 0), places, size)", start.Reshape(), end.Reshape(), places, n.length(size))
	}
	return n.pick(t, axis, places)
}
