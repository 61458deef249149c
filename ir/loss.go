package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

// loss compares the outputs with the target, on the standardised scale.
func (l *lowering) loss(d *desc.Description) *graph.Value {
	var outputs, targets []shaped
	add := func(n *desc.Node, target *graph.Value) {
		outputs, targets = append(outputs, shaped{l.named[n.Name], n.Shape}), append(targets, shaped{l.standardized(n, target), n.Shape})
	}
	if f := l.model.Fields; f != nil {
		for i, n := range d.Outputs {
			f.Target = append(f.Target, l.field("target", n))
			add(n, f.Target[i])
		}
	} else {
		for n, r := range l.split(l.model.Target, d.Outputs) {
			add(n, l.reshape(l.read(r), n.Shape).Value)
		}
	}
	l.enter("loss")
	switch weights := d.Loss.Weights; {
	case weights == nil:
		return l.rowLoss(d, outputs, targets)
	case weights.Size == 1:
		return l.Sum(graph.Features(of(1)), l.Mul(l.named[weights.Name], l.rowLoss(d, outputs, targets)))
	default:
		y := l.endToEnd(outputs)
		return l.Scale(0.5, l.Sum(y.whole(), l.Mul(l.named[weights.Name], l.Square(l.Sub(y.Value, l.endToEnd(targets).Value)))))
	}
}

func (l *lowering) endToEnd(parts []shaped) shaped {
	flat := make([]shaped, len(parts))
	for i, part := range parts {
		flat[i] = l.flat(part)
	}
	return l.concat(0, flat...)
}

func (l *lowering) rowLoss(d *desc.Description, outputs, targets []shaped) *graph.Value {
	if d.Loss.Kind == desc.FormulaLoss {
		return l.usersFormula(d.Loss.Value, map[string]*graph.Value{"output": l.endToEnd(outputs).Value, "target": l.endToEnd(targets).Value})
	}
	total := l.Const(0)
	for i, y := range outputs {
		if d.GivesLogits() {
			y.Value = l.squash(d.Loss, y)
		}
		total = l.Add(total, l.namedLoss(d.Loss, y, targets[i].Value))
	}
	return total
}

// squash makes the probabilities that a cross-entropy takes logits for.
func (l *lowering) squash(loss desc.Loss, logits shaped) *graph.Value {
	if loss.Kind == desc.BinaryCrossEntropy {
		return l.sigmoid(logits.Value)
	}
	return l.softmax(logits.Value, logits.whole())
}

func (l *lowering) namedLoss(loss desc.Loss, y shaped, target *graph.Value) *graph.Value {
	switch logits := l.logits[y.Value]; loss.Kind {
	case desc.Huber:
		return l.Sum(y.whole(), l.huber(l.Sub(y.Value, target), loss.Delta))
	case desc.CrossEntropy:
		return l.Neg(l.Sum(y.whole(), l.weighted(target, l.logSoftmax(logits.Value, logits.over))))
	case desc.BinaryCrossEntropy:
		return l.Sum(y.whole(), l.binaryCrossEntropy(logits.Value, target))
	default:
		return l.Scale(0.5, l.Sum(y.whole(), l.Square(l.Sub(y.Value, target))))
	}
}

func (l *lowering) huber(miss *graph.Value, delta float64) *graph.Value {
	derivative := l.Clamp(miss, delta)
	return l.Custom(l.Mul(derivative, l.Sub(miss, l.Scale(0.5, derivative))), miss, derivative)
}

func (l *lowering) binaryCrossEntropy(logit, target *graph.Value) *graph.Value {
	wrongSide := l.IfLess(logit, l.Const(0), target, l.Sub(l.Const(1), target))
	value := l.Add(l.weighted(wrongSide, l.Apply(graph.Abs, logit)), l.softplusExcess(logit))
	return l.Custom(value, logit, l.Sub(l.Apply(graph.Sigmoid, logit), target))
}

// weighted is share · x, where a share of zero leaves out even an infinite x.
func (l *lowering) weighted(share, x *graph.Value) *graph.Value {
	return l.Custom(l.IfEqual(share, l.Const(0), l.Const(0), l.Mul(share, x)), x, share)
}
