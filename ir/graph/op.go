package graph

import "math"

// Op is a primitive operation.
type Op uint8

// The primitives. Everything that a description can say is lowered to these.
const (
	Const Op = iota // Attr.Number
	Read            // the argument or tensor Attr.Name
	Table           // Attr.Numbers, in row-major order

	Add
	Sub
	Mul
	Div
	Neg
	Abs
	Min
	Max
	IfLess  // a < b ? c : d
	IfEqual // a == b ? c : d
	Round   // to the nearest whole number, and a half to the even one
	Sqrt
	Exp
	Log
	Tanh
	Sigmoid
	Sin
	Cos
	Atan
	Erf
	Pow
	Mod // the remainder of a / b, exact and with the sign of a

	Sum     // over Attr.Over
	Product // over Attr.Over
	Maximum // over Attr.Over

	View    // by Attr.Maps[0]
	Place   // each argument by its map, into the axes Attr.Over, with Attr.Number elsewhere
	Gather  // of a table along Attr.Along, at ids
	Scatter // of values over Attr.Over, along Attr.Along, at ids
	Carry   // from a start, along Attr.Along

	// Custom is its first argument, but differentiates as a function of the second whose derivative is
	// the third. It lets a composition keep finite derivatives at its limits.
	Custom
	// Variable is its argument, kept apart from every equal value so that one can differentiate by it.
	Variable
	// Guarded is its second argument, a product, but 0 where the first, which is one of its factors, is 0.
	// It differentiates as the product does.
	Guarded
)

// Class groups the primitives that passes treat alike.
type Class uint8

// The classes.
const (
	Leaf Class = iota
	Elementwise
	Reduction
	Movement
	Annotation // of use only to differentiation
)

type opInfo struct {
	name  string
	class Class
	arity int // 0 if it varies
	// exact marks results that IEEE 754 fixes. Only those are folded, so that every machine
	// generates the same source.
	exact bool
	eval  func(x []float64) float64
}

var ops = [...]opInfo{
	Const: {name: "const", class: Leaf},
	Read:  {name: "read", class: Leaf},
	Table: {name: "table", class: Leaf},

	Add:     {"add", Elementwise, 2, true, func(x []float64) float64 { return x[0] + x[1] }},
	Sub:     {"sub", Elementwise, 2, true, func(x []float64) float64 { return x[0] - x[1] }},
	Mul:     {"mul", Elementwise, 2, true, func(x []float64) float64 { return x[0] * x[1] }},
	Div:     {"div", Elementwise, 2, true, func(x []float64) float64 { return x[0] / x[1] }},
	Neg:     {"neg", Elementwise, 1, true, func(x []float64) float64 { return -x[0] }},
	Abs:     {"abs", Elementwise, 1, true, unary(math.Abs)},
	Min:     {"min", Elementwise, 2, true, func(x []float64) float64 { return min(x[0], x[1]) }},
	Max:     {"max", Elementwise, 2, true, func(x []float64) float64 { return max(x[0], x[1]) }},
	IfLess:  {"ifless", Elementwise, 4, true, func(x []float64) float64 { return pick(x[0] < x[1], x) }},
	IfEqual: {"ifequal", Elementwise, 4, true, func(x []float64) float64 { return pick(x[0] == x[1], x) }},
	Round:   {"round", Elementwise, 1, true, unary(math.RoundToEven)},
	Sqrt:    {"sqrt", Elementwise, 1, true, unary(math.Sqrt)},
	Exp:     {"exp", Elementwise, 1, false, unary(math.Exp)},
	Log:     {"log", Elementwise, 1, false, unary(math.Log)},
	Tanh:    {"tanh", Elementwise, 1, false, unary(math.Tanh)},
	Sigmoid: {"sigmoid", Elementwise, 1, false, func(x []float64) float64 { return 1 / (1 + math.Exp(-x[0])) }},
	Sin:     {"sin", Elementwise, 1, false, unary(math.Sin)},
	Cos:     {"cos", Elementwise, 1, false, unary(math.Cos)},
	Atan:    {"atan", Elementwise, 1, false, unary(math.Atan)},
	Erf:     {"erf", Elementwise, 1, false, unary(math.Erf)},
	Pow:     {"pow", Elementwise, 2, false, func(x []float64) float64 { return math.Pow(x[0], x[1]) }},
	Mod:     {"mod", Elementwise, 2, true, func(x []float64) float64 { return math.Mod(x[0], x[1]) }},

	Sum:     {name: "sum", class: Reduction, arity: 1},
	Product: {name: "product", class: Reduction, arity: 1},
	Maximum: {name: "maximum", class: Reduction, arity: 1},

	View:    {name: "view", class: Movement, arity: 1},
	Place:   {name: "place", class: Movement},
	Gather:  {name: "gather", class: Movement, arity: 2},
	Scatter: {name: "scatter", class: Movement, arity: 2},
	Carry:   {name: "carry", class: Movement, arity: 1},

	Custom:   {name: "custom", class: Annotation, arity: 3},
	Variable: {name: "variable", class: Annotation, arity: 1},
	Guarded:  {name: "guarded", class: Annotation, arity: 2},
}

func unary(f func(float64) float64) func([]float64) float64 {
	return func(x []float64) float64 { return f(x[0]) }
}

func pick(holds bool, x []float64) float64 {
	if holds {
		return x[2]
	}
	return x[3]
}

func (op Op) String() string { return ops[op].name }

// Class is the group that op belongs to.
func (op Op) Class() Class { return ops[op].class }

// Eval applies an elementwise primitive to numbers.
func (op Op) Eval(x ...float64) float64 { return ops[op].eval(x) }

// Fold gives the elementwise primitive that a reduction repeats, and the value that it starts from.
func (op Op) Fold() (step Op, start float64) {
	switch op {
	case Product:
		return Mul, 1
	case Maximum:
		return Max, math.Inf(-1)
	default:
		return Add, 0
	}
}
