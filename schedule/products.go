package schedule

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Each builder says what its method writes for one row. In a batch or a sequence the model has one
// more axis, which passes through all of this.

// elements is the axis of Input and Output.
var elements = graph.FromEnd(0)

// single is the rows of one Weights.
var single = graph.Dim{Size: shapes.Of(1)}

func (b *builder) forward() {
	if b.Fields != nil {
		b.writeFields("y", b.staging.Output, b.Fields.Y)
	} else {
		b.write("y", b.Y, b.outputs)
	}
}

func (b *builder) loss() {
	b.Loss = b.Graph.Sum(b.rows, b.Loss)
	b.Results = append(b.Results, fuse.Result{Value: b.Loss, To: fuse.Region{Array: LossArray}, Add: b.Batch != nil, Label: b.Loss.Label})
}

func (b *builder) gradient() {
	b.loss()
	b.byWeights("g", b.Loss, nil)
}

func (b *builder) jacobianW() {
	b.forward()
	b.byWeights("j", b.Y, graph.NewShape(b.outputs))
}

func (b *builder) jvp() {
	b.forward()
	seeds := []autodiff.Seed{{Of: b.X, Derivative: b.read("dx", b.inputs)}}
	b.write("dy", autodiff.Forward(b.Graph, seeds, b.Y)[0], b.outputs)
}

// pullBack is the derivative of gy·y by each source.
func (b *builder) pullBack(sources ...*graph.Value) []*graph.Value {
	gy := b.read("gy", b.outputs)
	return autodiff.Reverse(b.Graph, []autodiff.Seed{{Of: b.Graph.Variable(b.Y, gy.Shape), Derivative: gy}}, sources...)
}

func (b *builder) vjp() {
	if b.Fields != nil {
		b.vjpOfFields()
		return
	}
	by := b.pullBack(append([]*graph.Value{b.X}, b.trainable()...)...)
	b.write("gx", by[0], b.inputs)
	b.writeWeights("gw", by[1:], single)
}

func (b *builder) hvp() {
	g := b.Graph
	var seeds []autodiff.Seed
	for _, p := range b.layout.where(false) {
		w, name := b.Weights[p.Name()], "v of "+p.Name()
		b.Regions[name], seeds = p.in("v", b.layout.Length), append(seeds, autodiff.Seed{Of: w, Derivative: g.Read(name, w.Shape)})
	}
	gradient := autodiff.Reverse(g, []autodiff.Seed{{Of: b.Loss, Derivative: g.Const(1)}}, b.trainable()...)
	b.writeWeights("hv", autodiff.Forward(g, seeds, gradient...), single)
}

func (b *builder) step() {
	b.forward()
	b.advance()
}

func (b *builder) gradientWindow() {
	b.gradient()
	b.advance()
}

// byWeights writes the derivative of each element of v to a row that is laid out like the weights.
func (b *builder) byWeights(array string, v *graph.Value, shape graph.Shape) {
	g := b.Graph
	if b.choice.Compiled != desc.Forward {
		rows := g.NewAxis(graph.Direction, shape.Count())
		seed := autodiff.Seed{Of: g.Variable(v, shape), Derivative: autodiff.Identity(g, shape, rows, shape.Flat())}
		b.writeWeights(array, autodiff.Reverse(g, []autodiff.Seed{seed}, b.trainable()...), rows)
		return
	}
	places := g.NewAxis(graph.Direction, shapes.Of(b.layout.Trainable)) // a direction for each, padding too
	var seeds []autodiff.Seed
	for _, p := range b.layout.where(false) {
		w := b.Weights[p.Name()]
		seeds = append(seeds, autodiff.Seed{Of: w, Derivative: autodiff.Identity(g, w.Shape, places, p.at)})
	}
	rows := graph.Dim{Axis: elements, Size: shape.Count()}
	if b.layout.Trainable > 0 {
		b.writeRows(array, rows, fuse.Result{
			Value: autodiff.Forward(g, seeds, v)[0], Shape: graph.NewShape(places),
			To: fuse.Region{At: graph.Along(places.Axis)}, Label: graph.Label{Node: "weights", Derivative: true},
		})
	}
	b.writeZeros(array, rows, b.layout.Trainable, b.layout.Length)
}
