package onnx

import (
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// The operators here are of the domain com.microsoft. ONNX Runtime's optimiser writes
// them, and each is a few standard ones in a row.

// applied gives the first result of a standard operator on other inputs, with the node's own attributes.
func (n *node) applied(op string, inputs ...tensor) tensor {
	return operators[op](n.standingFor(inputs...))[0].tensor
}

// standingFor is n with other inputs, of floats. The zero tensor leaves one out.
func (n *node) standingFor(inputs ...tensor) *node {
	inner := &node{Node: n.Node, scope: n.scope, reads: make([]*value, len(inputs))}
	for i, t := range inputs {
		if t.Exists() {
			inner.reads[i] = &value{tensor: t, dtype: onnxfile.Float32}
		}
	}
	return inner
}

// given is input i, or the zero tensor if it is left out.
func (n *node) given(i int) tensor {
	if !n.has(i) {
		return tensor{}
	}
	return n.input(i)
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
