package autodiff

import "github.com/nngen-go/nngen/ir/graph"

// Forward gives the change of each result as the seeds' values change by their derivatives.
func Forward(g *graph.Graph, seeds []Seed, results ...*graph.Value) []*graph.Value {
	defer func(label graph.Label) { g.Label = label }(g.Label)
	s := newSweep(g, seeds, seeded(seeds), results)
	for _, v := range s.path {
		s.enter(v)
		s.push(v)
		if v.Op != graph.Mul && len(s.addends[v]) > 1 { // only a product is likely to be summed next
			s.addends[v] = []*graph.Value{s.derivative(v)}
		}
	}
	for _, v := range s.path {
		if v.Op == graph.Carry {
			s.enter(v)
			s.carries[v].Tie(s.derivative(v.Next))
		}
	}
	return s.derivatives(results)
}

// push finds the derivative of v from those of its arguments.
func (s *sweep) push(v *graph.Value) {
	if v.Op == graph.Carry {
		s.carries[v] = s.carry(v, v.Backwards, s.derivative(v.Args[0]))
		s.add(v, s.carries[v])
		return
	}
	for i, arg := range graph.Variables(v) {
		if len(s.addends[arg]) == 0 {
			continue
		}
		switch v.Op {
		case graph.Sum:
			for _, addend := range s.addends[arg] {
				s.add(v, s.sum(v.Over, addend))
			}
		case graph.View:
			s.add(v, s.view(s.derivative(arg), v.Maps[0]))
		case graph.Place:
			s.add(v, s.place(v.Over, s.derivative(arg), v.Maps[i]))
		case graph.Gather:
			s.add(v, s.GatherWithin(s.derivative(arg), v.Along, v.Args[1]))
		case graph.Scatter:
			s.add(v, s.ScatterWithin(s.derivative(arg), v.Over, v.Along, v.Args[1]))
		default:
			s.add(v, s.sum(v.Over, s.chain(s.derivative(arg), v, i)))
		}
	}
}
