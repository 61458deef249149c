package formula

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// This file holds the shape rules of rk4 and scan, which work out an expression again at other values of what it reads.

// scanName is the one function whose options are named by its caller: each is a node, and the rows that stand for it.
const scanName = "scan"

// bind makes operands of the options of a scan, each a name and then its rows, since they read the network.
func (e *Expr) bind(options []option) {
	for _, o := range options {
		e.Args = append(e.Args, &Expr{Form: Ref, Name: o.name, Offset: o.offset}, o.value)
	}
	e.written = &written{bound: len(options)}
}

// takeBound removes those operands from Args.
func (c *call) takeBound() (bound []*Expr) {
	if c.written != nil {
		given := len(c.Args) - 2*c.written.bound
		c.Args, bound = c.Args[:given:given], c.Args[given:]
	}
	return bound
}

// rebound lists the operands of a loop that name what it gives other values.
func (e *Expr) rebound() []*Expr {
	names := []*Expr{e.Args[1]}
	for i := 2; e.Name == scanName && i < len(e.Args); i += 2 {
		names = append(names, e.Args[i])
	}
	return names
}

// Rebound lists the names to which the loops in e give other values.
func (e *Expr) Rebound() (names []string) {
	for part := range e.All() {
		if part.Form == Call && functions[part.Name].loop {
			for _, x := range part.rebound() {
				names = append(names, x.Name)
			}
		}
	}
	return names
}

// advances checks the names that a loop sets, and that its first operand, called what, fits the second.
func (c *call) advances(what string) {
	names := c.rebound()
	for i, x := range names {
		switch {
		case x.Form != Ref:
			c.fail(x, "%s sets a whole input, state or node; name one, and give it this value", c.Name)
		case slices.ContainsFunc(names[:i], func(other *Expr) bool { return other.Name == x.Name }):
			c.fail(x, "%s sets %s twice; give it once", c.Name, x.Name)
		default:
			if err := c.scope.Variable(x.Name); err != nil {
				c.fail(x, "%s cannot set %s: %v", c.Name, x.Name, err)
			}
		}
	}
	if f, x := c.operand(0), c.operand(1); !slices.Equal(f, x) {
		c.refuse("%s has %s of the shape %s, but %s has the shape %s%s; they must be equal", c.Name, what, f, c.Args[1].Name, x, unlike(f, x))
	}
}

func (c *call) rk4() Shape {
	c.advances("a slope")
	x, h := c.operand(1), c.operand(2)
	if joint, ok := shapes.Broadcast(x, h); !ok || !slices.Equal(joint, x) {
		return c.refuse("rk4 has a step of the shape %s, but %s has the shape %s; give one length, or one that broadcasts to that", h, c.Args[1].Name, x)
	}
	return x
}

func (c *call) scan() Shape {
	const wanted = "a whole number from 1, or else rows for a node, as in scan(next, x, u=us)"
	c.advances("a next value")
	var steps Shape
	if c.has("count") || len(c.Args) == 2 {
		steps = c.lengths("count", 1, wanted)
	}
	if len(steps) > 1 {
		c.wrong("count", wanted)
	}
	for i := 2; i < len(c.Args); i += 2 {
		u, rows := c.Args[i], c.Args[i+1]
		switch {
		case !slices.Equal(rows.Shape[1:].OrScalar(), u.Shape):
			return c.fail(rows, "scan has rows of the shape %s for %s, which has the shape %s; give it a value of that shape for each step, along the first axis",
				rows.Shape[1:].OrScalar(), u.Name, u.Shape)
		case steps != nil && steps[0] != rows.Shape[0]:
			return c.fail(rows, "scan has %v steps, but %v rows for %s; they must be as many", steps[0], rows.Shape[0], u.Name)
		}
		steps = rows.Shape[:1]
	}
	return slices.Concat(steps, c.operand(1))
}
