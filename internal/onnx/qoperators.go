package onnx

import (
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// The operators here are of the domain com.microsoft. ONNX Runtime's quantiser writes them, and each is
// another operator with dequantised inputs.

// real is input i, less the zero point and times the scale that follow it.
func (n *node) real(i int) tensor {
	return n.dequantized(i, scalarIfLone(n.optional(i+2, 0)), scalarIfLone(n.input(i+1)))
}

// requantized quantises y by the scale in input i and the zero point after it.
func (n *node) requantized(y tensor, i int, to onnxfile.Type) tensor {
	return n.quantized(y, n.input(i).Reshape(), n.optional(i+1, 0).Reshape(), to)
}

// betweenQuantized is a standard operator whose operands and result each have a scale and a zero point.
func betweenQuantized(op string, operands int) operator {
	return one(func(n *node) tensor {
		var inputs []tensor
		for i := range operands {
			inputs = append(inputs, n.real(3*i))
		}
		if !n.flag("channels_last") {
			return n.requantized(n.applied(op, inputs...), 3*operands, n.dtype(0))
		}
		last := n.image(0).Rank() - 1
		return n.requantized(n.applied(op, inputs[0].Move(last, 1)).Move(1, last), 3*operands, n.dtype(0))
	})
}

func (n *node) quantizedSoftmax() tensor {
	x := n.real(0)
	shape, axis := x.Shape, n.axis(x, -1)
	if n.integer("opset", 13) < 13 {
		x, axis = flattened(x, axis), 1
	}
	return n.requantized(x.Along("softmax", axis).Reshape(shape...), 3, n.dtype(0))
}

func (n *node) quantizedConcat() tensor {
	parts := []tensor{n.real(2)}
	for i := 5; i < len(n.reads); i += 3 {
		parts = append(parts, n.real(i))
	}
	return n.requantized(n.applied("Concat", parts...), 0, n.dtype(2))
}

func (n *node) quantizedWhere() tensor {
	return n.requantized(draft.Call("where", n.input(0), n.real(1), n.real(4)), 7, n.dtype(1))
}

func (n *node) quantizedGemm() tensor {
	n.ranked(0, 2, 2)
	a, outputs := n.real(0), 1
	if n.flag("transA") {
		a = a.Transposed()
	}
	if n.flag("transB") {
		outputs = 0
	}
	perOutput := func(t tensor) tensor { return fitting(lyingAlong(t, outputs, 2), n.ranked(3, 2, 2).Shape) }
	scale := draft.Call("*", n.input(4).Flat(), n.factor("alpha", 1))
	y := draft.MatMul(a, n.dequantized(3, perOutput(n.optional(5, 0)), perOutput(scale)).Move(outputs, 1))
	if n.has(6) {
		y = draft.Call("+", y, draft.Compute("bias * (a * b)", fitting(n.input(6), y.Shape), n.input(1).Reshape(), scale))
	}
	if !n.has(7) {
		n.give(0, onnxfile.Float32)
		return y
	}
	return n.requantized(y, 7, n.dtype(8))
}

// scaledProduct multiplies the whole numbers a by input 1, and applies their scales and a bias.
func (n *node) scaledProduct(a, aScale, bScale, bZero, bias tensor) tensor {
	n.give(0, onnxfile.Float32)
	sum := draft.MatMul(a, n.unscaled(1, scalarIfLone(bZero)))
	return draft.Compute("sum * (a * b) + bias", sum, scalarIfLone(aScale), scalarIfLone(bScale), bias)
}

func (n *node) matMulIntegerToFloat() tensor {
	return n.scaledProduct(n.unscaled(0, scalarIfLone(n.optional(4, 0))), n.input(2), n.input(3), n.optional(5, 0), n.optional(6, 0))
}

func (n *node) dynamicQuantizeMatMul() tensor {
	steps, scale, _ := n.filled(0, 1, draft.MaxRank).DynamicSteps()
	return n.scaledProduct(steps, scale, n.input(2), n.optional(3, 0), n.optional(4, 0))
}

func (n *node) quantizedAttention() []tensor {
	n.filled(0, 3, 3)
	n.filled(1, 2, 2)
	n.give(1, onnxfile.Float32)
	all := n.scaledProduct(n.unscaled(0, n.optional(6, 0).Reshape()), n.input(3), n.input(4), n.optional(7, 0), n.input(2))
	return n.standingFor(tensor{}, tensor{}, tensor{}, n.given(5), n.given(8)).attendPacked(all)
}

func (n *node) quantizedEmbedLayerNorm() []tensor {
	inputs := []tensor{n.input(0), n.given(1), {}, {}, {}, {}, {}, n.given(7)}
	for i := 2; i <= 6; i++ {
		if n.has(i) {
			inputs[i] = n.dequantized(i, n.input(i+11).Reshape(), n.input(i+6).Reshape())
		}
	}
	n.give(0, onnxfile.Float32)
	n.give(1, onnxfile.Int32)
	return n.standingFor(inputs...).embedLayerNorm()[:2]
}

// quantizedLSTM quantises all of its input at once, and its hidden state at each step.
func (n *node) quantizedLSTM() []tensor {
	weight := func(i, scale int) tensor {
		ways := n.filled(i, 3, 3).Dim(0)
		perUnit := func(i int) tensor { return n.input(i).Shaped(ways, 1, n.input(i).Len()/ways) }
		return n.dequantized(i, perUnit(scale+1), perUnit(scale))
	}
	x := n.filled(0, 3, 3).DynamicQuantized()
	return n.standingFor(x, weight(1, 8).Transposed(), weight(2, 10).Dynamic().Transposed(), n.given(3), n.given(4), n.given(5), n.given(6), n.given(7)).lstm()
}
