package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A quantised model runs in floats, with its own roundings.

// spread lays a scale or a zero point over x: one for all, one along an axis, or one for each block along it.
func (n *node) spread(parameter, x tensor) tensor {
	if parameter.IsLone() {
		return parameter.Reshape()
	}
	axis, block := n.axis(x, 1), n.integer("block_size", 0)
	if block < 1 {
		return fitting(lyingAlong(parameter, axis, x.Rank()), x.Shape)
	}
	if !slices.Equal(parameter.Shape, draft.With(x.Shape, x.Shape[axis].CeilDiv(block), axis)) {
		refuse("the shape %v does not have a value for each block of %d in %v", parameter.Shape, block, x.Shape)
	}
	return repeatEach(parameter, axis, min(block, x.Shape[axis].Max())).Between(axis, draft.Zero, x.Shape[axis])
}

// repeatEach has each place along an axis several times in a row.
func repeatEach(t tensor, axis, times int) tensor {
	single := t.WithAxis(axis + 1)
	return single.Broadcast(draft.With(single.Shape, shapes.Of(times), axis+1)).Reshape(draft.With(t.Shape, t.Shape[axis].Scaled(times), axis)...)
}

// quantized is the whole number of a type that stands for x. It is bounded before zero is added, so
// that a dequantisation with the same zero takes that away again.
func (n *node) quantized(x, scale, zero tensor, to onnxfile.Type) tensor {
	if n.give(0, to); !to.IsNumber() || to.IsFloat() || to.IsSmallFloat() {
		refuse("it quantises to %v, and nngen only to whole numbers", to)
	}
	if scale.IsConstant() && !scale.All(func(s float64) bool { return s != 0 && math.Abs(s) < math.Inf(1) }) {
		refuse("its scale is zero, infinite or NaN, and so its result is not defined; quantise the model again without this node")
	}
	span := integerOf(to).Range()
	steps := n.typed(draft.Call("/", x, scale), onnxfile.Float32).tensor
	return draft.Compute("clip(round(steps), low - zero, high - zero) + zero", steps, n.number(span.Low), zero, n.number(span.High))
}

func (n *node) quantize() tensor {
	x, to := n.input(0), onnxfile.Type(n.integer("output_dtype", 0))
	switch {
	case n.has(2):
		to = n.dtype(2)
	case to == onnxfile.Undefined:
		to = onnxfile.Uint8
	}
	return n.quantized(x, n.spread(n.input(1), x), n.spread(n.optional(2, 0), x), to)
}

func (n *node) dequantize() tensor {
	x, to := n.input(0), onnxfile.Type(n.integer("output_dtype", 0))
	if to == onnxfile.Undefined {
		to = n.dtype(1)
	}
	n.give(0, to)
	return draft.Call("*", x.LessWhole(n.spread(n.optional(2, 0), x)), n.spread(n.input(1), x))
}

func (n *node) dynamicQuantize() []tensor {
	x := n.filled(0, 0, draft.MaxRank)
	low := draft.Compute("min(x, 0)", x.Flat().Reduce("amin", 0).Reshape())
	span := draft.Compute("max(x, 0) - low", x.Flat().Reduce("amax", 0).Reshape(), low)
	scale := draft.Compute("where(span == 0, 1, span / 255)", span)
	zero := draft.Compute("round(clip(-low / scale, 0, 255))", low, scale)
	n.give(2, onnxfile.Uint8)
	return []tensor{n.quantized(x, scale, zero, onnxfile.Uint8), scale, zero}
}

// perRow lays a vector of parameters along the rows of the left matrix of a product.
func perRow(parameter tensor) tensor {
	if parameter.Rank() == 1 && !parameter.IsLone() {
		return parameter.WithAxis(1)
	}
	return scalarIfLone(parameter)
}

func scalarIfLone(t tensor) tensor {
	if t.IsLone() {
		return t.Reshape()
	}
	return t
}

func (n *node) matMulInteger() tensor {
	return draft.MatMul(n.input(0).LessWhole(perRow(n.optional(2, 0))), n.input(1).LessWhole(scalarIfLone(n.optional(3, 0))))
}

func (n *node) quantizedMatMul() tensor {
	a := draft.Call("*", n.input(0).LessWhole(perRow(n.input(2))), perRow(n.input(1)))
	b := draft.Call("*", n.input(3).LessWhole(scalarIfLone(n.input(5))), scalarIfLone(n.input(4)))
	return n.quantized(draft.MatMul(a, b), perRow(n.input(6)), perRow(n.input(7)), n.dtype(7))
}

// integerConv convolves input 0 with input w, each less its zero point.
func (n *node) integerConv(xZero tensor, w int, wZero, bias tensor) tensor {
	x, weight := n.image(0), n.image(w)
	return n.convolve(x.LessWhole(xZero.Reshape()), weight.LessWhole(fitting(lyingAlong(wZero, 0, weight.Rank()), weight.Shape)), bias)
}

func (n *node) convInteger() tensor {
	return n.integerConv(n.optional(2, 0), 1, n.optional(3, 0), tensor{})
}

func (n *node) quantizedConv() tensor {
	sum := n.integerConv(n.input(2), 3, n.input(5), n.maybe(8, n.image(3).Shape[0]))
	scale := draft.Compute("x * w / y", n.input(1).Reshape(), lyingAlong(n.input(4), 1, sum.Rank()), n.input(6).Reshape())
	return n.quantized(draft.Call("*", sum, scale), n.number(1), n.input(7).Reshape(), n.dtype(7))
}
