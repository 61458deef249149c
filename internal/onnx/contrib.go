package onnx

import (
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// The operators here are of the domain com.microsoft. ONNX Runtime's quantiser and optimiser write
// them, and each is a few standard ones in a row.

// applied gives the first result of a standard operator on other inputs, with the node's own attributes.
func (n *node) applied(op string, inputs ...tensor) tensor {
	inner := &node{Node: n.Node, scope: n.scope}
	for _, t := range inputs {
		inner.reads = append(inner.reads, &value{tensor: t, dtype: onnxfile.Float32})
	}
	return operators[op](inner)[0].tensor
}

// real is input i, less the zero point and times the scale that follow it.
func (n *node) real(i int) tensor {
	return draft.Call("*", n.input(i).LessWhole(scalarIfLone(n.optional(i+2, 0))), scalarIfLone(n.input(i+1)))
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

func (n *node) quantizedGemm() tensor {
	a, b := n.ranked(0, 2, 2).LessWhole(n.optional(2, 0).Reshape()), n.ranked(3, 2, 2)
	if n.flag("transA") {
		a = a.Transposed()
	}
	if n.flag("transB") {
		b = b.Transposed()
	}
	sum := draft.MatMul(a, b.LessWhole(scalarIfLone(n.optional(5, 0))))
	scale := draft.Compute("alpha * a * b", n.factor("alpha", 1), n.input(1).Reshape(), scalarIfLone(n.input(4)))
	y := draft.Compute("(sum + bias) * scale", sum, fitting(n.optional(6, 0), sum.Shape), fitting(scale, sum.Shape))
	if !n.has(7) {
		n.give(0, onnxfile.Float32)
		return y
	}
	return n.requantized(y, 7, n.dtype(8))
}

// scaledProduct multiplies a and input 1, both less their zero points, and applies a scale and a bias.
func (n *node) scaledProduct(a, scale, bZero, bias tensor) tensor {
	n.give(0, onnxfile.Float32)
	return draft.Compute("sum * scale + bias", draft.MatMul(a, n.input(1).LessWhole(scalarIfLone(bZero))), scale, bias)
}

func (n *node) matMulIntegerToFloat() tensor {
	scale := draft.Call("*", scalarIfLone(n.input(2)), scalarIfLone(n.input(3)))
	return n.scaledProduct(n.input(0).LessWhole(scalarIfLone(n.optional(4, 0))), scale, n.optional(5, 0), n.optional(6, 0))
}

func (n *node) dynamicQuantizeMatMul() tensor {
	a := n.dynamicQuantize()
	return n.scaledProduct(a[0].LessWhole(a[2]), draft.Call("*", a[1], scalarIfLone(n.input(2))), n.optional(3, 0), n.optional(4, 0))
}

// activated applies the activation that the node names. Its alpha and beta are the given ones, as far as they go.
func (n *node) activated(y tensor, settings ...float64) tensor {
	name := n.choice("activation", "", "Relu", "Tanh", "Sigmoid", "Softsign", "Softplus", "LeakyRelu", "HardSigmoid", "Clip")
	text, spelled := map[string]string{
		"LeakyRelu": "where(x > 0, x, alpha * x)", "HardSigmoid": "clip(x * alpha + beta, 0, 1)", "Clip": "clip(x, alpha, beta)",
	}[name]
	switch {
	case name == "":
		return y
	case !spelled:
		return n.applied(name, y)
	}
	args := []tensor{y}
	for _, x := range settings {
		args = append(args, n.number(x))
	}
	if len(args) < len(draft.Operands(text)) {
		refuse("it lacks the settings of its activation")
	}
	return draft.Compute(text, args...)
}

func (n *node) fusedConv() tensor {
	var settings []float64
	if given := n.setting("activation_params"); given.Exists() {
		settings = n.known(given)
	}
	return n.activated(draft.Call("+", n.conv(), n.optional(3, 0)), settings...)
}

func (n *node) fusedGemm() tensor {
	return n.activated(n.gemm(), n.float("activation_alpha", 0), n.float("activation_beta", 0))
}

func (n *node) fusedMatMul() tensor {
	operand := func(i int, letter string) tensor {
		t := n.input(i)
		if t.Rank() > 2 && n.flag("transBatch"+letter) {
			t = t.Move(0, t.Rank()-2)
		}
		if t.Rank() > 1 && n.flag("trans"+letter) {
			t = t.Transposed()
		}
		return t
	}
	return draft.Call("*", draft.MatMul(operand(0, "A"), operand(1, "B")), n.factor("alpha", 1))
}

// biased is an activation of the sum of two inputs, of which the second may be left out.
func biased(function string) operator {
	return one(func(n *node) tensor { return draft.Call(function, draft.Call("+", n.input(0), n.optional(1, 0))) })
}
