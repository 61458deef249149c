package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A quantised model is described by the reals that its whole numbers stand for, with its own roundings.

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
	low, high := draft.Call("-", n.number(span.Low), zero), draft.Call("-", n.number(span.High), zero)
	if !x.IsConstant() && integerOf(to).Bits <= 16 {
		return draft.Call("+", x.Steps(scale, low, high), zero)
	}
	steps := n.typed(draft.Call("/", x, scale), onnxfile.Float32).tensor
	return draft.Compute("clip(round(steps), low, high) + zero", steps, low, high, zero)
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
	return n.dequantized(0, n.spread(n.optional(2, 0), x), n.spread(n.input(1), x))
}

// dequantized is input i, less a zero point and times a scale.
func (n *node) dequantized(i int, zero, scale tensor) tensor {
	return n.input(i).Dequantized(integerOf(n.dtype(i)), zero, scale)
}

// unscaled is input i less a zero point.
func (n *node) unscaled(i int, zero tensor) tensor {
	if x := n.input(i); x.IsConstant() || x.IsLookedUp() {
		return n.dequantized(i, zero, n.number(1))
	}
	return n.input(i).LessWhole(zero)
}

func (n *node) dynamicQuantize() []tensor {
	steps, scale, zero := n.filled(0, 0, draft.MaxRank).DynamicSteps()
	n.give(0, onnxfile.Uint8)
	n.give(2, onnxfile.Uint8)
	return []tensor{draft.Call("+", steps, zero), scale, zero}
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
	return draft.MatMul(n.unscaled(0, perRow(n.optional(2, 0))), n.unscaled(1, scalarIfLone(n.optional(3, 0))))
}

func (n *node) quantizedMatMul() tensor {
	product := draft.MatMul(n.dequantized(0, perRow(n.input(2)), perRow(n.input(1))), n.real(3))
	return n.quantized(product, perRow(n.input(6)), perRow(n.input(7)), n.dtype(7))
}

// perFilter lays a parameter along the first axis of the weights in input i.
func (n *node) perFilter(i int, parameter tensor) tensor {
	return fitting(lyingAlong(parameter, 0, n.image(i).Rank()), n.input(i).Shape)
}

func (n *node) convInteger() tensor {
	n.image(0)
	return n.convolve(n.unscaled(0, n.optional(2, 0).Reshape()), n.unscaled(1, n.perFilter(1, n.optional(3, 0))), tensor{})
}

func (n *node) quantizedConv() tensor {
	n.image(0)
	weight, bias := n.dequantized(3, n.perFilter(3, n.input(5)), n.perFilter(3, n.input(4))), n.maybe(8, n.image(3).Shape[0])
	if bias.Exists() {
		bias = draft.Compute("bias * (x * w)", bias, n.input(1).Reshape(), n.input(4).Flat())
	}
	y := n.convolve(n.dequantized(0, n.input(2).Reshape(), n.input(1).Reshape()), weight, bias)
	return n.requantized(y, 6, n.dtype(7))
}
