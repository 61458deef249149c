package formula

import (
	"maps"
	"slices"
)

// negate is the name of the minus sign as a call.
const negate = "neg"

// function is the signature of a function or operator.
type function struct {
	arity  int  // 0 for one argument or more
	across bool // whether a result depends on more than its own element of each argument
	size   func(c *checker, call *Expr) int
}

var (
	unary  = function{arity: 1, size: (*checker).sameSize}
	binary = function{arity: 2, size: (*checker).repeatedSize}
)

var functions = map[string]function{
	"+": binary, "-": binary, "*": binary, "/": binary, negate: unary,
	"pow": binary, "min": binary, "max": binary,

	"exp": unary, "log": unary, "sqrt": unary, "abs": unary, "cos": unary, "atan": unary, "erf": unary,
	"identity": unary, "sigmoid": unary, "tanh": unary, "relu": unary, "leaky_relu": unary,
	"elu": unary, "gelu": unary, "silu": unary, "softplus": unary, "sin": unary,

	"softmax":     {1, true, (*checker).sameSize},
	"log_softmax": {1, true, (*checker).sameSize},
	"sum":         {1, true, (*checker).scalarSize},
	"mean":        {1, true, (*checker).scalarSize},
	"dot":         {2, true, (*checker).dotSize},
	"matvec":      {2, true, (*checker).matvecSize},
	"concat":      {0, true, (*checker).concatSize},
}

// Functions lists the functions that a formula may call, in alphabetical order.
func Functions() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool {
		return name == negate || !IsName(name)
	})
}

func (c *checker) sameSize(call *Expr) int { return call.Args[0].Size }

func (c *checker) scalarSize(*Expr) int { return 1 }

func (c *checker) repeatedSize(call *Expr) int {
	a, b := call.Args[0].Size, call.Args[1].Size
	if a != b && a != 1 && b != 1 {
		return c.fail(call, "%q has %d values on its left and %d on its right; the sizes must be equal, or one of them 1", call.Name, a, b)
	}
	return max(a, b)
}

func (c *checker) dotSize(call *Expr) int {
	if a, b := call.Args[0].Size, call.Args[1].Size; a != b {
		return c.fail(call, "dot has vectors of %d and %d values; the sizes must be equal", a, b)
	}
	return 1
}

func (c *checker) matvecSize(call *Expr) int {
	matrix, size := call.Args[0], call.Args[1].Size
	if !c.isMatrix(matrix) {
		return c.fail(matrix, "the first argument of matvec must be a matrix parameter, such as m = { shape = [2, %d] }", size)
	}
	shape, _ := c.scope.Shape(matrix.Name)
	if shape[1] != size {
		return c.fail(call, "matvec has a matrix of %d columns and a vector of %d values; give %s the shape [%d, %d]",
			shape[1], size, matrix.Name, shape[0], size)
	}
	return shape[0]
}

func (c *checker) concatSize(call *Expr) (size int) {
	for _, arg := range call.Args {
		if size += arg.Size; size > maxJoined {
			return c.fail(call, "concat gives more than the limit of a million values; join fewer")
		}
	}
	return size
}
