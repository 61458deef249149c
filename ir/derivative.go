package ir

import (
	"cmp"
	"math"

	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
)

// Each order of a derivative multiplies the size of the graph, so a short formula could take hours to
// compile. The formulas' derivatives may make so many values, and so many more for each of the others.
const maxDerived, maxDerivedForEach = 10_000, 3

const overgrown = "the calls of grad and jacobian pass the limit of 10,000 steps of work; take fewer derivatives, or ones of a lower order"

// limited counts what a derivative makes against the limit.
func limited(derive func(*lowering, call) *graph.Value) func(*lowering, call) *graph.Value {
	return func(l *lowering, c call) *graph.Value {
		if l.model.overgrown == "" {
			before := l.Len()
			v := derive(l, c)
			l.derived += l.Len() - before
			if l.derived <= maxDerived+maxDerivedForEach*(l.Len()-l.derived) {
				return v
			}
		}
		l.model.overgrown = cmp.Or(l.model.overgrown, l.Label.Node)
		return l.Const(math.NaN())
	}
}

func (l *lowering) grad(c call) *graph.Value {
	return autodiff.Reverse(l.Graph, []autodiff.Seed{{Of: c.args[0].Value, Derivative: l.Const(1)}}, c.args[1].Value)[0]
}

// jacobian sweeps in the direction that has the fewer seeds.
func (l *lowering) jacobian(c call) *graph.Value {
	u, x, result := c.args[0], c.args[1], graph.Dims(c.shape...)
	if x.shape.Size() < u.shape.Size() {
		j, columns := autodiff.Columns(l.Graph, u.Value, x.Value)
		return l.Reshape(j, append(u.dims(), columns), result)
	}
	j, rows := autodiff.Rows(l.Graph, u.Value, u.whole(), x.Value)
	return l.Reshape(j, append([]graph.Dim{rows}, x.dims()...), result)
}
