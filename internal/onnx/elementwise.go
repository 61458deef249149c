package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// defaults lists an operator's float attributes.
type defaults map[string]float32

// spelled is the operator that a formula of its inputs x and y, and of its attributes, defines.
func spelled(text string, attributes ...defaults) operator {
	return one(func(n *node) tensor { return n.compute(text, attributes...) })
}

func (n *node) compute(text string, attributes ...defaults) tensor {
	var args []tensor
	for _, name := range draft.Operands(text) {
		switch name {
		case "x":
			args = append(args, n.input(0))
		case "y":
			args = append(args, n.input(1))
		default:
			args = append(args, n.factor(name, attributes[0][name]))
		}
	}
	return draft.Compute(text, args...)
}

// test is spelled for an operator that gives true or false.
func test(text string) operator { return giving(onnxfile.Bool, arithmetic(text)) }

// chained is the operator that joins any number of inputs by a function of two.
func chained(function string) operator {
	return exact(func(n *node) tensor { return joinAll(function, n.inputs()) })
}

func joinAll(function string, values []tensor) tensor {
	total := values[0]
	for _, v := range values[1:] {
		total = draft.Call(function, total, v)
	}
	return total
}

func (n *node) mean() tensor { return n.over(joinAll("+", n.inputs()), n.count(len(n.reads))) }

func (n *node) clip() tensor {
	// The default bounds are the largest numbers, which only an infinity could pass.
	lower, upper := n.optional(1, math.Inf(-1)), n.optional(2, math.Inf(1))
	if n.opset() < 11 {
		lower, upper = n.factor("min", float32(math.Inf(-1))), n.factor("max", float32(math.Inf(1)))
	}
	return draft.Call("clip", n.input(0), lower, upper)
}

func (n *node) isInf() tensor {
	negative, positive := n.integer("detect_negative", 1) != 0, n.integer("detect_positive", 1) != 0
	switch {
	case negative && positive:
		return n.compute("abs(x) == inf")
	case negative:
		return n.compute("x == -inf")
	case positive:
		return n.compute("x == inf")
	}
	return n.draft.Full(n.input(0).Shape, 0)
}

func (n *node) where() tensor {
	n.give(0, n.dtype(1))
	return draft.Call("where", n.input(0), n.input(1), n.input(2))
}

func (n *node) elu() tensor { return leakyElu(n.input(0), n.factor("alpha", 1)) }

func leakyElu(x, alpha tensor) tensor {
	if alpha.Is(1) {
		return draft.Call("elu", x)
	}
	return draft.Compute("where(x > 0, x, alpha * elu(x))", x, alpha)
}

func (n *node) selu() tensor {
	const usualAlpha, usualGamma = 1.67326319217681884765625, 1.05070102214813232421875
	alpha, gamma := n.factor("alpha", usualAlpha), n.factor("gamma", usualGamma)
	if alpha.Is(usualAlpha) && gamma.Is(usualGamma) && n.dtype(0) != onnxfile.Float64 {
		return n.compute("selu(x)")
	}
	return draft.Call("*", gamma, leakyElu(n.input(0), alpha))
}

func (n *node) celu() tensor {
	if !(n.float("alpha", 1) > 0) {
		refuse("its alpha must be positive")
	}
	return n.compute("alpha * elu(x / alpha)", defaults{"alpha": 1})
}

func (n *node) gelu() tensor {
	if n.choice("approximate", "none", "tanh") == "tanh" {
		return n.compute("gelu_tanh(x)")
	}
	return n.compute("gelu(x)")
}

func (n *node) gatedGelu() tensor { return draft.Call("*", n.gelu(), n.input(1)) }

func (n *node) prelu() tensor {
	x, slope := n.input(0), n.input(1)
	if slope.Rank() == 1 && x.Rank() > 2 && slope.Count() != x.Shape.Last() {
		slope = lyingAlong(slope, 1, x.Rank()) // as before opset 7; ONNX's converter leaves it so
	}
	return draft.Compute("where(x > 0, x, slope * x)", x, fitting(slope, x.Shape).Learnt("slope"))
}
