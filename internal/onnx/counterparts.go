package onnx

import (
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// counterparts are operators that are each just one function of formulas. Import reads them one way, and export the other.
type counterparts struct {
	read     func(text string) operator
	formulas map[string]string // by operator
}

func inFloats(text string) operator { return spelled(text) }

// counterpartsOf has those of each family.
func counterpartsOf() map[string][]counterparts {
	return map[string][]counterparts{
		"Arithmetic": {
			{arithmetic, map[string]string{"Add": "x + y", "Sub": "x - y", "Mul": "x * y", "Neg": "-x", "Abs": "abs(x)", "Sign": "sign(x)"}},
			{inFloats, map[string]string{
				"Sqrt": "sqrt(x)", "Floor": "floor(x)", "Ceil": "ceil(x)", "Round": "round(x)", "Exp": "exp(x)", "Log": "log(x)", "Erf": "erf(x)",
				"Sin": "sin(x)", "Cos": "cos(x)", "Tan": "tan(x)", "Asin": "asin(x)", "Acos": "acos(x)", "Atan": "atan(x)",
				"Sinh": "sinh(x)", "Cosh": "cosh(x)", "Asinh": "asinh(x)", "Acosh": "acosh(x)", "Atanh": "atanh(x)",
			}},
		},
		"Comparisons and logic": {
			{test, map[string]string{"Equal": "x == y", "Greater": "x > y", "GreaterOrEqual": "x >= y", "Less": "x < y", "LessOrEqual": "x <= y"}},
		},
		"Activations": {
			{inFloats, map[string]string{
				"Relu": "relu(x)", "Sigmoid": "sigmoid(x)", "Tanh": "tanh(x)",
				"Softplus": "softplus(x)", "Softsign": "softsign(x)", "Mish": "mish(x)", "HardSwish": "hard_swish(x)",
			}},
		},
	}
}

// withCounterparts completes the families.
func withCounterparts(all []family) []family {
	byFamily := counterpartsOf()
	for _, f := range all {
		for _, c := range byFamily[f.name] {
			for name, text := range c.formulas {
				f.operators[name] = c.read(text)
			}
		}
	}
	return all
}

// Counterparts gives, by the name of a function or the symbol of an operation, the operator that is just that.
func Counterparts() map[string]string {
	operators := map[string]string{}
	for _, list := range counterpartsOf() {
		for _, c := range list {
			for name, text := range c.formulas {
				call, _ := formula.Parse(text)
				operators[call.Name] = name
			}
		}
	}
	return operators
}
