package sparse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// constants finds the values that are known before there are inputs or weights, such as masks and ids.
type constants struct {
	*graph.Graph
	bytes   int // of a float, since a comparison must come out as in the generated code
	known   map[*graph.Value]bool
	numbers map[*graph.Value]array[float64]
}

func newConstants(g *graph.Graph, bytes int) *constants {
	return &constants{g, bytes, map[*graph.Value]bool{}, map[*graph.Value]array[float64]{}}
}

// isKnown holds only where the operations are exact, so that every machine finds the same pattern.
func (c *constants) isKnown(v *graph.Value) bool {
	known, ok := c.known[v]
	if !ok {
		known = v.Op != graph.Read && v.Op != graph.Carry && v.Op.IsExact() &&
			!slices.ContainsFunc(v.Args, func(arg *graph.Value) bool { return !c.isKnown(arg) })
		c.known[v] = known
	}
	return known
}

// elements are those of a known value.
func (c *constants) elements(v *graph.Value) array[float64] {
	if v.Op == graph.View {
		return c.elements(v.Args[0]).through(v.Maps[0].To)
	}
	a, ok := c.numbers[v]
	if !ok {
		a = array[float64]{graph.EvaluateIn(c.bytes, nil, v).Numbers(v, v.Shape), v.Shape.Flat()}
		c.numbers[v] = a
	}
	return a
}

// partial is the derivative of v by its i-th variable, made under the label that a sweep would give it.
func (c *constants) partial(v *graph.Value, i int) *graph.Value {
	defer func(label graph.Label) { c.Label = label }(c.Label)
	c.Label = v.Label
	c.Label.Derivative = true
	return c.Partial(v, i)
}

// isLinear reports whether v changes by known multiples of the changes of those variables that are active.
func (c *constants) isLinear(v *graph.Value, active map[*graph.Value]bool) bool {
	switch v.Op {
	case graph.Read, graph.Carry, graph.Product, graph.Maximum:
		return false
	case graph.Gather, graph.Scatter:
		return c.isKnown(v.Args[1])
	}
	for i, arg := range graph.Variables(v) {
		if active[arg] && !c.isKnown(c.partial(v, i)) {
			return false
		}
	}
	return true
}
