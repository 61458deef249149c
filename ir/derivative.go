package ir

import (
	"fmt"
	"math"

	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
)

// Each order of a derivative, and each loop around another, multiplies the size of the graph, so a short formula
// could take hours to compile. They may make so many values, and so many more for each of the others.
const maxDerived, maxDerivedForEach = 10_000, 3

// So many values count as one against that limit. A single rollout holds its slope eight times.
const differentiating, copying = 1, 4

const overgrown = "the calls of grad, jacobian, laplacian, rk4 and scan pass the limit of 10,000 steps of work; " +
	"take fewer derivatives, or ones of a lower order, or nest fewer loops"

// refuse notes the first fault that only lowering can find, and gives NaN for the value that has it.
func (l *lowering) refuse(why string) *graph.Value {
	if l.model.fault == nil {
		l.model.fault = &fault{l.Label.Node, why}
	}
	return l.Const(math.NaN())
}

// limited counts what a function makes against the limit.
func limited(derive function, perStep int) function {
	return func(l *lowering, c call) *graph.Value {
		if l.model.fault == nil {
			before := l.Len()
			v := derive(l, c)
			l.derived, l.charged = l.derived+l.Len()-before, l.charged+(l.Len()-before)/perStep
			if l.charged <= maxDerived+maxDerivedForEach*(l.Len()-l.derived) {
				return v
			}
		}
		return l.refuse(overgrown)
	}
}

// derivative refuses a variable that a loop works out anew, and so has no one value.
func derivative(derive function) function {
	return limited(func(l *lowering, c call) *graph.Value {
		if x := c.args[1].Value; isCopied(x, c.args[0].Value) {
			return l.refuse(fmt.Sprintf("it differentiates by %s, which changes within a call of rk4 or scan; "+
				"take the derivative inside that call, or by what %[1]s is made from", x.Name))
		}
		return derive(l, c)
	}, differentiating)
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

func (l *lowering) laplacian(c call) *graph.Value {
	return autodiff.Laplacian(l.Graph, c.args[0].Value, c.args[1].Value)
}
