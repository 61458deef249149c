package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// operands gives the tensor that each name of a formula stands for.
type operands map[string]*tensor

// defaults lists an operator's float attributes.
type defaults map[string]float32

// spelled is the operator that a formula of its inputs x and y, and of its attributes, defines.
func spelled(text string, attributes ...defaults) operator {
	binary := slices.Contains(draft.Formula(text).Names(), "y")
	return one(func(n *node) *tensor {
		names := operands{"x": n.input(0)}
		if binary {
			names["y"] = n.input(1)
		}
		for _, list := range attributes {
			for name, otherwise := range list {
				names[name] = n.factor(name, otherwise)
			}
		}
		return n.compute(text, names)
	})
}

// compute evaluates a formula of elementwise functions. Its numbers take the type of x.
func (n *node) compute(text string, names operands) *tensor {
	var walk func(*formula.Expr) *tensor
	walk = func(e *formula.Expr) *tensor {
		switch e.Form {
		case formula.Number:
			return constantOf(names["x"].dtype, nil, e.Value)
		case formula.Ref:
			return names[e.Name]
		default:
			args := make([]*tensor, len(e.Args))
			for i, arg := range e.Args {
				args[i] = walk(arg)
			}
			return n.apply(e.Name, args...)
		}
	}
	return walk(draft.Formula(text))
}

// folds evaluates functions of constants. One of one argument ignores y.
var folds = map[string]func(x, y float64) float64{
	"+": func(x, y float64) float64 { return x + y }, "-": func(x, y float64) float64 { return x - y },
	"*": func(x, y float64) float64 { return x * y }, "/": func(x, y float64) float64 { return x / y },
	"pow": math.Pow, "min": math.Min, "max": math.Max,
	"abs": unary(math.Abs), "sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "log": unary(math.Log),
	"erf": unary(math.Erf), "sin": unary(math.Sin), "cos": unary(math.Cos), "atan": unary(math.Atan), "tanh": unary(math.Tanh),
	"neg":      func(x, _ float64) float64 { return -x },
	"relu":     func(x, _ float64) float64 { return max(x, 0) },
	"sigmoid":  func(x, _ float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"softplus": func(x, _ float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) },
}

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// apply computes an elementwise function of the formula language, at once if args are constant.
func (n *node) apply(function string, args ...*tensor) *tensor {
	x, y := args[0], args[len(args)-1]
	if f := folds[function]; f != nil && x.constant && y.constant {
		return n.fold(x.dtype, f, x, y)
	}
	// Formulas have no infinity, and an infinite bound does nothing.
	if unbounded, ok := map[string]float64{"min": math.Inf(1), "max": math.Inf(-1)}[function]; ok {
		for i, bound := range args {
			if bound.constant && bound.len() == 1 && n.scalar(bound) == unbounded {
				return broadcast(args...)[1-i]
			}
		}
	}
	return n.eachElement(func(terms ...*draft.Term) *draft.Term { return n.draft.Call(function, terms...) }, args...)
}

// fold is f of two constants, element by element.
func (n *node) fold(dtype onnxfile.Type, f func(x, y float64) float64, x, y *tensor) *tensor {
	if !x.constant || !y.constant {
		refuse("it is supported on constants and shapes, but here it reads computed values")
	}
	both, kept := broadcast(x, y), dtype
	if dtype.IsFloat() && dtype != onnxfile.Float64 {
		kept = onnxfile.Float32 // as the network computes in no less
	}
	result := &tensor{dims: both[0].dims, dtype: dtype, constant: true, source: x.source, cost: both[0].cost + both[1].cost}
	result.at = func(i int) element { return number(kept.Round(f(both[0].at(i).Number, both[1].at(i).Number))) }
	return n.settled(result)
}

// folded is an operator that only shape arithmetic needs.
func folded(f func(float64) float64) operator {
	return one(func(n *node) *tensor { return n.fold(n.input(0).dtype, unary(f), n.input(0), n.input(0)) })
}

func (n *node) mod() *tensor {
	truncates := n.flag("fmod")
	return n.fold(n.input(0).dtype, func(x, y float64) float64 {
		if rest := math.Mod(x, y); truncates || rest*y >= 0 {
			return rest
		}
		return math.Mod(x, y) + y
	}, n.input(0), n.input(1))
}

// chained is the operator that joins any number of inputs by a function of two.
func chained(function string) operator {
	return one(func(n *node) *tensor { return n.chain(function) })
}

func (n *node) chain(function string) *tensor {
	inputs := n.inputs()
	total := inputs[0]
	for _, t := range inputs[1:] {
		total = n.apply(function, total, t)
	}
	return total
}

func (n *node) mean() *tensor {
	total := n.chain("+")
	return n.apply("/", total, constantOf(total.dtype, nil, float64(len(n.reads))))
}

func (n *node) clip() *tensor {
	// The default bounds are the largest numbers, which only an infinity could pass.
	lower, upper := n.optional(1, math.Inf(-1)), n.optional(2, math.Inf(1))
	if n.opset() < 11 {
		lower, upper = n.factor("min", float32(math.Inf(-1))), n.factor("max", float32(math.Inf(1)))
	}
	return n.compute("min(max(x, lower), upper)", operands{"x": n.input(0), "lower": lower, "upper": upper})
}

func (n *node) elu() *tensor {
	return n.compute("max(x, 0) + alpha * elu(min(x, 0))", operands{"x": n.input(0), "alpha": n.factor("alpha", 1)})
}

func (n *node) celu() *tensor {
	if !(n.float("alpha", 1) > 0) {
		refuse("its alpha must be positive")
	}
	return n.compute("alpha * elu(x / alpha)", operands{"x": n.input(0), "alpha": n.factor("alpha", 1)})
}

func (n *node) gelu() *tensor {
	text, ok := map[string]string{
		"none": "gelu(x)",
		"tanh": "0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * pow(x, 3))))",
	}[n.text("approximate", "none")]
	if !ok {
		refuse(`its attribute approximate must be "none" or "tanh"`)
	}
	return n.compute(text, operands{"x": n.input(0)})
}

func (n *node) prelu() *tensor {
	return n.compute("max(x, 0) + slope * min(x, 0)", operands{"x": n.input(0), "slope": n.input(1).as("slope", true)})
}

func compared(holds func(x, y float64) bool) operator {
	return one(func(n *node) *tensor { return n.compare(holds, n.input(0), n.input(1)) })
}

func (n *node) compare(holds func(x, y float64) bool, x, y *tensor) *tensor {
	return n.fold(onnxfile.Bool, func(x, y float64) float64 {
		if holds(x, y) {
			return 1
		}
		return 0
	}, x, y)
}

// ordered is the operator that tells whether one input is greater than another.
func ordered(larger, smaller int, orEqual bool) operator {
	return one(func(n *node) *tensor {
		x, y := n.input(larger), n.input(smaller)
		if x.constant && y.constant {
			return n.compare(func(x, y float64) bool { return x > y || orEqual && x == y }, x, y)
		}
		return &tensor{dims: broadcastDims(x.dims, y.dims), dtype: onnxfile.Bool, greater: [2]*tensor{x, y}}
	})
}

func (n *node) where() *tensor {
	condition, then, otherwise := n.condition(0), n.input(1), n.input(2)
	if condition.constant {
		all := broadcast(condition, then, otherwise)
		return &tensor{
			dims: all[0].dims, dtype: then.dtype, constant: then.constant && otherwise.constant,
			cost: all[0].cost + max(all[1].cost, all[2].cost),
			at: func(i int) element {
				if all[0].at(i).Number != 0 {
					return all[1].at(i)
				}
				return all[2].at(i)
			},
		}
	}
	const reason = "it chooses by a computed condition, which formulas can express only as min, max or an activation"
	if condition.at != nil {
		refuse(reason)
	}
	return n.eachElement(func(terms ...*draft.Term) *draft.Term {
		choice, ok := n.draft.IfGreater(terms[0], terms[1], terms[2], terms[3])
		if !ok {
			refuse(reason)
		}
		return choice
	}, condition.greater[0], condition.greater[1], then, otherwise)
}

func (n *node) dropout() *tensor {
	if n.scalar(n.optional(2, 0)) != 0 && n.scalar(n.optional(1, 0.5)) != 0 {
		refuse("it is in training mode, and so is random; export the model in evaluation mode")
	}
	return n.input(0)
}

func (n *node) cast() *tensor { return n.convert(onnxfile.Type(whole(n.scalar(n.required("to"))))) }

// convert casts the first input. The network has one precision, so casts between floats fall away.
func (n *node) convert(to onnxfile.Type) *tensor {
	if t := n.condition(0); t.dtype == to {
		return t
	}
	t := *n.input(0)
	switch at := t.at; {
	case t.constant && to.IsNumber():
		t.at, t.cost = func(i int) element { return number(to.Round(at(i).Number)) }, t.cost+1
	case !to.IsFloat():
		refuse("it casts to %v, and nngen computes only with floating-point numbers", to)
	default:
		n.types[to] = true
	}
	t.dtype = to
	return &t
}
