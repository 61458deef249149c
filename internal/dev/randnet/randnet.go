// Package randnet makes seeded random networks for property tests. Between them they use every
// kind, activation, wavelet, loss and formula function, and their values stay near 1.
package randnet

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Options bound a random network. A zero field leaves the default.
type Options struct {
	MaxNodes  int            // 6, not counting those added for a cross-entropy
	MaxWidth  int            // of an input or a layer; 19
	Kinds     []desc.Kind    // all
	Precision desc.Precision // float32
}

// New returns the network of a seed, which generates every product. Its Source shows it as TOML.
func New(seed uint64) *desc.Description { return Options{}.New(seed) }

// New returns the network of a seed within these bounds.
func (o Options) New(seed uint64) *desc.Description {
	if o.Kinds == nil {
		o.Kinds = append([]desc.Kind{desc.Dense, desc.Dense, desc.Formula}, desc.Kinds[:5]...)
	}
	b := &builder{
		Rand:     rand.New(rand.NewPCG(seed, 0)),
		maxWidth: cmp.Or(o.MaxWidth, 19),
		d:        &desc.Description{Precision: o.Precision, Generate: desc.Products},
		isRead:   map[*desc.Node]bool{},
	}
	for i := range 1 + b.IntN(3) {
		b.d.Inputs = append(b.d.Inputs, &desc.Node{Name: fmt.Sprint("x", i), Size: b.width(), Standardize: b.oneIn(4)})
	}
	for range 1 + b.IntN(cmp.Or(o.MaxNodes, 6)) {
		b.addNode(pick(b, o.Kinds))
	}
	b.chooseOutputsAndLoss()

	src := desc.Format(b.d, nil)
	d, err := desc.Parse(fmt.Sprintf("random%d.toml", seed), src)
	if err != nil {
		panic(fmt.Sprintf("randnet wrote a faulty description: %v\n%s", err, src))
	}
	return d
}

// Weights returns random weights by tensor name, in row-major order. Unlike the starting weights
// they have no zeros or ones, which would hide a missing term or put a unit on a kink.
func Weights(d *desc.Description, seed uint64) map[string][]float64 {
	random := rand.New(rand.NewPCG(seed, 1))
	weights := map[string][]float64{}
	for _, t := range d.Tensors() {
		values := make([]float64, t.Len())
		for i := range values {
			if t.Start.Values != nil {
				values[i] = t.Start.Values[i]
			}
			values[i] += t.Start.Center + cmp.Or(t.Start.Spread, 0.3)*(2*random.Float64()-1)
		}
		weights[t.Name()] = values
	}
	return weights
}

type builder struct {
	*rand.Rand
	maxWidth int
	d        *desc.Description
	isRead   map[*desc.Node]bool
}

func pick[T any](b *builder, choices []T) T { return choices[b.IntN(len(choices))] }

func (b *builder) oneIn(n int) bool { return b.IntN(n) == 0 }

// width is small as often as not, because small sizes are the special cases.
func (b *builder) width() int {
	if b.oneIn(2) {
		return 1 + b.IntN(min(4, b.maxWidth))
	}
	return 1 + b.IntN(b.maxWidth)
}

// source picks an input or node to read. It favours the latest, to make networks deep.
func (b *builder) source() *desc.Node {
	all := slices.Concat(b.d.Inputs, b.d.Nodes)
	n := all[max(b.IntN(len(all)), b.IntN(len(all)))]
	b.isRead[n] = true
	return n
}

func (b *builder) sources() (from []desc.Slice) {
	for range pick(b, []int{1, 1, 1, 2, 2, 3}) {
		s := b.source().Whole()
		if b.oneIn(3) {
			s.Start = b.IntN(s.End)
			s.End -= b.IntN(s.Len())
		}
		from = append(from, s)
	}
	return from
}

func (b *builder) addNode(kind desc.Kind) {
	n := &desc.Node{Name: fmt.Sprint("n", len(b.d.Nodes)), Kind: kind, Size: b.width(), Frozen: b.oneIn(7)}
	if kind != desc.Formula {
		n.From = b.sources()
	}
	switch kind {
	case desc.Dense:
		n.Activation, n.Bias = pick(b, desc.Activations), !b.oneIn(5)
	case desc.Wavelet:
		n.Wavelet = pick(b, desc.Wavelets)
	case desc.LayerNorm:
		// With a tiny epsilon, values that happen to be close would give huge slopes.
		n.Size, n.Epsilon = n.FanIn(), pick(b, []float64{0.05, 0.5})
	case desc.Formula:
		b.writeFormula(n)
	}
	b.d.Nodes = append(b.d.Nodes, n)
}

var formulaLosses = []string{
	"sum(log(1 + pow(output - target, 2)))",
	"mean(sqrt(1 + pow(output - target, 2))) + output[0] * target[0]",
	"-dot(target, log_softmax(output))",
}

func (b *builder) chooseOutputsAndLoss() {
	d := b.d
	for _, n := range d.Nodes {
		if !b.isRead[n] || b.oneIn(8) {
			d.Outputs = append(d.Outputs, n)
		}
	}
	b.Shuffle(len(d.Outputs), func(i, j int) { d.Outputs[i], d.Outputs[j] = d.Outputs[j], d.Outputs[i] })

	switch d.Loss.Kind = pick(b, desc.Losses); d.Loss.Kind {
	case desc.CrossEntropy:
		b.endOutputsWith(desc.Softmax)
		return
	case desc.BinaryCrossEntropy:
		b.endOutputsWith(desc.Sigmoid)
		return
	case desc.Huber:
		d.Loss.Delta = pick(b, []float64{0.25, 1})
	case desc.FormulaLoss:
		d.Loss.Text = pick(b, formulaLosses)
	}
	for _, n := range d.Outputs {
		n.Standardize = b.oneIn(4)
	}
}

// endOutputsWith makes the outputs fit for a cross-entropy.
func (b *builder) endOutputsWith(last desc.Activation) {
	for i, n := range b.d.Outputs {
		switch n.Kind {
		case desc.Dense:
			n.Activation = last
		case desc.Formula:
			n.Text = call(string(last), n.Text)
		default:
			head := &desc.Node{Name: n.Name + "_head", Kind: desc.Dense, Size: b.width(), From: []desc.Slice{n.Whole()}, Activation: last}
			b.d.Nodes, b.d.Outputs[i] = append(b.d.Nodes, head), head
		}
	}
}
