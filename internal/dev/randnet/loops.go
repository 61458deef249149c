package randnet

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// variable picks what a formula differentiates by or sets, or nil. Each such call multiplies the size of the graph.
func (o operation) variable(accept func(*desc.Node) bool) *desc.Node {
	x := o.sourceWhere(func(n *desc.Node) bool { return !n.Standardize && n.Size <= 2*o.MaxWidth && accept(n) && o.oneIn(2) })
	if x == nil || o.derivatives+len(o.isVariable) >= 3 {
		return nil
	}
	o.derivatives, o.isVariable[x] = o.derivatives+1, true
	return x
}

func (o operation) derivative() string {
	// A loop may work out any node anew, which then has no derivative.
	isSafe := func(n *desc.Node) bool { return !o.hasLoop || n.Kind == desc.Input || n.Kind == desc.State }
	x := o.variable(isSafe)
	if x == nil {
		return o.reduce()
	}
	shape := o.shapeOf(o.upTo(2))
	u := fmt.Sprintf("sin(%s + %s)", o.fit(x.Name, lengthsOf(x), shape), o.operand(shape))
	switch roll := o.IntN(7); {
	case !isSafe(x):
		return o.fit(u, shape, o.shape)
	case roll == 0:
		return o.fit(call("jacobian", call("grad", call("mean", u), x.Name), x.Name), lengths{x.Size, x.Size}, o.shape)
	case roll <= 2:
		return o.fit(call("jacobian", u, x.Name), lengths{shape.Size(), x.Size}, o.shape)
	case roll <= 4:
		return o.fit(fmt.Sprintf("(%s / %d)", call("laplacian", u, x.Name), x.Size), shape, o.shape)
	}
	return o.fit(call("grad", call("mean", u), x.Name), lengthsOf(x), o.shape)
}

// loop keeps the gain of a step low, so that rounding does not grow from one to the next.
func (o operation) loop() string {
	x := o.variable(func(*desc.Node) bool { return true })
	if x == nil {
		return o.along()
	}
	o.hasLoop = true
	shape, steps := lengthsOf(x), o.small()
	bound, terms := fmt.Sprint(steps), fmt.Sprintf("%s[::-1] + %s", x.Name, o.operand(shape))
	if u := o.variable(func(n *desc.Node) bool { return n != x }); u != nil {
		bound = u.Name + "=" + o.leaf(slices.Concat(lengths{steps}, lengthsOf(u)))
		terms += " + " + o.fit(u.Name, lengthsOf(u), shape)
	}
	next := fmt.Sprintf("(sin(%s) / 2)", terms)
	if o.oneIn(2) {
		next = call("rk4", next, x.Name, pick(o.builder, "0.4", fmt.Sprintf("tanh(%s) / 2", o.leaf(shape[len(shape)-1:]))))
		if o.oneIn(2) {
			return o.fit(next, shape, o.shape)
		}
	} else if o.oneIn(3) {
		next = call("scan", next, x.Name, o.small()) + "[-1]"
	}
	return o.fit(call("scan", next, x.Name, bound), slices.Concat(lengths{steps}, shape), o.shape)
}
