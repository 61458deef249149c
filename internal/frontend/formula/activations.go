package formula

import "slices"

// Activation is a function that a layer may name as its activation.
type Activation struct {
	Name string
	// Rectifies is set if it passes about half of its range, which calls for larger starting weights.
	Rectifies bool

	function function
}

// Activations lists every activation. The first is the default.
var Activations = []Activation{
	{"identity", false, defined("x", "x")},
	{"sigmoid", false, unary},
	{"tanh", false, unary},
	{"relu", true, unary},
	{"leaky_relu", true, unary},
	{"elu", true, unary},
	{"gelu", true, unary},
	{"silu", true, unary},
	{"softplus", true, unary},
	{"sin", false, unary},
	{"softmax", false, alongAxis},
	{"relu6", true, withDerivative("min(max(x, 0), 6)", "where(x > 0, x < 6, 0)")},
	{"hard_sigmoid", false, withDerivative("min(max(x*(1/6) + 0.5, 0), 1)", "where(abs(x) < 3, 1/6, 0)")},
	{"hard_swish", true, withDerivative("max(x, -3) * hard_sigmoid(x)", "where(abs(x) < 3, x*(1/3) + 0.5, x > 0)")},
	{"mish", true, defined("max(x, -800) * tanh(softplus(x))", "x")},
	{"gelu_tanh", true, defined("max(x, -40) * sigmoid(x * (1.5957691216057308 + 0.07135481627260025*x*x))", "x")},
	{"selu", false, defined("elu(x) * where(x > 0, 1.0507009873554805, 1.7580993408473768)", "x")},
	{"softsign", false, withDerivative("where(isinf(x), sign(x), x / (1 + abs(x)))", "1 / ((1 + abs(x)) * (1 + abs(x)))")},
}

func withActivations(functions map[string]function) map[string]function {
	for _, a := range Activations {
		functions[a.Name] = a.function
	}
	return functions
}

// IsActivation reports whether a function is one.
func IsActivation(name string) bool {
	return slices.ContainsFunc(Activations, func(a Activation) bool { return a.Name == name })
}
