package autodiff

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// Curvature is the Hessian by x of the sum of a seed's value times its derivative, in mixed mode. One sweep back finds how much
// each primitive counts, and one forwards how its variables move. Each that is curved then adds an outer product, so no
// direction goes back through the graph. It is nil where a factor may be infinite, since those products have no guards.
func Curvature(g *graph.Graph, seed Seed, x *graph.Value) (h *graph.Value, rows, columns graph.Dim) {
	defer func(label graph.Label) { g.Label = label }(g.Label)
	s := newSweep(g, nil, []*graph.Value{x}, []*graph.Value{seed.Of})
	var values, variables, partials []*graph.Value
	for _, v := range s.path {
		s.enter(v)
		for i, arg := range graph.Variables(v) {
			if partial := g.Partial(v, i); s.onPath[arg] && partial.Op != graph.Const {
				values, variables, partials = append(values, v), append(variables, arg), append(partials, partial)
			}
		}
	}
	rows, columns = g.NewAxis(graph.Direction, own(x).Count()), g.NewAxis(graph.Direction, own(x).Count())
	adjoints := Reverse(g, []Seed{seed}, values...)
	tangents := Forward(g, []Seed{{x, Identity(g, own(x), columns, own(x).Flat())}}, slices.Concat(variables, partials)...)
	h = g.Const(0)
	for i, v := range values {
		factors := []*graph.Value{adjoints[i], tangents[len(values)+i], tangents[i]}
		if slices.ContainsFunc(factors, func(f *graph.Value) bool { return f.Is(0) }) {
			continue
		}
		if slices.ContainsFunc(factors, (*graph.Value).MayBeNonFinite) {
			return nil, rows, columns
		}
		s.enter(v)
		h = g.Add(h, g.Sum(own(v).Union(v.Over), g.Mul(g.Mul(factors[0], factors[1]), g.Rename(factors[2], columns.Axis, rows.Axis))))
	}
	return h, rows, columns
}
