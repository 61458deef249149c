package ir

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/graph"
)

// Beyond these, exp(−x²/2) and exp(−|x|) are zero in both precisions. Clamping the other factor
// of a product there changes no result, but keeps ∞·0 from giving NaN in place of the limit.
const (
	gaussianReach = 40
	expReach      = 800
)

// primitives are the functions and operators that are one primitive each.
var primitives = map[string]graph.Op{
	"+": graph.Add, "-": graph.Sub, "*": graph.Mul, "/": graph.Div, "neg": graph.Neg,
	"pow": graph.Pow, "min": graph.Min, "max": graph.Max, "abs": graph.Abs, "sqrt": graph.Sqrt,
	"exp": graph.Exp, "log": graph.Log, "tanh": graph.Tanh, "erf": graph.Erf,
	"sin": graph.Sin, "cos": graph.Cos, "atan": graph.Atan,
}

// compositions are the other functions of one argument.
var compositions = map[string]func(*lowering, *graph.Value) *graph.Value{
	"identity":    func(_ *lowering, x *graph.Value) *graph.Value { return x },
	"sigmoid":     (*lowering).sigmoid,
	"relu":        (*lowering).relu,
	"leaky_relu":  (*lowering).leakyRelu,
	"elu":         (*lowering).elu,
	"gelu":        (*lowering).gelu,
	"silu":        (*lowering).silu,
	"softplus":    (*lowering).softplus,
	"softmax":     (*lowering).softmax,
	"log_softmax": (*lowering).logSoftmax,
	"sum":         (*lowering).sum,
	"mean":        (*lowering).mean,
}

func (l *lowering) formula(e *formula.Expr, scope map[string]*graph.Value) *graph.Value {
	args := make([]*graph.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = l.formula(arg, scope)
	}
	switch e.Form {
	case formula.Number:
		return l.Const(e.Value)
	case formula.Ref:
		return scope[e.Name]
	case formula.Index:
		return l.Slice(args[0], graph.Unit, e.Start, e.End-e.Start)
	default:
		return l.call(e.Name, args...)
	}
}

// call applies an activation, an operator or a function of the formula language.
func (l *lowering) call(name string, args ...*graph.Value) *graph.Value {
	if op, ok := primitives[name]; ok {
		return l.Apply(op, args...)
	}
	switch name {
	case "concat":
		return l.Concat(args...)
	case "dot":
		return l.sum(l.Mul(args[0], args[1]))
	case "matvec":
		return l.Sum(graph.Link, l.Mul(args[0], l.Transpose(args[1])))
	default:
		return compositions[name](l, args[0])
	}
}

func (l *lowering) sum(x *graph.Value) *graph.Value { return l.Sum(graph.Unit, x) }

func (l *lowering) mean(x *graph.Value) *graph.Value {
	return l.Div(l.sum(x), l.Const(float64(x.Shape.Len())))
}

// gaussian is exp(−x²/2).
func (l *lowering) gaussian(x *graph.Value) *graph.Value {
	return l.Apply(graph.Exp, l.Scale(-0.5, l.Square(x)))
}

func (l *lowering) atLeast(floor float64, x *graph.Value) *graph.Value {
	return l.Apply(graph.Max, x, l.Const(floor))
}

func (l *lowering) sigmoid(x *graph.Value) *graph.Value {
	y := l.Apply(graph.Sigmoid, x)
	l.logits[y] = x
	return y
}

// relu takes its slope from its result, so that the argument need not be kept.
func (l *lowering) relu(x *graph.Value) *graph.Value {
	y := l.atLeast(0, x)
	return l.Sloped(y, x, l.IfLess(l.Const(0), y, l.Const(1), l.Const(0)))
}

func (l *lowering) leakyRelu(x *graph.Value) *graph.Value {
	const leak = 0.01
	y := l.IfLess(l.Const(0), x, x, l.Scale(leak, x))
	return l.Sloped(y, x, l.IfLess(l.Const(0), y, l.Const(1), l.Const(leak)))
}

func (l *lowering) elu(x *graph.Value) *graph.Value {
	zero, one := l.Const(0), l.Const(1)
	// exp(x) − 1 = 2t / (1 − t) for t = tanh(x/2), which keeps its digits near zero.
	t := l.Apply(graph.Tanh, l.Scale(0.5, l.Apply(graph.Min, x, zero)))
	y := l.IfLess(zero, x, x, l.Div(l.Scale(2, t), l.Sub(one, t)))
	return l.Sloped(y, x, l.IfLess(zero, y, one, l.Add(y, one)))
}

func (l *lowering) gelu(x *graph.Value) *graph.Value {
	share := l.Add(l.Scale(0.5, l.Apply(graph.Erf, l.Scale(1/math.Sqrt2, x))), l.Const(0.5))
	near := l.Clamp(x, gaussianReach)
	density := l.Scale(1/(math.Sqrt2*math.SqrtPi), l.gaussian(near))
	return l.Sloped(l.Mul(l.atLeast(-gaussianReach, x), share), x, l.Add(share, l.Mul(near, density)))
}

func (l *lowering) silu(x *graph.Value) *graph.Value {
	gate := l.Apply(graph.Sigmoid, x)
	slope := l.Add(gate, l.Mul(l.Clamp(x, expReach), l.Mul(gate, l.Sub(l.Const(1), gate))))
	return l.Sloped(l.Mul(l.atLeast(-expReach, x), gate), x, slope)
}

func (l *lowering) softplus(x *graph.Value) *graph.Value {
	return l.Sloped(l.Add(l.atLeast(0, x), l.softplusExcess(x)), x, l.Apply(graph.Sigmoid, x))
}

// softplusExcess is log(1 + exp(−|x|)). The last factor makes up for the rounding of the sum.
func (l *lowering) softplusExcess(x *graph.Value) *graph.Value {
	one := l.Const(1)
	small := l.Apply(graph.Exp, l.Neg(l.Apply(graph.Abs, x)))
	rounded := l.Add(one, small)
	return l.IfEqual(rounded, one, small, l.Mul(l.Apply(graph.Log, rounded), l.Div(small, l.Sub(rounded, one))))
}

// belowPeak is x less its largest element, so that exp cannot overflow. An infinite peak gives 0.
func (l *lowering) belowPeak(x *graph.Value) *graph.Value {
	peak := l.Reduce(graph.Peak, graph.Unit, x)
	return l.Sloped(l.IfEqual(x, peak, l.Const(0), l.Sub(x, peak)), x, l.Const(1))
}

func (l *lowering) softmax(x *graph.Value) *graph.Value {
	e := l.Apply(graph.Exp, l.belowPeak(x))
	y := l.Div(e, l.sum(e))
	l.logits[y] = x
	return y
}

func (l *lowering) logSoftmax(x *graph.Value) *graph.Value {
	shifted := l.belowPeak(x)
	return l.Sub(shifted, l.Apply(graph.Log, l.sum(l.Apply(graph.Exp, shifted))))
}
