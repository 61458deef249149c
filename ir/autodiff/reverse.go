package autodiff

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Reverse gives the derivative by each source of the sum of the seeds' values times their derivatives.
// That sum goes over the axes that each value has; a [graph.Graph.Variable] gives it more.
func Reverse(g *graph.Graph, seeds []Seed, sources ...*graph.Value) []*graph.Value {
	defer func(label graph.Label) { g.Label = label }(g.Label)
	s := newSweep(g, seeds, sources, seeded(seeds))
	for _, v := range s.path {
		if v.Op == graph.Carry { // what is carried forwards has its derivative carried back
			s.enter(v)
			s.carries[v] = s.carry(v, !v.Backwards, s.Const(0))
			s.give(v.Next, v.Shape, s.carries[v])
		}
	}
	for _, v := range slices.Backward(s.path) {
		s.enter(v)
		s.pull(v, s.derivative(v))
	}
	return s.derivatives(sources)
}

// give adds d to the derivative by v, summed over those axes of a domain along which v is repeated.
func (s *sweep) give(v *graph.Value, domain graph.Shape, d *graph.Value) {
	s.add(v, s.sum(domain.Without(v.Shape), d))
}

// pull hands the derivative d by v on to its arguments.
func (s *sweep) pull(v, d *graph.Value) {
	if v.Op == graph.Carry {
		s.carries[v].Tie(d)
		first, _ := v.Ends()
		s.give(v.Args[0], v.Shape.Without(graph.Shape{v.Along}), s.Slice(d, v.Along.Axis, first, shapes.Of(1)))
		return
	}
	for i, arg := range graph.Variables(v) {
		if !s.onPath[arg] || d.Is(0) {
			continue
		}
		switch v.Op {
		case graph.View:
			s.add(arg, s.place(arg.Shape.Where(v.Maps[0].To.Has), d, v.Maps[0]))
		case graph.Place:
			s.give(arg, v.Shape.Without(v.Over).Union(v.Maps[i].Over), s.view(d, v.Maps[i]))
		case graph.Gather:
			s.add(arg, s.ScatterWithin(d, v.Shape.Without(arg.Shape.Without(graph.Shape{v.Along})), v.Along, v.Args[1]))
		case graph.Scatter:
			s.give(arg, v.Shape.Without(graph.Shape{v.Along}).Union(v.Over), s.GatherWithin(d, v.Along, v.Args[1]))
		default:
			s.give(arg, v.Shape.Union(v.Over), s.chain(d, v, i))
		}
	}
}
