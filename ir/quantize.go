package ir

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// This file lowers the functions that round values to 8 bits or so. Each gives whole numbers within constant
// bounds, times a scale, so that a product with them can be summed in integers. Derivatives pass straight through.

func (l *lowering) clip(x, low, high *graph.Value) *graph.Value {
	return l.Apply(graph.Min, l.Apply(graph.Max, x, low), high)
}

func (l *lowering) quantize(c call) *graph.Value {
	defer l.assumeFinite(true)()
	x, scale, low, high := c.args[0].Value, c.args[1].Value, c.args[2].Value, c.args[3].Value
	steps := l.Apply(graph.Round, l.Div(x, scale))
	clipped := l.clip(steps, low, high)
	y := l.Custom(l.Mul(clipped, scale), x, l.equal(steps, clipped))
	l.rounded[y] = x
	return y
}

// dynamicQuantize rounds x to 256 levels that span its values over some axes and 0, as ONNX's DynamicQuantizeLinear does.
func (l *lowering) dynamicQuantize(x *graph.Value, over graph.Shape) *graph.Value {
	defer l.assumeFinite(true)()
	none, all := l.Const(0), l.Const(math.MaxUint8)
	below := l.atLeast(0, l.largest(l.Neg(x), over))
	step := l.Div(l.Add(l.atLeast(0, l.largest(x, over)), below), all)
	scale := l.IfEqual(step, none, l.Const(1), l.Add(step, l.Sub(step, step))) // NaN for an infinity
	zero := l.Apply(graph.Round, l.clip(l.Div(below, scale), none, all))
	level := l.clip(l.Add(l.Apply(graph.Round, l.Div(x, scale)), zero), none, all)
	return l.Custom(l.Mul(l.Sub(level, zero), scale), x, l.Const(1))
}

// unlessSpoilt is y, or NaN if quantize has made a plausible number of NaN or an infinity on the way to it.
// It looks only at the values that can be such: those that come from an argument or a singular
// function, and through no other call of quantize.
func (l *lowering) unlessSpoilt(y *graph.Value) *graph.Value {
	if len(l.rounded) == 0 {
		return y
	}
	order := graph.Order(y)
	doubtful := graph.Dependents(order, func(v *graph.Value) []*graph.Value {
		if l.rounded[v] != nil {
			return nil
		}
		return graph.Sources(v)
	}, l.mayStartNonFinite)
	spoilt := l.Const(0)
	for _, v := range order {
		if x := l.rounded[v]; doubtful[x] {
			spoilt = l.Add(spoilt, l.Sum(x.Shape, l.IfLess(l.Apply(graph.Abs, x), l.Const(math.Inf(1)), l.Const(0), l.Const(math.NaN()))))
		}
	}
	return l.Add(y, spoilt)
}

func (l *lowering) mayStartNonFinite(v *graph.Value) bool {
	switch v.Op {
	case graph.Read:
		return l.model.Weights[v.Name] == nil
	case graph.Const:
		return math.IsNaN(v.Number)
	case graph.Div, graph.Mod:
		return !v.Label.Regular && v.Args[1].MayBeZero()
	default:
		return !v.Label.Regular && slices.Contains([]graph.Op{graph.Exp, graph.Log, graph.Sqrt, graph.Pow}, v.Op)
	}
}
