package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// A stream reads pe[n:n+2] or arange(n, n+2). The places are computed, but their number is constant.

// steps is the places from start up to end, which must lie a constant distance apart.
func (n *node) steps(start, end tensor, step float64) tensor {
	distance, ok := end.Beyond(start)
	if !ok {
		n.known(start)
		n.known(end)
		refuse("its start and its end must be one number each")
	}
	offsets := n.draft.Table([]int{whole(max(0, math.Ceil(distance/step)))}, func(i int) float64 { return float64(i) * step })
	return n.draft.In(integerOf(onnxfile.Int64), func() tensor { return draft.Call("+", start.Reshape(), offsets) })
}

// sliceAt is a slice whose bounds are computed. Where the model's would be cut short by an end of the axis, it has NaN.
func (n *node) sliceAt(t tensor, axis int, start, end tensor, step int) tensor {
	places, size := n.steps(start, end, float64(step)), t.Shape[axis]
	if places.Len() == 0 {
		return t.Part(axis, 0, 0)
	}
	n.indexing(places, size)
	if !start.NonNegative() || !end.NonNegative() {
		// One bound from the start and one from the end are not that far apart.
		places = draft.Compute("where((start < 0) == (end < 0), places, size)", start.Reshape(), end.Reshape(), places, n.count(size))
	}
	return n.pick(t, axis, places)
}
