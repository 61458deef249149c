package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
)

// loss compares the outputs with target, on the standardised scale.
func (l *lowering) loss(d *desc.Description, target *graph.Value) *graph.Value {
	var outputs, targets []*graph.Value
	for n, part := range l.split(target, d.Outputs) {
		outputs, targets = append(outputs, l.values[n]), append(targets, l.standardized(n, part))
	}
	l.Label = graph.Label{Node: "loss"}
	if d.Loss.Kind == desc.FormulaLoss {
		return l.formula(d.Loss.Value, map[string]*graph.Value{
			"output": l.Concat(outputs...),
			"target": l.Concat(targets...),
		})
	}
	total := l.Const(0)
	for i, y := range outputs {
		total = l.Add(total, l.namedLoss(d.Loss, y, targets[i]))
	}
	return total
}

func (l *lowering) namedLoss(loss desc.Loss, y, target *graph.Value) *graph.Value {
	switch loss.Kind {
	case desc.Huber:
		return l.huber(l.Sub(y, target), loss.Delta)
	case desc.CrossEntropy:
		return l.Neg(l.sum(l.weighted(target, l.logSoftmax(l.logits[y]))))
	case desc.BinaryCrossEntropy:
		return l.binaryCrossEntropy(l.logits[y], target)
	default:
		return l.Scale(0.5, l.sum(l.Square(l.Sub(y, target))))
	}
}

func (l *lowering) huber(miss *graph.Value, delta float64) *graph.Value {
	slope := l.Clamp(miss, delta)
	return l.sum(l.Sloped(l.Mul(slope, l.Sub(miss, l.Scale(0.5, slope))), miss, slope))
}

func (l *lowering) binaryCrossEntropy(logit, target *graph.Value) *graph.Value {
	wrongSide := l.IfLess(logit, l.Const(0), target, l.Sub(l.Const(1), target))
	value := l.Add(l.weighted(wrongSide, l.Apply(graph.Abs, logit)), l.softplusExcess(logit))
	return l.sum(l.Sloped(value, logit, l.Sub(l.Apply(graph.Sigmoid, logit), target)))
}

// weighted is share · x, where a share of zero leaves out even an infinite x.
func (l *lowering) weighted(share, x *graph.Value) *graph.Value {
	return l.Sloped(l.IfEqual(share, l.Const(0), l.Const(0), l.Mul(share, x)), x, share)
}
