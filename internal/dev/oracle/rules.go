package oracle

import "github.com/nngen-go/nngen/ir/graph"

// partials are the first and second derivatives of a primitive by its arguments, at one point.
type partials struct {
	first  [2]float64
	second [2][2]float64
}

// rule holds them as expressions of the arguments, made from the compiler's table of primitives.
type rule struct {
	args   []*graph.Value
	first  [2]*graph.Value
	second [2][2]*graph.Value
}

var rules = func() map[graph.Op]*rule {
	rules := map[graph.Op]*rule{}
	for op := range graph.Elementwise.Ops() {
		if op.Arity() <= 2 {
			rules[op] = newRule(op)
		}
	}
	return rules
}()

func newRule(op graph.Op) *rule {
	g := graph.New()
	r := &rule{args: []*graph.Value{g.Read("a", nil), g.Read("b", nil)}[:op.Arity()]}
	y := g.Apply(op, r.args...)
	for i, by := range r.args {
		r.first[i] = derive(g, y, by)
		for j, again := range r.args {
			r.second[i][j] = derive(g, r.first[i], again)
		}
	}
	return r
}

// derive is the chain rule for scalars, without package autodiff.
func derive(g *graph.Graph, v, by *graph.Value) *graph.Value {
	if v == by {
		return g.Const(1)
	}
	total := g.Const(0)
	for i, arg := range graph.Variables(v) {
		if inner := derive(g, arg, by); !inner.Is(0) {
			total = g.Add(total, g.Mul(g.Partial(v, i), inner))
		}
	}
	return total
}

func (r *rule) at(a, b float64) *partials {
	var value func(*graph.Value) float64
	value = func(v *graph.Value) float64 {
		switch {
		case v.Op == graph.Const:
			return v.Number
		case v == r.args[0]:
			return a
		case v.Op == graph.Read:
			return b
		}
		x := make([]float64, len(v.Args))
		for i, arg := range v.Args {
			x[i] = value(arg)
		}
		if v.Op == graph.Mul {
			return times(x[0], x[1])
		}
		return v.Op.Eval(x...)
	}
	p := new(partials)
	for i := range r.args {
		p.first[i] = value(r.first[i])
		for j := range r.args {
			p.second[i][j] = value(r.second[i][j])
		}
	}
	return p
}
