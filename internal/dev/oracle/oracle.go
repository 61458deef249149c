// Package oracle gives the values and derivatives that tests expect of a network. It walks the
// lowered graph element by element, and shares only the primitives' slopes with the compiler.
package oracle

import (
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/ir"
)

// Arrays holds row-major data by the name of a tensor, "x" or "target".
type Arrays = map[string][]float64

// Point is a model evaluated at some weights, input and target.
type Point struct {
	*ir.Model
	order  []*graph.Value
	slopes map[*graph.Value][]*graph.Value
	data   map[*graph.Value][]float64
}

// At evaluates m.
func At(m *ir.Model, weights Arrays, x, target []float64) *Point {
	p := &Point{
		Model: m, order: graph.OrderBy(graph.Variables, m.Y, m.Loss),
		slopes: map[*graph.Value][]*graph.Value{}, data: map[*graph.Value][]float64{},
	}
	wanted := []*graph.Value{m.Y, m.Loss}
	for _, v := range p.order {
		for i := range graph.Variables(v) {
			p.slopes[v] = append(p.slopes[v], m.Graph.Slope(v, i))
		}
		wanted = append(wanted, p.slopes[v]...)
	}
	reads := Arrays{m.X.Name: x, m.Target.Name: target}
	maps.Copy(reads, weights)
	for i, data := range ir.Interpret(reads, wanted...) {
		p.data[wanted[i]] = data
	}
	return p
}

// Value is the data of the model's Y or Loss.
func (p *Point) Value(v *graph.Value) []float64 { return p.data[v] }

// Pullback is the gradient of seed·v with respect to the input and every tensor, frozen or not.
func (p *Point) Pullback(v *graph.Value, seed []float64) Arrays {
	adjoints := map[*graph.Value][]float64{v: seed}
	of := func(v *graph.Value) []float64 {
		if adjoints[v] == nil {
			adjoints[v] = make([]float64, v.Shape.Len())
		}
		return adjoints[v]
	}
	for _, v := range slices.Backward(p.order) {
		if adjoints[v] == nil {
			continue
		}
		offset := 0
		for k, arg := range graph.Variables(v) {
			over, slope := v.Shape, p.slopes[v][k]
			if v.Op == graph.Concat || v.Op.Class() == graph.Reduction {
				over = arg.Shape
			}
			from, to, slopes := adjoints[v], of(arg), p.data[slope]
			for i := range over.Indices() {
				result, source := elements(v, i, offset)
				to[arg.Shape.Position(source)] += from[v.Shape.Position(result)] * slopes[slope.Shape.Position(i)]
			}
			offset += arg.Shape[graph.Unit]
		}
	}
	gradients := Arrays{p.X.Name: of(p.X)}
	for name, tensor := range p.Weights {
		gradients[name] = of(tensor)
	}
	return gradients
}

// elements pairs an element of v with the one of its argument that it comes from.
func elements(v *graph.Value, i graph.Index, offset int) (result, source graph.Index) {
	result, source = i, i
	switch v.Op {
	case graph.Concat:
		result[graph.Unit] += offset
	case graph.Slice:
		source[v.Axis] += v.Start
	case graph.Permute:
		for a := range source {
			source[a] = i[v.To[a]]
		}
	}
	return result, source
}

// Jacobian is the Pullback of each output.
func (p *Point) Jacobian() (rows []Arrays) {
	for o := range p.Y.Shape.Len() {
		seed := make([]float64, p.Y.Shape.Len())
		seed[o] = 1
		rows = append(rows, p.Pullback(p.Y, seed))
	}
	return rows
}
