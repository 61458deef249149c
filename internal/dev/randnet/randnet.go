// Package randnet makes seeded random networks for property tests. Between them they use every
// kind, setting, activation, loss and formula function, and their values stay near 1.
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
	MaxNodes  int            // 6, not counting those that adapt a source or serve a state or the loss
	MaxWidth  int            // of an axis; 19
	Kinds     []desc.Kind    // all
	Precision desc.Precision // float32
	Vectors   bool           // only what the cost theorems cover: no shapes, shared tensors or state
	Stateless bool
}

// New returns the network of a seed. Its Source shows it as TOML.
func New(seed uint64) *desc.Description { return Options{}.New(seed) }

// New returns the network of a seed within these bounds.
func (o Options) New(seed uint64) *desc.Description {
	o.MaxWidth, o.MaxNodes = cmp.Or(o.MaxWidth, 19), cmp.Or(o.MaxNodes, 6)
	for random := rand.New(rand.NewPCG(seed, 0)); ; {
		// Shapes multiply, and now and then a Jacobian would take a test far too long.
		d := o.draw(random, fmt.Sprintf("random%d.toml", seed))
		if (d.NumInputs()+d.NumOutputs())*(d.NumInputs()+d.NumWeights()) <= 60*o.MaxNodes*o.MaxWidth*max(o.MaxWidth, 10) {
			return d
		}
	}
}

func (o Options) draw(random *rand.Rand, path string) *desc.Description {
	b := &builder{
		Rand: random, Options: o, path: path,
		d:          &desc.Description{Precision: o.Precision},
		isVariable: map[*desc.Node]bool{}, parsed: map[*desc.Node]*desc.Node{},
	}
	b.Vectors = o.Vectors || o.Kinds == nil && b.oneIn(6)
	b.Stateless = o.Stateless || b.Vectors || !b.oneIn(4)
	for range 1 + b.IntN(2) {
		b.addInput(b.shape())
	}
	b.addStates()
	for range b.upTo(o.MaxNodes) {
		b.addNode()
	}
	b.chooseOutputs()
	b.feedStates()
	b.chooseLoss()
	b.chooseProducts()
	return b.parse(b.d)
}

// Weights returns random weights by tensor name, in row-major order. Unlike the starting weights
// they have no zeros or ones, which would hide a missing term.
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
		if t.Type.IsWhole() {
			low, high := t.Type.Range()
			for i := range values {
				values[i] = low + float64(random.IntN(int(high-low)+1))
			}
		}
		weights[t.Name()] = values
	}
	return weights
}

type builder struct {
	*rand.Rand
	Options
	path       string
	d          *desc.Description
	isVariable map[*desc.Node]bool // some formula differentiates by it, or sets it
	hasLoop    bool
	parsed     map[*desc.Node]*desc.Node // each node as the reader completes it
}

func (b *builder) parse(d *desc.Description) *desc.Description {
	src := desc.Format(d, nil)
	parsed, err := desc.Parse(b.path, src)
	if err != nil {
		panic(fmt.Sprintf("randnet wrote a faulty description: %v\n%s", err, src))
	}
	return parsed
}

// soFar reads the unfinished description, with every node as an output.
func (b *builder) soFar() *desc.Description {
	d := *b.d
	d.Outputs, d.Generate = d.Nodes, []desc.Product{desc.GenForward}
	return b.parse(&d)
}

func pick[T any](b *builder, choices ...T) T { return choices[b.IntN(len(choices))] }

func (b *builder) oneIn(n int) bool { return b.IntN(n) == 0 }

// upTo is from 1 to n.
func (b *builder) upTo(n int) int { return 1 + b.IntN(n) }

func (b *builder) small() int { return b.upTo(min(4, b.MaxWidth)) }

// width is small as often as not, because small sizes are the special cases.
func (b *builder) width() int {
	if b.oneIn(2) {
		return b.small()
	}
	return b.upTo(b.MaxWidth)
}

func (b *builder) shape() lengths {
	if b.Vectors {
		return b.shapeOf(1)
	}
	return b.shapeOf(pick(b, 1, 1, 2, 2, 2, 3, 3, 4))
}

// shapeOf has at most one wide axis.
func (b *builder) shapeOf(axes int) lengths {
	shape := make(lengths, axes)
	for i := range shape {
		shape[i] = min(b.small(), max(6-axes, 2))
	}
	shape[b.IntN(axes)] = b.width()
	return shape
}

func (b *builder) addInput(shape lengths) *desc.Node {
	n := &desc.Node{Name: fmt.Sprint("x", len(b.d.Inputs)), Kind: desc.Input, Shape: shape.fixed(), Size: shape.Size(), Standardize: b.oneIn(4)}
	b.d.Inputs = append(b.d.Inputs, n)
	return n
}

func (b *builder) addStates() {
	for i := 0; !b.Stateless && i < 3 && !b.oneIn(3); i++ {
		n := &desc.Node{Name: fmt.Sprint("s", i), Kind: desc.State, Shape: b.shape().fixed()}
		if i > 0 && b.oneIn(2) {
			n.Shape = b.d.States[0].Shape
		}
		n.Size = n.Shape.Size()
		n.Next, b.d.States = n.Whole(), append(b.d.States, n)
	}
}

// feedStates keeps the loops' gain low, so that rounding does not grow from step to step.
func (b *builder) feedStates() {
	for _, s := range b.d.States {
		other := pick(b, slices.Concat(b.d.Inputs, b.d.States)...)
		if !slices.Equal(other.Shape, s.Shape) {
			other = b.addFormula(lengthsOf(s), "(tanh(%s) / 3)")
		}
		s.Next = other.Whole()
	}
}

func (b *builder) chooseProducts() {
	d, choices := b.d, slices.DeleteFunc(slices.Clone(desc.Products), func(p desc.Product) bool { return slices.Contains(desc.StepProducts, p) })
	if d.HasState() {
		d.Window = pick(b, 1, 2, 3, 4, 7, 18)
		choices = append([]desc.Product{desc.GenForward, desc.GenGradient, desc.GenCodec, desc.GenFields}, desc.StepProducts...)
	}
	computes := func(p desc.Product) bool { return p != desc.GenCodec && p != desc.GenFields }
	for all := b.oneIn(3); !slices.ContainsFunc(d.Generate, computes); {
		d.Generate = slices.DeleteFunc(slices.Clone(choices), func(desc.Product) bool { return !all && b.oneIn(2) })
	}
}
