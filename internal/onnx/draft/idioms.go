package draft

import "slices"

// idioms are the ways in which exporters spell out a function of x that nngen has a name for.
// Each is an identity of real numbers. A product begins with its number.
var idioms = []struct{ pattern, name string }{
	{"max(x, 0)", "relu"},
	{"where(x > 0, x, 0)", "relu"},
	{"pow(x, 0.5)", "sqrt"},
	{"clip(x, 0, 6)", "relu6"},
	{"min(relu(x), 6)", "relu6"},
	{"x * sigmoid(x)", "silu"},
	{"1 / (1 + exp(-1 * x))", "sigmoid"},
	{"log(exp(x) + 1)", "softplus"},
	{"x * tanh(softplus(x))", "mish"},
	{"x / (1 + abs(x))", "softsign"},
	{"where(x > 0, x, 0.01 * x)", "leaky_relu"},
	{"where(x > 0, x, exp(x) - 1)", "elu"},
	{"where(x > 0, x, expm1(x))", "elu"},
	{"where(x > 0, x, exp(min(x, 0)) - 1)", "elu"},
	{"where(x > 0, x, exp(where(x > 0, 0, x)) - 1)", "elu"},
	{"clip(0.16666666666666666 * x + 0.5, 0, 1)", "hard_sigmoid"},
	{"0.16666666666666666 * relu6(x + 3)", "hard_sigmoid"},
	{"x * hard_sigmoid(x)", "hard_swish"},
	{"0.16666666666666666 * x * relu6(x + 3)", "hard_swish"},
	{"0.5 * x * (1 + erf(0.7071067811865476 * x))", "gelu"},
	{"0.5 * x * (1 - erf(-0.7071067811865476 * x))", "gelu"},
	{"x * (0.5 + 0.5 * erf(0.7071067811865476 * x))", "gelu"},
	{"0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))", "gelu_tanh"},
	{"0.5 * x * (1 + tanh(0.7978845608028654 * x * (1 + 0.044715 * x * x)))", "gelu_tanh"},

	// PyTorch guards softplus against overflow by giving x itself beyond 20.
	// There the two differ by a part in 10¹⁰, and the guarded branch is the function that is meant.
	{"where(x > 20, x, softplus(x))", "softplus"},
}

var (
	softmaxes = []string{"exp(x - amax(x)) / sum(exp(x - amax(x)))", "exp(x) / sum(exp(x))"}
	// layerNorms are layer normalisation as it was exported before it had an operator.
	layerNorms = []string{"(x - mean(x)) / sqrt(mean((x - mean(x)) * (x - mean(x))) + epsilon)"}
)

// recognize gives a call its name, if it completes an idiom.
func recognize(v Value) Value {
	t := v.term
	if t.op != call || v.IsConstant() || t.integer.exists() {
		return v
	}
	if x := t.ofReals(); x.Exists() {
		return x
	}
	whole := func(pattern string) (match, Value, bool) {
		m, ok := find(parse(pattern), t)
		if !ok || m.names["x"].count() != t.count() {
			return m, Value{}, false
		}
		return m, Value{t.shape, m.names["x"]}, true
	}
	for _, idiom := range idioms {
		if _, x, ok := whole(idiom.pattern); ok {
			t.draft.Origin.Operation = idiom.name
			return Call(idiom.name, x)
		}
	}
	if x := t.args[0].term; t.function == "log" && x.op == along && x.function == "softmax" {
		return x.args[0].Along("log_softmax", x.axes[0])
	}
	for _, pattern := range softmaxes {
		if m, x, ok := whole(pattern); ok && len(m.axes()) == 1 {
			return x.Along("softmax", m.axes()[0])
		}
	}
	for _, pattern := range layerNorms {
		if m, x, ok := whole(pattern); ok {
			axes := m.axes()
			if epsilon, ok := m.names["epsilon"].number(); ok && epsilon > 0 && axes[0]+len(axes) == x.Rank() {
				return Normalize(x, axes[0], epsilon, Value{}, Value{})
			}
		}
	}
	return v
}

// axes lists those that the reductions of a pattern run along.
func (m match) axes() []int {
	return slices.DeleteFunc(Axes(len(m.reduced)), func(a int) bool { return !m.reduced[a].Is(1) })
}

// selected is a where, if a + b is c·x + (c == 0)·y. TensorFlow's exporter writes that for whole numbers. In floats it has other NaNs.
func selected(a, b Value) Value {
	shape := Joint(a.Shape, b.Shape)
	isProduct := func(v Value) bool {
		return v.isComputed() && v.term.function == "*" && v.term.integer == v.term.draft.integer &&
			!slices.ContainsFunc(v.term.args, func(factor Value) bool { return factor.Count() != Count(shape) })
	}
	if !a.term.draft.inIntegers() || !isProduct(a) || !isProduct(b) {
		return Value{}
	}
	for _, products := range [][2]*term{{a.term, b.term}, {b.term, a.term}} {
		for i, c := range products[0].args {
			for k, not := range products[1].args {
				if zero, ok := not.Compared(c); ok && zero == 0 && c.term.isComparison() {
					return Call("where", c.Reshape(shape...), products[0].args[1-i].Reshape(shape...), products[1].args[1-k].Reshape(shape...))
				}
			}
		}
	}
	return Value{}
}

// digit is the row or the column of each place, if a function divides all the places of a matrix by its width.
func digit(function string, places, by Value) Value {
	if places.term.op != arange || !by.isLength() {
		return Value{}
	}
	d, width := places.term.draft, by.symbols()[0].above
	height, divides := places.Count().Over(width)
	if !divides || width.Min() < 1 {
		return Value{}
	}
	digits := d.Arange(width)
	if function == "quotient" {
		digits = d.Arange(height).WithAxis(1)
	}
	return digits.Broadcast(Shape{height, width}).Reshape(places.Shape...)
}
