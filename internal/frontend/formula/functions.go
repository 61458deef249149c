package formula

import (
	"maps"
	"slices"
)

// negate is the name of the minus sign as a call.
const negate = "neg"

// function is the signature of a function or operator.
type function struct {
	operands int
	variadic bool     // it takes one operand or more
	options  []string // they follow the operands, in this order or by name
	spread   bool     // the first option is a list that may be written without its brackets
	lead     string   // an option that comes before the operands

	// shape is nil for a function that works element by element on operands that broadcast.
	shape func(*call) Shape

	derivative bool // its second operand is the name by which it differentiates
	loop       bool // it gives that name other values
	definition *Definition
}

// Definition gives an element-wise function in terms of others, so that it needs no lowering of its own.
type Definition struct {
	Params     []string
	Value      *Expr
	Derivative *Expr // by the only parameter; nil where the derivative of Value serves
}

var (
	unary     = function{operands: 1}
	binary    = function{operands: 2}
	reduction = function{operands: 1, options: []string{"axis", "keepdims"}, shape: (*call).reduction}
	arg       = function{operands: 1, options: []string{"axis", "keepdims"}, shape: (*call).position}
	alongAxis = function{operands: 1, options: []string{"axis"}, shape: (*call).alongLastAxis}
	fourier   = function{operands: 1, options: []string{"axis"}, shape: (*call).fourier}
)

// functions is the table of all functions and operators. One without a definition needs a lowering
// in package ir, or a primitive of its name.
var functions = withActivations(map[string]function{
	"+": binary, "-": binary, "*": binary, "/": binary, negate: unary,
	"<": binary, "<=": binary, ">": binary, ">=": binary, "==": binary, "!=": binary,
	"pow": binary, "fmod": binary, "min": binary, "max": binary, "where": {operands: 3},

	"exp": unary, "log": unary, "sqrt": unary, "abs": unary, "cos": unary, "atan": unary, "erf": unary,
	"floor": unary, "round": unary,

	"clip":  defined("where(max(x, low) > high, high, where(x < low, low, x))", "x", "low", "high"),
	"mod":   defined("fmod(a, b) + where(where(b < 0, -fmod(a, b), fmod(a, b)) < 0, b, 0)", "a", "b"),
	"ceil":  defined("-floor(-x)", "x"),
	"trunc": defined("where(x < 0, ceil(x), floor(x))", "x"),
	"isnan": defined("1 - (x <= inf)", "x"),
	"isinf": defined("abs(x) == inf", "x"),
	"tan":   defined("sin(x) / cos(x)", "x"),
	"cosh":  defined("(exp(x) + exp(-x)) / 2", "x"),
	"atan2": defined(`where(abs(y) > abs(x), sign(y)*(pi/2) - atan(x/y),
		atan(where(x == 0, 0*y, y/x)) + where(x < 0, where(1/y < 0, -pi, pi), 0))`, "y", "x"),
	"sign":  withDerivative("where(x > 0, 1, where(x < 0, -1, x))", "0"),
	"expm1": withDerivative("where(abs(x) < 1, 2*tanh(x/2) / (1 - tanh(x/2)), exp(x) - 1)", "exp(x)"),
	"log1p": withDerivative("log(1 + x) + where(abs(x) < 0.5, (x - (1 + x - 1)) / (1 + x), 0)", "1 / (1 + x)"),
	"sinh":  withDerivative("(expm1(x) - expm1(-x)) / 2", "cosh(x)"),
	"asin":  withDerivative("atan(x / sqrt((1 - x) * (1 + x)))", "1 / sqrt((1 - x) * (1 + x))"),
	"acos":  withDerivative("2 * atan(sqrt((1 - x) / (1 + x)))", "-1 / sqrt((1 - x) * (1 + x))"),
	"asinh": withDerivative("sign(x) * where(abs(x) > 1e9, log(abs(x)) + log(2), log1p(abs(x) + x*x / (1 + sqrt(1 + x*x))))", "1 / sqrt(1 + x*x)"),
	"acosh": withDerivative("where(x > 1e9, log(x) + log(2), log1p(x - 1 + sqrt(x - 1) * sqrt(x + 1)))", "1 / (sqrt(x - 1) * sqrt(x + 1))"),
	"atanh": withDerivative("(log1p(x) - log1p(-x)) / 2", "1 / ((1 - x) * (1 + x))"),

	"sum": reduction, "mean": reduction, "prod": reduction, "amax": reduction, "amin": reduction,
	"norm": reduction, "logsumexp": reduction, "argmax": arg, "argmin": arg,
	"softmax": alongAxis, "log_softmax": alongAxis, "cumsum": alongAxis,
	"fft": fourier, "ifft": fourier,

	"quantize":         {operands: 4},
	"dynamic_quantize": {operands: 1, options: []string{"axis"}, shape: (*call).overAxes},

	"dot":    {operands: 2, shape: (*call).dot},
	"matvec": {operands: 2, shape: (*call).matvec},
	"matmul": {operands: 2, shape: (*call).matmul},
	"einsum": {lead: "equation", variadic: true, shape: (*call).einsum},

	"reshape":      {operands: 1, options: []string{"shape"}, spread: true, shape: (*call).reshape},
	"transpose":    {operands: 1, options: []string{"axes"}, spread: true, shape: (*call).transpose},
	"broadcast_to": {operands: 1, options: []string{"shape"}, spread: true, shape: (*call).broadcastTo},
	"tile":         {operands: 1, options: []string{"counts"}, spread: true, shape: (*call).tile},
	"resize":       {operands: 1, options: []string{"sizes", "mode", "align_corners"}, spread: true, shape: (*call).resize},
	"concat":       {variadic: true, options: []string{"axis"}, shape: (*call).concat},
	"pad":          {operands: 1, options: []string{"padding", "mode", "value"}, shape: (*call).pad},
	"unfold":       {operands: 1, options: []string{"size", "step", "axis"}, shape: (*call).unfold},
	"arange":       {options: []string{"size"}, shape: (*call).arange},

	"take":            {operands: 2, options: []string{"axis"}, shape: (*call).take},
	"take_along_axis": {operands: 2, options: []string{"axis"}, shape: (*call).takeAlongAxis},
	"scatter":         {operands: 3, options: []string{"axis"}, shape: (*call).scatter},
	"scatter_add":     {operands: 3, options: []string{"axis"}, shape: (*call).scatter},

	"grad":      {operands: 2, shape: (*call).grad, derivative: true},
	"jacobian":  {operands: 2, shape: (*call).jacobian, derivative: true},
	"laplacian": {operands: 2, shape: (*call).laplacian, derivative: true},

	"rk4":    {operands: 3, shape: (*call).rk4, loop: true},
	scanName: {operands: 2, options: []string{"count"}, shape: (*call).scan, loop: true},
})

func defined(value string, params ...string) function {
	return function{operands: len(params), definition: &Definition{Params: params, Value: builtIn(value)}}
}

// withDerivative defines a function of x whose value is computed in a way that would spoil its derivative.
func withDerivative(value, derivative string) function {
	f := defined(value, "x")
	f.definition.Derivative = builtIn(derivative)
	return f
}

func builtIn(text string) *Expr {
	e, fault := Parse(text)
	if fault != nil {
		panic(text + ": " + fault.Message)
	}
	e.Replace(func(name string) *Expr {
		if value, ok := constants[name]; ok {
			return &Expr{Form: Number, Value: value}
		}
		return nil
	})
	return e
}

// Defined returns the definition of a function, or nil for one that is lowered by itself.
func Defined(name string) *Definition { return functions[name].definition }

// Calls lists every name that a Call may have, operators too, in alphabetical order.
func Calls() []string { return slices.Sorted(maps.Keys(functions)) }

// Functions lists those that a formula writes as a name.
func Functions() []string {
	return slices.DeleteFunc(Calls(), func(name string) bool { return name == negate || !IsName(name) })
}
