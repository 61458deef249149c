package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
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
func test(text string) operator { return giving(onnxfile.Bool, spelled(text)) }

// arithmetic is spelled for an operator whose result may be beyond an integer type.
func arithmetic(text string) operator {
	return one(func(n *node) tensor { return n.wrapped(n.exactly(text), n.dtype(0)) })
}

// maxExact is the last of the whole numbers that float32 holds without gaps.
const maxExact = 1 << 24

const beyondFloats = "it computes with whole numbers beyond %d, and nngen carries them as floats, which are exact only up to that"

func isBeyondFloats(t tensor) bool {
	return t.IsConstant() && !t.All(func(x float64) bool { return math.Abs(x) <= maxExact })
}

// exactly is compute, but refuses integer constants that the network could not hold.
func (n *node) exactly(text string) tensor {
	y := n.compute(text)
	if !n.dtype(0).IsFloat() && !y.IsConstant() && slices.ContainsFunc(n.inputs(), isBeyondFloats) {
		refuse(beyondFloats, maxExact)
	}
	return y
}

// wrapped brings whole numbers into a type of 16 bits or fewer, as its overflow does.
func (n *node) wrapped(x tensor, dtype onnxfile.Type) tensor {
	low, high := dtype.Range()
	if high > maxExact || x.IsConstant() {
		return x
	}
	return draft.Compute("mod(x - low, count) + low", x, n.number(low), n.number(high-low+1))
}

// whole drops the fraction of x if the node computes with integers.
func (n *node) whole(x tensor) tensor {
	if n.dtype(0).IsFloat() {
		return x
	}
	return draft.Call("trunc", x)
}

func (n *node) divide() tensor { return n.whole(n.exactly("x / y")) }

func (n *node) mod() tensor {
	if n.flag("fmod") {
		return n.exactly("fmod(x, y)")
	}
	return n.exactly("mod(x, y)")
}

func (n *node) power() tensor {
	y := n.compute("pow(x, y)")
	if n.dtype(0).IsFloat() || n.dtype(1).IsFloat() {
		return n.whole(y)
	}
	return n.wrapped(draft.Compute("where(exponent < 0, trunc(y), round(y))", n.input(1), y), n.dtype(0))
}

// chained is the operator that joins any number of inputs by a function of two.
func chained(function string) operator {
	return one(func(n *node) tensor { return joinAll(function, n.inputs()) })
}

func joinAll(function string, values []tensor) tensor {
	total := values[0]
	for _, v := range values[1:] {
		total = draft.Call(function, total, v)
	}
	return total
}

func (n *node) mean() tensor { return draft.Call("/", joinAll("+", n.inputs()), n.count(len(n.reads))) }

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

func (n *node) bitShift() tensor {
	if n.choice("direction", "LEFT", "RIGHT") == "LEFT" {
		return n.wrapped(n.exactly("x * round(pow(2, y))"), n.dtype(0))
	}
	return n.exactly("floor(x / round(pow(2, y)))")
}

// bitwise is the operator that joins the bits of its inputs by a formula of x and y.
func bitwise(text string) operator {
	return one(func(n *node) tensor {
		if slices.ContainsFunc(n.inputs(), isBeyondFloats) {
			refuse(beyondFloats, maxExact)
		}
		low, high := n.dtype(0).Range()
		bits := int(math.Log2(min(high-low+1, 2*maxExact)))
		bit := func(t tensor, weight float64) tensor {
			return draft.Compute("mod(floor(x / weight), 2)", t, n.number(math.Abs(weight)))
		}
		total := n.number(0)
		for i := range bits {
			weight := math.Ldexp(1, i)
			if i == bits-1 && low < 0 {
				weight = -weight
			}
			total = draft.Compute("total + bit * weight", total, draft.Compute(text, bit(n.input(0), weight), bit(n.input(1), weight)), n.number(weight))
		}
		return total
	})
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

func (n *node) prelu() tensor {
	x, slope := n.input(0), n.input(1)
	if slope.Rank() == 1 && x.Rank() > 2 && slope.Len() != x.Shape[x.Rank()-1] {
		slope = lyingAlong(slope, 1, x.Rank()) // as before opset 7; ONNX's converter leaves it so
	}
	return draft.Compute("where(x > 0, x, slope * x)", x, fitting(slope, x.Shape).Learnt("slope"))
}
