package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here have weights that ONNX Runtime's quantisers have packed.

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
func (n *node) byBlocks(q tensor, integer draft.Integer, axis int, scale, zero tensor) tensor {
	block := n.positive("block_size", 128)
	blocks := q.Shape[axis].CeilDiv(block)
	if scale = scale.Reshape(draft.With(q.Shape, blocks, axis)...); zero.Rank() > 0 {
		zero = zero.Between(axis, draft.Zero, blocks)
	}
	each := func(t tensor) tensor {
		return repeatEach(t.Broadcast(scale.Shape), axis, min(block, q.Dim(axis))).Part(axis, 0, q.Dim(axis))
	}
	return q.Dequantized(integer, each(zero), each(scale))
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
	weight := n.byBlocks(n.unpacked(rows(1), bits).Part(1, 0, links), draft.Integer{Bits: bits}, 1, n.input(2), zero)
	return draft.Dense(n.ranked(0, 1, draft.MaxRank), weight, n.maybe(5, shapes.Of(units)))
}

func (n *node) gatherBlockQuantized() tensor {
	q, zero := n.filled(0, 1, draft.MaxRank), n.optional(3, 0)
	if n.has(3) {
		zero = n.ranked(3, q.Rank(), q.Rank())
	}
	integer, bits := integerOf(n.dtype(0)), n.integer("bits", 4)
	if n.dtype(0) == onnxfile.Uint8 {
		integer.Bits = bits
	}
	if n.dtype(0) == onnxfile.Uint8 && n.has(3) {
		if q, zero = n.unpacked(q, bits), n.unpacked(zero, bits); zero.Len() != n.input(2).Len() {
			refuse("its zero points do not fill whole bytes, and it is not defined how those are packed; quantise it symmetrically")
		}
	} else if n.dtype(0) == onnxfile.Uint8 {
		q, zero = n.unpacked(q, bits), n.number(math.Ldexp(1, bits-1))
	}
	axis := index(n.integer("gather_axis", 0), q.Rank())
	n.give(0, n.dtype(2))
	return n.byBlocks(q, integer, index(n.integer("quantize_axis", 1), q.Rank()), n.input(2), zero).Take(axis, n.indexing(n.input(1), q.Shape[axis]))
}

// The values of bitsandbytes' floats of 4 bits, and of QLoRA's normal floats, by their codes.
var fourBitFloats = [2][16]float32{
	{0, 1. / 192, 2. / 3, 1, 1. / 3, 0.5, 1. / 6, 0.25, 0, -1. / 192, -2. / 3, -1, -1. / 3, -0.5, -1. / 6, -0.25},
	{
		-1, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453, -0.28444138169288635, -0.18477343022823334, -0.09105003625154495, 0,
		0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224, 0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1,
	},
}

// matMulBnb4 widens its weights, which are no whole numbers. Their blocks run on from row to row.
func (n *node) matMulBnb4() tensor {
	links, units, kind := n.positive("K", 0), n.positive("N", 0), n.integer("quant_type", -1)
	if kind != 0 && kind != 1 || n.integer("transB", 1) == 0 || n.dtype(1) != onnxfile.Uint8 || !n.input(1).IsConstant() {
		refuse("its weights must be constant bytes, transposed, and of the quant_type 0 or 1")
	}
	codes := n.input(1).Spread(2, func(x float64, i int) float64 { return float64(fourBitFloats[kind][int(x)>>(4-4*i)&15]) })
	weight := n.byBlocks(codes.Flat().Part(0, 0, units*links), draft.Integer{}, 0, n.input(2), n.number(0))
	return draft.Dense(n.ranked(0, 1, draft.MaxRank), weight.Shaped(units, links), tensor{})
}
