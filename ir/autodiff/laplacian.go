package autodiff

import (
	"github.com/nngen-go/nngen/ir/graph"
)

// Laplacian is the sum of the second derivatives of y by each element of x. It has the axes of y.
//
// The Laplacian of f(a) is f′·Δa + ∇f′·∇a. So it goes forward like one more derivative, to which each primitive
// that is not linear adds a term made of gradients, and no second derivative has an axis of directions.
func Laplacian(g *graph.Graph, y, x *graph.Value) *graph.Value {
	defer func(label graph.Label) { g.Label = label }(g.Label)
	directions := g.NewAxis(graph.Direction, own(x).Count())
	seeds := []Seed{{x, Identity(g, own(x), directions, own(x).Flat())}}

	// A term is the gradient of a partial derivative times that of the argument by which it is taken.
	type term struct{ of, partial, arg *graph.Value }
	var terms []term
	var factors []*graph.Value
	s := newSweep(g, nil, []*graph.Value{x}, []*graph.Value{y})
	for _, v := range s.path {
		s.enter(v)
		for i, arg := range graph.Variables(v) {
			if s.onPath[arg] && v.Op.Class() != graph.Movement {
				partial := g.Partial(v, i)
				terms, factors = append(terms, term{v, partial, arg}), append(factors, partial, arg)
			}
		}
	}
	gradients := Forward(g, seeds, factors...)
	curvatures := make([]Seed, len(terms))
	for i, t := range terms {
		s.enter(t.of)
		p := projection{sweep: s, onto: gradients[2*i+1], directions: graph.NewShape(directions), known: map[*graph.Value]*graph.Value{}}
		curvatures[i] = Seed{t.of, g.Sum(t.of.Over, p.of(gradients[2*i]))}
	}
	return Forward(g, curvatures, y)[0]
}

// projection takes inner products with one gradient, along its directions.
type projection struct {
	*sweep
	onto       *graph.Value
	directions graph.Shape
	known      map[*graph.Value]*graph.Value
}

// of is the inner product with a gradient. If that is a multiple of p.onto, as for any function of one argument,
// the factor stays outside the sum.
func (p projection) of(gradient *graph.Value) *graph.Value {
	if gradient.Is(0) || p.onto.Is(0) {
		return p.Const(0)
	}
	if v := p.ofMultiple(gradient); v != nil {
		return v
	}
	return p.sum(p.directions, p.scaled(p.onto, gradient, false))
}

// ofMultiple is nil unless v is p.onto times what has no directions.
func (p projection) ofMultiple(v *graph.Value) (product *graph.Value) {
	switch known, ok := p.known[v]; {
	case ok:
		return known
	case v == p.onto:
		return p.Sum(p.directions, p.Square(v))
	case v.Is(0):
		return v
	case v.ID < p.onto.ID:
		return nil
	}
	defer func() { p.known[v] = product }()
	isFactor := func(v *graph.Value) bool { return len(p.directions) > 0 && !v.Shape.Covers(p.directions) }
	switch args := v.Args; v.Op {
	case graph.Guarded: // times guards anew
		return p.ofMultiple(args[1])
	case graph.Mul:
		for i, arg := range args {
			if !isFactor(args[1-i]) {
				continue
			}
			if inner := p.ofMultiple(arg); inner != nil {
				return p.times(inner, args[1-i], graph.Map{}, false)
			}
		}
	case graph.Neg, graph.Add, graph.Sub, graph.IfLess, graph.IfEqual:
		return p.ofCombination(v)
	}
	return nil
}

// ofCombination is ofMultiple for a primitive that is linear in its variables.
func (p projection) ofCombination(v *graph.Value) *graph.Value {
	variables := graph.Variables(v)
	args := append([]*graph.Value(nil), v.Args[:len(v.Args)-len(variables)]...)
	for _, arg := range variables {
		inner := p.ofMultiple(arg)
		if inner == nil {
			return nil
		}
		args = append(args, inner)
	}
	return p.Apply(v.Op, args...)
}
