package ir

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// A loop works out an expression again with other values for the variables that it names. What lies
// between them is copied, and the copy of a variable keeps its name.

// instances lists x and its copies, among what u is made from.
func instances(u, x *graph.Value) []*graph.Value {
	return slices.DeleteFunc(graph.Order(u), func(v *graph.Value) bool { return v.Op != graph.Variable || v.Name != x.Name })
}

// isCopied reports whether u is made from a copy of x.
func isCopied(x, u *graph.Value) bool {
	return slices.ContainsFunc(instances(u, x), func(v *graph.Value) bool { return v != x })
}

// with is u where each variable has the value at the same position.
func (l *lowering) with(u *graph.Value, variables []*graph.Value, values ...*graph.Value) *graph.Value {
	replacements := map[*graph.Value]*graph.Value{}
	for i, x := range variables {
		for _, v := range instances(u, x) {
			replacements[v] = values[i]
		}
	}
	return l.Substitute(replacements, u)[u]
}

// rk4 is one step of the classical Runge–Kutta method.
func (l *lowering) rk4(c call) *graph.Value {
	f, x, h := c.args[0].Value, c.args[1].Value, c.args[2].Value
	slopeAfter := func(length, slope *graph.Value) *graph.Value {
		return l.with(f, []*graph.Value{x}, l.Add(x, l.Mul(length, slope)))
	}
	k1 := f
	if isCopied(x, f) {
		k1 = l.with(f, []*graph.Value{x}, x)
	}
	k2 := slopeAfter(l.Scale(0.5, h), k1)
	k3 := slopeAfter(l.Scale(0.5, h), k2)
	k4 := slopeAfter(h, k3)
	return l.Add(x, l.Mul(l.Div(h, l.Const(6)), l.Total(k1, l.Scale(2, l.Add(k2, k3)), k4)))
}

func (l *lowering) scan(c call) *graph.Value {
	next, x := c.args[0].Value, c.args[1]
	time := l.NewAxis(graph.Time, c.shape[0])
	variables, rows := []*graph.Value{x.Value}, []*graph.Value(nil)
	for i := 2; i < len(c.args); i += 2 {
		us := c.args[i+1]
		variables, rows = append(variables, c.args[i].Value), append(rows, l.Rename(us.Value, us.dims()[0].Axis, time.Axis))
	}
	after := l.Scan(time, false, x.whole(), []*graph.Value{x.Value}, func(before []*graph.Value) []*graph.Value {
		before[0].SingularIf(next.Singular || slices.ContainsFunc(rows, (*graph.Value).MayBeNonFinite))
		return []*graph.Value{l.with(next, variables, slices.Concat(before, rows)...)}
	})
	return l.Rename(after[0], time.Axis, graph.FromEnd(len(x.shape)))
}
