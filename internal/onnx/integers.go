package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// An operator on whole numbers makes its operations in their type. The draft then folds constants as a
// machine would, and finds the floats that give the same results for the rest.

// integerOf is the zero Integer for a type that is not one of whole numbers.
func integerOf(dtype onnxfile.Type) draft.Integer {
	bits, signed := dtype.Integer()
	return draft.Integer{Bits: bits, Signed: signed}
}

// exactly is f, in the type of the node's first input.
func (n *node) exactly(f func() tensor) tensor {
	if !n.isWhole() {
		return f()
	}
	return n.draft.In(integerOf(n.dtype(0)), f)
}

// ranking is exactly for comparisons whose places and counts are no numbers of that type.
func (n *node) ranking(f func() tensor) tensor {
	integer := integerOf(n.dtype(0))
	if integer.Bits > 0 {
		integer.Bits = 64
	}
	return n.draft.In(integer, f)
}

// exact is one for an operator that computes in the type of its first input.
func exact(f func(*node) tensor) operator {
	return one(func(n *node) tensor { return n.exactly(func() tensor { return f(n) }) })
}

// arithmetic is spelled for an operator that takes whole numbers too.
func arithmetic(text string) operator {
	return exact(func(n *node) tensor { return n.compute(text) })
}

// isWhole reports whether the node computes with whole numbers other than booleans.
func (n *node) isWhole() bool { return integerOf(n.dtype(0)).Bits > 1 }

// equal compares x, which has the node's first type, with some keys.
func (n *node) equal(x, keys tensor) tensor {
	return n.ranking(func() tensor { return draft.Call("==", x, keys) })
}

// over is x / y, without the fraction if the node computes with whole numbers.
func (n *node) over(x, y tensor) tensor {
	if n.isWhole() {
		return draft.Call("quotient", x, y)
	}
	return draft.Call("/", x, y)
}

func (n *node) divide() tensor { return n.over(n.input(0), n.input(1)) }

func (n *node) mod() tensor {
	if n.flag("fmod") {
		return n.compute("fmod(x, y)")
	}
	return n.compute("mod(x, y)")
}

func (n *node) power() tensor {
	x, y := n.input(0), n.input(1)
	if !n.isWhole() {
		return draft.Call("pow", x, y)
	}
	exponent, ok := y.Uniform()
	if !ok || exponent < 0 || exponent > 64 || exponent != math.Trunc(exponent) {
		return draft.Call("power", x, y)
	}
	result := n.number(1)
	for e := int(exponent); e > 0; e /= 2 {
		if e%2 == 1 {
			result = draft.Call("*", result, x)
		}
		x = draft.Call("*", x, x)
	}
	return result.Broadcast(draft.Joint(x.Shape, y.Shape))
}

func (n *node) needWhole() {
	if !n.isWhole() {
		refuse("it works on the bits of whole numbers, and its input is %v", n.dtype(0))
	}
}

func (n *node) bitShift() tensor {
	n.needWhole()
	bits := integerOf(n.dtype(0)).Bits
	x, by := n.input(0), n.input(1)
	within := draft.Compute("(by >= 0) * (by < bits)", by, n.count(bits))
	powers := n.draft.Table([]int{bits}, func(i int) float64 { return math.Ldexp(1, i) }).Named("powers")
	factor := powers.Take(0, draft.Compute("where(within, by, 0)", within, by))
	if n.choice("direction", "LEFT", "RIGHT") == "LEFT" {
		return draft.Compute("where(within, x * factor, 0)", within, x, factor)
	}
	if x.NonNegative() {
		return draft.Compute("where(within, quotient(x, factor), 0)", within, x, factor)
	}
	// A shift rounds down, and leaves the sign in the end.
	return draft.Compute("where(within, quotient(x, factor) - (fmod(x, factor) < 0), -(x < 0))", within, x, factor)
}

// bitwise is the operator that joins the bits of its inputs by a function.
func bitwise(function string) operator {
	return exact(func(n *node) tensor {
		if n.dtype(0) == onnxfile.Bool {
			return n.compute(map[string]string{"and": "x * y", "or": "max(x, y)", "xor": "x != y"}[function])
		}
		n.needWhole()
		x, y := n.input(0), n.input(1)
		if x.IsConstant() {
			x, y = y, x
		}
		// A mask of the lowest bits takes a remainder.
		if mask, ok := y.Uniform(); ok && function == "and" && mask < 0x1p53 {
			if fraction, _ := math.Frexp(mask + 1); fraction == 0.5 {
				return draft.Call("mod", x, n.number(mask+1).Broadcast(y.Shape))
			}
		}
		return draft.Call(function, x, y)
	})
}

func (n *node) cast() tensor { return n.convert(n.castTarget()) }

func (n *node) castLike() tensor { return n.convert(n.dtype(1)) }

// convert casts the first input. The network has one precision, so casts to floats fall away.
func (n *node) convert(to onnxfile.Type) tensor {
	x, from := n.input(0), n.dtype(0)
	switch n.give(0, to); {
	case from == to:
		return x
	case !to.IsNumber(), to.IsSmallFloat():
		refuse("it casts to %v, which nngen cannot compute with", to)
	case to.IsFloat() && x.IsConstant():
		return x.Map(to.String(), to.Round)
	case to.IsFloat():
		return x
	case to == onnxfile.Bool:
		return n.compute("x != 0")
	}
	return n.wholeIn(to, x, from)
}

// wholeIn casts x to a type of whole numbers.
func (n *node) wholeIn(to onnxfile.Type, x tensor, from onnxfile.Type) tensor {
	source, target, function := integerOf(from), integerOf(to), "cast"
	switch {
	case source.Bits == 0:
		function = "trunc"
	case target.Range().Holds(source.Range()):
		return x
	}
	return n.draft.In(target, func() tensor { return draft.Call(function, x) })
}

// indexing is ids, which the model fails on unless they are places along an axis of the given size.
func (n *node) indexing(ids tensor, size draft.Extent) tensor {
	if n.undecided > 0 {
		return ids // the branch may be the one that is not taken
	}
	return ids.Indexes(size.Max())
}

// pick is Take for the node's first input. Whole numbers too wide to be quantised weights are a fixed table.
func (n *node) pick(x tensor, axis int, ids tensor) tensor {
	if ids = n.indexing(ids, x.Shape[axis]); integerOf(n.dtype(0)).Bits > 8 {
		return x.Lookup(axis, ids)
	}
	return x.Take(axis, ids)
}

// makeExact chooses the precision, and restates the network's whole numbers in it.
func (e *evaluation) makeExact(inputs []*input) desc.Precision {
	least := desc.Float32
	if e.types[onnxfile.Float64] {
		least = desc.Float64
	}
	net, exactness, ok := e.Exact(least)
	if !ok {
		refuse("%v may be beyond 2⁵³ where every digit counts, and nngen carries whole numbers as float64, which is exact only up to that%s",
			exactness.Cause, narrowing(inputs, exactness.Inputs))
	}
	e.Network = net
	if exactness.Precision != least {
		e.note("The precision is float64, since %v may be a whole number beyond 2²⁴ where every digit counts%s.",
			exactness.Cause, narrowing(inputs, exactness.Inputs))
	}
	for _, limit := range exactness.Limits {
		e.note("The outputs are NaN unless %v is within %v.", limit.Origin, limit.Interval)
	}
	return exactness.Precision
}

// narrowing suggests the flags that bound some of the inputs.
func narrowing(inputs []*input, open []draft.Origin) (text string) {
	for _, in := range inputs {
		for _, origin := range open {
			if origin.Place == in.place() {
				text += " --range " + shellWord(in.Name+"=LOW..HIGH")
			}
		}
	}
	if text == "" {
		return ""
	}
	return "; if the inputs stay small, add" + text
}
