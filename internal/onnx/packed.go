package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here have weights that ONNX Runtime's quantisers have packed. Those are widened to floats.

// unpacked splits each byte along the last axis into numbers of the given bits, the lowest first.
func (n *node) unpacked(bytes tensor, bits int) tensor {
	if bits != 2 && bits != 4 && bits != 8 || !bytes.IsConstant() {
		refuse("its weights must be constant, and have 2, 4 or 8 bits")
	}
	last := bytes.Rank() - 1
	return bytes.Spread(8/bits, func(x float64, i int) float64 { return float64(int(x) >> (i * bits) & (1<<bits - 1)) }).
		Reshape(draft.With(bytes.Shape, bytes.Shape[last].Scaled(8/bits), last)...)
}

// byBlocks dequantises a constant whose blocks along an axis each have a scale and a zero point.
func (n *node) byBlocks(q tensor, axis int, scale, zero tensor) tensor {
	block := n.positive("block_size", 128)
	blocks := q.Shape[axis].CeilDiv(block)
	if scale = scale.Reshape(draft.With(q.Shape, blocks, axis)...); zero.Rank() > 0 {
		zero = zero.Between(axis, draft.Zero, blocks)
	}
	each := func(t tensor) tensor {
		return repeatEach(t.Broadcast(scale.Shape), axis, min(block, q.Dim(axis))).Part(axis, 0, q.Dim(axis))
	}
	return q.Rescaled(each(zero), each(scale))
}

func (n *node) matMulNBits() tensor {
	links, units, bits := n.positive("K", 0), n.positive("N", 0), n.integer("bits", 4)
	if n.has(4) {
		refuse("its weights are reordered by g_idx; quantise the model without act_order")
	}
	rows := func(i int) tensor { return n.input(i).Shaped(units, n.input(i).Len()/units) }
	zero := n.number(math.Ldexp(1, bits-1))
	switch {
	case n.has(3) && n.dtype(3) == onnxfile.Uint8:
		zero = n.unpacked(rows(3), bits)
	case n.has(3):
		zero = rows(3)
	}
	weight := n.byBlocks(n.unpacked(rows(1), bits).Part(1, 0, links), 1, n.input(2), zero)
	return draft.Dense(n.ranked(0, 1, draft.MaxRank), weight, n.maybe(5, shapes.Of(units)))
}

func (n *node) gatherBlockQuantized() tensor {
	q, zero := n.filled(0, 1, draft.MaxRank), n.optional(3, 0)
	if n.has(3) {
		zero = n.ranked(3, q.Rank(), q.Rank())
	}
	if bits := n.integer("bits", 4); n.dtype(0) == onnxfile.Uint8 && n.has(3) {
		if q, zero = n.unpacked(q, bits), n.unpacked(zero, bits); zero.Len() != n.input(2).Len() {
			refuse("its zero points do not fill whole bytes, and it is not defined how those are packed; quantise it symmetrically")
		}
	} else if n.dtype(0) == onnxfile.Uint8 {
		q, zero = n.unpacked(q, bits), n.number(math.Ldexp(1, bits-1))
	}
	axis := index(n.integer("gather_axis", 0), q.Rank())
	n.give(0, n.dtype(2))
	return n.byBlocks(q, index(n.integer("quantize_axis", 1), q.Rank()), n.input(2), zero).Take(axis, n.indexing(n.input(1), q.Shape[axis]))
}

// quantizedLSTM leaves out the rounding of the input and the hidden state, which ONNX Runtime does only for speed.
func (n *node) quantizedLSTM() []tensor {
	weight := func(i, scale int) *value {
		q := n.filled(i, 3, 3)
		perUnit := func(i int) tensor { return n.input(i).Shaped(q.Dim(0), 1, n.input(i).Len()/q.Dim(0)) }
		return &value{tensor: q.Rescaled(perUnit(scale+1), perUnit(scale)).Transposed(), dtype: onnxfile.Float32}
	}
	inner := &node{Node: n.Node, scope: n.scope, reads: slices.Clone(n.reads)}
	inner.reads[1], inner.reads[2] = weight(1, 8), weight(2, 10)
	return inner.lstm()
}
