package randnet

import "github.com/nngen-go/nngen/internal/frontend/desc"

var formulaLosses = []string{
	"sum(log(1 + pow(output - target, 2)))",
	"mean(sqrt(1 + pow(output - target, 2))) + output[0] * target[0]",
	"-dot(target, log_softmax(output))",
}

func (b *builder) chooseOutputs() {
	d, isRead := b.d, map[string]bool{}
	for _, n := range b.soFar().Nodes {
		for _, s := range n.Reads() {
			isRead[s.Node.Name] = true
		}
	}
	for _, n := range d.Nodes {
		if !isRead[n.Name] || b.oneIn(8) {
			d.Outputs = append(d.Outputs, n)
		}
	}
	b.Shuffle(len(d.Outputs), func(i, j int) { d.Outputs[i], d.Outputs[j] = d.Outputs[j], d.Outputs[i] })
}

func (b *builder) chooseLoss() {
	d := b.d
	d.Loss.Kind = pick(b, desc.Losses...)
	switch d.Loss.Kind {
	case desc.CrossEntropy:
		b.endOutputsWith(desc.Softmax)
		return
	case desc.BinaryCrossEntropy:
		b.endOutputsWith(desc.Sigmoid)
		return
	case desc.Huber:
		d.Loss.Delta = pick(b, 0.25, 1)
	case desc.FormulaLoss:
		d.Loss.Text = pick(b, formulaLosses...)
	}
	for _, n := range d.Outputs {
		n.Standardize = !b.isVariable[n] && b.oneIn(4)
	}
}

// endOutputsWith makes the outputs fit for a cross-entropy.
func (b *builder) endOutputsWith(last desc.Activation) {
	for i, n := range b.d.Outputs {
		switch {
		case n.Kind == desc.Dense || n.Kind == desc.Conv:
			n.Activation = last
		case n.Kind == desc.Formula && n.Like == nil:
			n.Text = call(string(last), n.Text)
		default:
			head := &desc.Node{Name: n.Name + "_head", Kind: desc.Dense, Size: b.width(), From: []desc.Slice{n.Whole()}, Activation: last}
			b.d.Nodes, b.d.Outputs[i] = append(b.d.Nodes, head), head
		}
	}
}
