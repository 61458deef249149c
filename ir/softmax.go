package ir

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// This file lowers probabilities and their logarithms, so that exp neither overflows nor loses a result to underflow.

// logits is the argument of a softmax, with the axes that it goes over, or that of a sigmoid.
type logits struct {
	*graph.Value
	over      graph.Shape
	ofSigmoid bool
}

func (l *lowering) sigmoid(x *graph.Value) *graph.Value {
	y := l.Apply(graph.Sigmoid, x)
	l.logits[y] = logits{Value: x, ofSigmoid: true}
	return y
}

// belowLargest is x less its largest element, so that exp cannot overflow. An infinite largest gives 0.
func (l *lowering) belowLargest(x *graph.Value, over graph.Shape) *graph.Value {
	peak := l.largest(x, over)
	return l.Custom(l.IfEqual(x, peak, l.Const(0), l.Sub(x, peak)), x, l.Const(1))
}

// normalized applies op to each element of a row and to that row's normalizer. A row of x that is all −∞ gives NaN,
// as in PyTorch. Its derivatives stay finite, so that a guard that discards the row discards them too.
func (l *lowering) normalized(x *graph.Value, over graph.Shape, op graph.Op, elements, normalizer *graph.Value) *graph.Value {
	unlessMasked := l.IfEqual(l.largest(x, over), l.Const(math.Inf(-1)), l.Const(math.NaN()), normalizer)
	return l.Custom(l.Apply(op, elements, unlessMasked), l.Apply(op, elements, normalizer), l.Const(1))
}

func (l *lowering) softmax(x *graph.Value, over graph.Shape) *graph.Value {
	defer l.assumeFinite(true)()
	e := l.Apply(graph.Exp, l.belowLargest(x, over))
	y := l.normalized(x, over, graph.Mul, e, l.reciprocal(l.Sum(over, e)))
	l.logits[y] = logits{Value: x, over: over}
	return y
}

// logExcess is by how much logsumexp exceeds the largest element.
func (l *lowering) logExcess(x *graph.Value, over graph.Shape) *graph.Value {
	return l.Apply(graph.Log, l.Sum(over, l.Apply(graph.Exp, l.belowLargest(x, over))))
}

func (l *lowering) logSoftmax(x *graph.Value, over graph.Shape) *graph.Value {
	defer l.assumeFinite(true)()
	return l.normalized(x, over, graph.Sub, l.belowLargest(x, over), l.logExcess(x, over))
}

func (l *lowering) logSumExp(x *graph.Value, over graph.Shape) *graph.Value {
	defer l.assumeFinite(true)()
	peak := l.largest(x, over)
	return l.Add(l.Custom(peak, peak, l.Const(0)), l.logExcess(x, over)) // the excess has the whole derivative
}

func (l *lowering) log(x *graph.Value) *graph.Value {
	if y := l.logFromLogits(x); y != nil {
		return y
	}
	return l.Apply(graph.Log, x)
}

// logFromLogits takes the logarithm of a softmax or a sigmoid from its argument, since the probability itself may
// have underflowed. It follows them through whatever only picks elements, and is nil if p holds neither.
func (l *lowering) logFromLogits(p *graph.Value) (y *graph.Value) {
	if y, known := l.logs[p]; known {
		return y
	}
	defer func() { l.logs[p] = y }()
	switch from := l.logits[p]; {
	case p.Op == graph.Variable && l.rebound[p.Name]: // in a loop it has other values than these logits give
		return nil
	case p.Op == graph.Variable:
		if y = l.logFromLogits(p.Args[0]); y == nil || slices.Contains(l.model.Cut, p) { // a cut that is gone round is not used
			return y
		}
		return l.Custom(y, p, l.reciprocal(p))
	case from.ofSigmoid:
		defer l.assumeFinite(true)()
		return l.Neg(l.softplus(l.Neg(from.Value)))
	case from.Value != nil:
		return l.logSoftmax(from.Value, from.over)
	}
	picked := graph.Variables(p)
	if !picksElements(p) || !slices.ContainsFunc(picked, func(arg *graph.Value) bool { return l.logFromLogits(arg) != nil }) {
		return nil
	}
	args, first := slices.Clone(p.Args), 0
	if p.Op.Class() == graph.Elementwise { // the comparison comes first
		first = len(args) - len(picked)
	}
	for i, arg := range picked {
		args[first+i] = l.log(arg)
	}
	return l.Rebuild(p, args)
}

// picksElements reports whether each element of v is one of its variables', unchanged.
func picksElements(v *graph.Value) bool {
	switch v.Op {
	case graph.View, graph.Gather, graph.IfLess, graph.IfEqual:
		return true
	default:
		return v.Op == graph.Place && v.IsTiling()
	}
}
