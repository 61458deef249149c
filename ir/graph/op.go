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

	DotBytes   // of a word of Skewed bytes and one of Int8, as an Int32
	DotSmall   // the same, if the Int8 are at most SmallByte in size
	IntAdd     // of two Int32
	IntProduct // of two whole numbers, as an Int32
	Float      // an Int32, rounded to the precision
	Skew       // a, or a − 128 on a machine that multiplies only signed bytes

	Sum     // over Attr.Over
	Product // over Attr.Over
	Maximum // over Attr.Over
	IntSum  // of Int32, over Attr.Over

	View    // by Attr.Maps[0]
	Place   // each argument by its map, into the axes Attr.Over, with Attr.Number elsewhere
	Gather  // of a table along Attr.Along, at ids
	Scatter // of values over Attr.Over, along Attr.Along, at ids
	// Overwrite is its first argument, with values over Attr.Over in turn at ids along Attr.Along.
	// It has no derivative, and so is the value of a Custom.
	Overwrite
	Carry  // from a start, along Attr.Along
	Narrow // to Attr.Type
	Pack   // as Attr.Type, along Attr.Along

	// Custom is its first argument, but differentiates as a function of the second whose derivative is
	// the third. It lets a composition keep finite derivatives at its limits.
	Custom
	// Variable is its argument, kept apart from every equal value so that one can differentiate by it.
	Variable
	// Guarded is its second argument, a product, but 0 where the first, which is one of its factors, is 0.
	// It differentiates as the product does.
	Guarded

	numOps
)

// ops is all that the compiler knows of each primitive, but for its vector instructions.
var ops [numOps]primitive

// The derivative rules make values, which reads the table, so Go cannot fill it where it is declared.
func init() {
	ops = [numOps]primitive{
		Const: {name: "const", class: Leaf, sign: signOfNumber, singular: never},
		Read:  {name: "read", class: Leaf, sign: signOfRead, singular: never},
		Table: {name: "table", class: Leaf, sign: always(anySign), singular: never},

		Add: {
			name: "add", class: Elementwise, arity: 2, effort: 1, exact: true, sign: signOfSum, singular: never,
			eval: func(x []float64) float64 { return x[0] + x[1] }, partial: linear,
		},
		Sub: {
			name: "sub", class: Elementwise, arity: 2, effort: 1, exact: true, sign: always(anySign), singular: never,
			eval:    func(x []float64) float64 { return x[0] - x[1] },
			partial: func(r rule) *Value { return r.Const([]float64{1, -1}[r.i]) },
		},
		Mul: {
			name: "mul", class: Elementwise, arity: 2, effort: 1, exact: true, sign: signOfProduct, singular: never,
			eval:    func(x []float64) float64 { return x[0] * x[1] },
			partial: symmetric(func(r rule) *Value { return r.b }),
		},
		Div: {
			name: "div", class: Elementwise, arity: 2, effort: 15, exact: true, sign: weakerSign, singular: mayDivideByZero,
			eval: func(x []float64) float64 { return x[0] / x[1] }, partial: rule.quotient,
		},
		Neg: {
			name: "neg", class: Elementwise, arity: 1, effort: 1, exact: true, sign: always(anySign), singular: never,
			eval:    func(x []float64) float64 { return -x[0] },
			partial: func(r rule) *Value { return r.Const(-1) },
		},
		Abs: {
			name: "abs", class: Elementwise, arity: 1, effort: 1, exact: true, sign: always(notNegative), singular: never,
			eval: unary(math.Abs), inMath: "Abs",
			partial: func(r rule) *Value { return r.IfLess(r.zero, r.a, r.one, r.IfLess(r.a, r.zero, r.Const(-1), r.zero)) },
		},
		Min: {
			name: "min", class: Elementwise, arity: 2, effort: 1, exact: true, sign: weakerSign, singular: never,
			eval:    func(x []float64) float64 { return min(x[0], x[1]) },
			partial: symmetric(func(r rule) *Value { return r.IfLess(r.b, r.a, r.zero, r.IfEqual(r.a, r.b, r.half, r.one)) }),
		},
		Max: {
			name: "max", class: Elementwise, arity: 2, effort: 1, exact: true, sign: strongerSign, singular: never,
			eval:    func(x []float64) float64 { return max(x[0], x[1]) },
			partial: symmetric(func(r rule) *Value { return r.IfLess(r.a, r.b, r.zero, r.IfEqual(r.a, r.b, r.half, r.one)) }),
		},
		IfLess: {
			name: "ifless", class: Elementwise, arity: 4, effort: 2, exact: true, sign: always(anySign), singular: never,
			eval: func(x []float64) float64 { return pick(x[0] < x[1], x) }, variables: only(2, 4), partial: rule.choice,
		},
		IfEqual: {
			name: "ifequal", class: Elementwise, arity: 4, effort: 2, exact: true, sign: always(anySign), singular: never,
			eval: func(x []float64) float64 { return pick(x[0] == x[1], x) }, variables: only(2, 4), partial: rule.choice,
		},
		Round: {
			name: "round", class: Elementwise, arity: 1, effort: 1, exact: true, sign: always(anySign), singular: never,
			eval: unary(math.RoundToEven), inMath: "RoundToEven", variables: only(0, 0),
			partial: func(r rule) *Value { return r.zero },
		},
		Sqrt: {
			name: "sqrt", class: Elementwise, arity: 1, effort: 15, exact: true, sign: signOfFirst, singular: unless(notNegative),
			eval: unary(math.Sqrt), inMath: "Sqrt",
			partial: func(r rule) *Value { return r.Div(r.half, r.y) },
		},
		Exp: {
			name: "exp", class: Elementwise, arity: 1, effort: 15, sign: always(notNegative), singular: mayOverflow,
			eval: unary(math.Exp), inMath: "Exp",
			partial: func(r rule) *Value { return r.y },
		},
		Log: {
			name: "log", class: Elementwise, arity: 1, effort: 25, exact: true, sign: always(anySign), singular: unless(positive),
			eval: unary(logarithm), inMath: "Log",
			partial: func(r rule) *Value { return r.Div(r.one, r.a) },
		},
		Tanh: {
			name: "tanh", class: Elementwise, arity: 1, effort: 15, sign: always(anySign), singular: never,
			eval: unary(math.Tanh), inMath: "Tanh",
			partial: func(r rule) *Value { return r.Sub(r.one, r.Square(r.y)) },
		},
		Sigmoid: {
			name: "sigmoid", class: Elementwise, arity: 1, effort: 25, sign: always(notNegative), singular: never,
			eval:    func(x []float64) float64 { return 1 / (1 + math.Exp(-x[0])) },
			partial: func(r rule) *Value { return r.Mul(r.y, r.Sub(r.one, r.y)) },
		},
		Sin: {
			name: "sin", class: Elementwise, arity: 1, effort: 25, exact: true, sign: always(anySign), singular: never,
			eval: unary(sine), inMath: "Sin",
			partial: func(r rule) *Value { return r.Apply(Cos, r.a) },
		},
		Cos: {
			name: "cos", class: Elementwise, arity: 1, effort: 25, exact: true, sign: always(anySign), singular: never,
			eval: unary(cosine), inMath: "Cos",
			partial: func(r rule) *Value { return r.Neg(r.Apply(Sin, r.a)) },
		},
		Atan: {
			name: "atan", class: Elementwise, arity: 1, effort: 50, sign: always(anySign), singular: never,
			eval: unary(math.Atan), inMath: "Atan",
			partial: func(r rule) *Value { return r.Div(r.one, r.Add(r.one, r.Square(r.a))) },
		},
		Erf: {
			name: "erf", class: Elementwise, arity: 1, effort: 50, sign: always(anySign), singular: never,
			eval: unary(math.Erf), inMath: "Erf",
			partial: func(r rule) *Value { return r.Scale(2/math.SqrtPi, r.Apply(Exp, r.Neg(r.Square(r.a)))) },
		},
		Pow: {
			name: "pow", class: Elementwise, arity: 2, effort: 80, sign: always(anySign), singular: mayOverflow,
			eval: func(x []float64) float64 { return math.Pow(x[0], x[1]) }, inMath: "Pow", partial: rule.power,
		},
		Mod: {
			name: "mod", class: Elementwise, arity: 2, effort: 25, exact: true, sign: always(anySign), singular: mayDivideByZero,
			eval: func(x []float64) float64 { return math.Mod(x[0], x[1]) }, inMath: "Mod",
			partial: func(r rule) *Value { return []*Value{r.one, r.Apply(Round, r.Div(r.Sub(r.y, r.a), r.b))}[r.i] },
		},

		DotBytes: {name: "dot", class: Integer, arity: 2, effort: 1, exact: true, result: Int32, sign: always(anySign), singular: never, eval: dotBytes},
		DotSmall: {name: "dotsmall", class: Integer, arity: 2, effort: 1, exact: true, result: Int32, sign: always(anySign), singular: never, eval: dotBytes},
		IntAdd: {
			name: "intadd", class: Integer, arity: 2, effort: 1, exact: true, result: Int32, sign: always(anySign), singular: never,
			eval: func(x []float64) float64 { return x[0] + x[1] },
		},
		IntProduct: {
			name: "intproduct", class: Integer, arity: 2, effort: 2, exact: true, result: Int32, sign: always(anySign), singular: never,
			eval: func(x []float64) float64 { return x[0] * x[1] },
		},
		Float: {name: "float", class: Integer, arity: 1, effort: 1, exact: true, sign: always(anySign), singular: never, eval: first},
		Skew:  {name: "skew", class: Integer, arity: 1, effort: 1, sign: always(anySign), singular: never, eval: first},

		Sum: {
			name: "sum", class: Reduction, arity: 1, sign: signOfFirst, singular: never,
			step: Add, start: 0, partial: linear,
		},
		Product: {
			name: "product", class: Reduction, arity: 1, sign: always(anySign), singular: never,
			step: Mul, start: 1, partial: rule.productOfOthers,
		},
		Maximum: {
			name: "maximum", class: Reduction, arity: 1, effort: 2, sign: signOfFirst, singular: never,
			step: Max, start: math.Inf(-1), partial: rule.shareOfLargest,
		},
		IntSum: {
			name: "intsum", class: Reduction, arity: 1, result: Int32, sign: always(anySign), singular: never,
			step: IntAdd, start: 0, partial: linear,
		},

		View:      {name: "view", class: Movement, arity: 1, sign: signOfFirst, singular: never, partial: linear},
		Place:     {name: "place", class: Movement, arity: variadic, sign: always(anySign), singular: never, partial: linear},
		Gather:    {name: "gather", class: Movement, arity: 2, sign: always(anySign), singular: never, variables: only(0, 1), partial: linear},
		Scatter:   {name: "scatter", class: Movement, arity: 2, sign: always(anySign), singular: never, variables: only(0, 1), partial: linear},
		Overwrite: {name: "overwrite", class: Movement, arity: 3, sign: always(anySign), singular: never, variables: only(0, 0), partial: linear},
		Carry:     {name: "carry", class: Movement, arity: 1, sign: always(anySign), singular: never, partial: linear},
		Narrow:    {name: "narrow", class: Movement, arity: 1, sign: signOfFirst, singular: never, partial: linear},
		Pack:      {name: "pack", class: Movement, arity: 1, sign: always(anySign), singular: never, partial: linear},

		Custom: {
			name: "custom", class: Annotation, arity: 3, sign: signOfFirst, singular: never,
			variables: only(1, 2), partial: func(r rule) *Value { return r.b },
		},
		Variable: {name: "variable", class: Annotation, arity: 1, sign: signOfVariable, singular: never, partial: linear},
		Guarded:  {name: "guarded", class: Annotation, arity: 2, sign: always(anySign), singular: never, variables: only(1, 2), partial: linear},
	}
}
