// Package ir lowers a description to a graph of primitive operations, and interprets such graphs.
// It is a stage of the nngen command; programs that use a network import its generated package.
package ir

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
)

// Model is a network for one sample, as values of a graph.
type Model struct {
	Graph     *graph.Graph
	X, Target *graph.Value
	Weights   map[string]*graph.Value // by tensor name
	Y, Loss   *graph.Value
	Gaps      map[*desc.Node]Gap
}

// Gap stands for the product of a dense node's matrix with its sources, which is made outside the graph.
type Gap struct{ Sources, Product *graph.Value }

// Lower expands every node of d into primitives. The given dense nodes get a Gap.
func Lower(d *desc.Description, gapped ...*desc.Node) *Model {
	g := graph.New()
	l := &lowering{
		Graph:   g,
		gapped:  gapped,
		gaps:    map[*desc.Node]Gap{},
		weights: map[string]*graph.Value{},
		values:  map[*desc.Node]*graph.Value{},
		logits:  map[*graph.Value]*graph.Value{},
	}
	m := &Model{
		Graph:   g,
		X:       g.Read("x", graph.Vector(d.NumInputs())),
		Target:  g.Read("target", graph.Vector(d.NumOutputs())),
		Weights: l.weights,
		Gaps:    l.gaps,
	}
	for _, t := range d.Tensors() {
		shape := graph.Scalar
		copy(shape[:], t.Shape)
		l.weights[t.Name()] = g.Read(t.Name(), shape)
	}
	for n, x := range l.split(m.X, d.Inputs) {
		l.values[n] = l.standardized(n, x)
	}
	for _, n := range d.Nodes {
		g.Label = graph.Label{Node: n.Name}
		l.values[n] = kinds[n.Kind](l, n)
	}
	var outputs []*graph.Value
	for _, n := range d.Outputs {
		g.Label = graph.Label{Node: n.Name}
		outputs = append(outputs, l.inUserUnits(n))
	}
	m.Y = g.Concat(outputs...)
	m.Loss = l.loss(d, m.Target)
	return m
}

// lowering is the state of Lower. Its methods build the graph.
type lowering struct {
	*graph.Graph
	weights map[string]*graph.Value
	values  map[*desc.Node]*graph.Value
	logits  map[*graph.Value]*graph.Value // the argument of each softmax and sigmoid
	gapped  []*desc.Node
	gaps    map[*desc.Node]Gap
}

func (l *lowering) tensor(n *desc.Node, param string) *graph.Value {
	return l.weights[desc.Tensor{Node: n.Name, Param: param}.Name()]
}

// split yields the part of v that belongs to each node, under that node's label.
func (l *lowering) split(v *graph.Value, nodes []*desc.Node) iter.Seq2[*desc.Node, *graph.Value] {
	return func(yield func(*desc.Node, *graph.Value) bool) {
		start := 0
		for _, n := range nodes {
			l.Label = graph.Label{Node: n.Name}
			if !yield(n, l.Slice(v, graph.Unit, start, n.Size)) {
				return
			}
			start += n.Size
		}
	}
}

func (l *lowering) standardized(n *desc.Node, v *graph.Value) *graph.Value {
	if !n.Standardize {
		return v
	}
	// A batch takes the reciprocal once, and multiplies each sample by it.
	return l.Mul(l.Sub(v, l.tensor(n, "mean")), l.Div(l.Const(1), l.tensor(n, "scale")))
}

func (l *lowering) inUserUnits(n *desc.Node) *graph.Value {
	if !n.Standardize {
		return l.values[n]
	}
	return l.Add(l.Mul(l.values[n], l.tensor(n, "scale")), l.tensor(n, "mean"))
}

// sources lists what n reads. Neighbouring slices of one value, such as two inputs in their order, are one.
func (l *lowering) sources(n *desc.Node) (sources []*graph.Value) {
	for _, from := range n.From {
		v := l.Slice(l.values[from.Node], graph.Unit, from.Start, from.End-from.Start)
		if last := len(sources) - 1; last >= 0 && adjoin(sources[last], v) {
			before := sources[last]
			v = l.Slice(v.Args[0], graph.Unit, before.Start, before.Shape.Len()+v.Shape.Len())
			sources = slices.Delete(sources, last, last+1)
		}
		sources = append(sources, v)
	}
	return sources
}

func adjoin(a, b *graph.Value) bool {
	return a.Op == graph.Slice && b.Op == graph.Slice && a.Args[0] == b.Args[0] && a.Start+a.Shape.Len() == b.Start
}

// product is a dense node's matrix times its sources.
func (l *lowering) product(n *desc.Node) *graph.Value {
	if slices.Contains(l.gapped, n) {
		l.gaps[n] = Gap{l.Concat(l.sources(n)...), l.Read(n.Name+".product", graph.Vector(n.Size))}
		return l.gaps[n].Product
	}
	return l.overLinks(n, graph.Sum, func(in links) *graph.Value { return l.Mul(in.columns("weight"), in.v) })
}

// links is the part of a layer's matrices that one source meets.
type links struct {
	v       *graph.Value // the source, along the Link axis
	columns func(param string) *graph.Value
}

// overLinks reduces term over all that each unit of n reads. It goes source by source rather than
// joining them first, so that no derivative is taken through a source that has none.
func (l *lowering) overLinks(n *desc.Node, reduction graph.Op, term func(links) *graph.Value) *graph.Value {
	combine, neutral := reduction.Fold()
	total, start := l.Const(neutral), 0
	for _, v := range l.sources(n) {
		size := v.Shape.Len()
		part := term(links{l.Transpose(v), func(param string) *graph.Value {
			return l.Slice(l.tensor(n, param), graph.Link, start, size)
		}})
		total = l.Apply(combine, total, l.Reduce(reduction, graph.Link, part))
		start += size
	}
	return total
}
