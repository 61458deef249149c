package ir

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

// Beyond these, exp(−x²/2) and exp(−|x|) are zero in both precisions. Clamping the other factor
// of a product there changes no result, but keeps ∞·0 from giving NaN in place of the limit.
const (
	gaussianReach = 40
	expReach      = 800
)

// activate applies a layer's activation. A softmax goes over the given axis.
func (l *lowering) activate(a desc.Activation, x *graph.Value, units graph.Dim) *graph.Value {
	if e := a.Formula(); e != nil {
		return l.usersFormula(e, map[string]*graph.Value{desc.ActivationArgument: x})
	}
	if a == desc.Softmax {
		return l.softmax(x, graph.NewShape(units))
	}
	return l.call(string(a), call{args: []shaped{{Value: x}}})
}

// These comparisons are false beside a NaN, but for unequal.

func (l *lowering) less(a, b *graph.Value) *graph.Value {
	return l.IfLess(a, b, l.Const(1), l.Const(0))
}

func (l *lowering) greater(a, b *graph.Value) *graph.Value { return l.less(b, a) }

func (l *lowering) equal(a, b *graph.Value) *graph.Value {
	return l.IfEqual(a, b, l.Const(1), l.Const(0))
}

func (l *lowering) unequal(a, b *graph.Value) *graph.Value {
	return l.IfEqual(a, b, l.Const(0), l.Const(1))
}

func (l *lowering) lessOrEqual(a, b *graph.Value) *graph.Value {
	return l.IfLess(a, b, l.Const(1), l.equal(a, b))
}

func (l *lowering) greaterOrEqual(a, b *graph.Value) *graph.Value {
	return l.IfLess(b, a, l.Const(1), l.equal(a, b))
}

// where chooses straight by a comparison, without making its 1 or 0.
func (l *lowering) where(condition, then, otherwise *graph.Value) *graph.Value {
	if c := condition.Args; (condition.Op == graph.IfLess || condition.Op == graph.IfEqual) && c[2].Op == graph.Const {
		return l.Apply(condition.Op, c[0], c[1], l.where(c[2], then, otherwise), l.where(c[3], then, otherwise))
	}
	return l.IfEqual(condition, l.Const(0), otherwise, then)
}

func (l *lowering) reciprocal(x *graph.Value) *graph.Value { return l.Div(l.Const(1), x) }

func (l *lowering) floor(x *graph.Value) *graph.Value {
	nearest := l.Apply(graph.Round, x)
	return l.IfLess(x, nearest, l.Sub(nearest, l.Const(1)), nearest)
}

// gaussian is exp(−x²/2).
func (l *lowering) gaussian(x *graph.Value) *graph.Value {
	return l.Apply(graph.Exp, l.Scale(-0.5, l.Square(x)))
}

func (l *lowering) atLeast(floor float64, x *graph.Value) *graph.Value {
	return l.Apply(graph.Max, x, l.Const(floor))
}

// relu takes its derivative from its result, so that the argument need not be kept.
func (l *lowering) relu(x *graph.Value) *graph.Value {
	y := l.atLeast(0, x)
	return l.Custom(y, x, l.IfLess(l.Const(0), y, l.Const(1), l.Const(0)))
}

func (l *lowering) leakyRelu(x *graph.Value) *graph.Value {
	const leak = 0.01
	y := l.IfLess(l.Const(0), x, x, l.Scale(leak, x))
	return l.Custom(y, x, l.IfLess(l.Const(0), y, l.Const(1), l.Const(leak)))
}

func (l *lowering) elu(x *graph.Value) *graph.Value {
	zero, one := l.Const(0), l.Const(1)
	// exp(x) − 1 = 2t / (1 − t) for t = tanh(x/2), which keeps its digits near zero.
	t := l.Apply(graph.Tanh, l.Scale(0.5, l.Apply(graph.Min, x, zero)))
	y := l.IfLess(zero, x, x, l.Div(l.Scale(2, t), l.Sub(one, t)))
	return l.Custom(y, x, l.IfLess(zero, y, one, l.Add(y, one)))
}

func (l *lowering) gelu(x *graph.Value) *graph.Value {
	share := l.Add(l.Scale(0.5, l.Apply(graph.Erf, l.Scale(1/math.Sqrt2, x))), l.Const(0.5))
	near := l.Clamp(x, gaussianReach)
	density := l.Scale(1/(math.Sqrt2*math.SqrtPi), l.gaussian(near))
	return l.Custom(l.Mul(l.atLeast(-gaussianReach, x), share), x, l.Add(share, l.Mul(near, density)))
}

func (l *lowering) silu(x *graph.Value) *graph.Value {
	gate := l.Apply(graph.Sigmoid, x)
	derivative := l.Add(gate, l.Mul(l.Clamp(x, expReach), l.Mul(gate, l.Sub(l.Const(1), gate))))
	return l.Custom(l.Mul(l.atLeast(-expReach, x), gate), x, derivative)
}

func (l *lowering) softplus(x *graph.Value) *graph.Value {
	return l.Custom(l.Add(l.atLeast(0, x), l.softplusExcess(x)), x, l.Apply(graph.Sigmoid, x))
}

// softplusExcess is log(1 + exp(−|x|)). The last factor makes up for the rounding of the sum.
func (l *lowering) softplusExcess(x *graph.Value) *graph.Value {
	one := l.Const(1)
	small := l.Apply(graph.Exp, l.Neg(l.Apply(graph.Abs, x)))
	rounded := l.Add(one, small)
	return l.IfEqual(rounded, one, small, l.Mul(l.Apply(graph.Log, rounded), l.Div(small, l.Sub(rounded, one))))
}
