package schedule

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Factors is the type of four numbers that steer a method.
const Factors Type = "[4]nnScalar"

var adamProduct = product{key: desc.GenAdam, build: (*builder).adam, Signature: Signature{
	Name: "Adam", Params: []Param{one("mean", Weights), one("square", Weights), one("g", Weights), one("free", Weights), one("by", Factors)},
	Doc: "takes a step of that method in place, on each trainable weight whose element of free is not 0. " +
		"It moves mean a tenth of the way to the slope by[0]·g + by[1]·w, and square a thousandth of the way to the slope's square. " +
		"It then subtracts by[2]·mean / (√square + by[3]) from w. No two arguments may overlap.",
}}

func (b *builder) adam() {
	const meanDecay, squareDecay = 0.9, 0.999
	g, all := b.Graph, graph.Dim{Axis: elements, Size: shapes.Of(b.layout.Trainable)}
	g.Label = graph.Label{Node: "adam"}
	w, mean, square := b.read("w", all), b.read("mean", all), b.read("square", all)
	factors := b.read("by", graph.Dim{Axis: elements, Size: shapes.Of(4)})
	by := func(i int) *graph.Value { return g.Slice(factors, elements, shapes.Of(i), shapes.Of(1)) }
	slope := g.Add(g.Mul(by(0), b.read("g", all)), g.Mul(by(1), w))
	slope = g.IfEqual(b.read("free", all), g.Const(0), g.Const(0), slope)
	nextMean := g.Add(g.Scale(meanDecay, mean), g.Scale(1-meanDecay, slope))
	nextSquare := g.Add(g.Scale(squareDecay, square), g.Scale(1-squareDecay, g.Square(slope)))
	nextW := g.Sub(w, g.Div(g.Mul(by(2), nextMean), g.Add(g.Apply(graph.Sqrt, nextSquare), by(3))))
	for _, pair := range [][2]*graph.Value{{mean, nextMean}, {square, nextSquare}, {w, nextW}} {
		name := pair[0].Name
		b.Results = append(b.Results, fuse.Result{Value: pair[1], Shape: graph.NewShape(all), To: b.Regions[name], Replaces: name, Label: g.Label})
	}
}
