package graph

import "math"

// Const is a number.
func (g *Graph) Const(c float64) *Value {
	if math.IsNaN(c) {
		c = math.NaN() // processors disagree on the bits of a fresh NaN
	}
	return g.intern(Const, Scalar, Attr{Number: c})
}

// Read is an argument of the function or a tensor.
func (g *Graph) Read(name string, shape Shape) *Value { return g.intern(Read, shape, Attr{Name: name}) }

// Eye is 1 where start + index·strides is 0, and 0 elsewhere.
func (g *Graph) Eye(shape Shape, start int, strides Strides) *Value {
	return g.intern(Eye, shape, Attr{Start: start, Strides: strides})
}

// Add is a + b.
func (g *Graph) Add(a, b *Value) *Value { return g.Apply(Add, a, b) }

// Sub is a − b.
func (g *Graph) Sub(a, b *Value) *Value { return g.Apply(Sub, a, b) }

// Mul is a · b.
func (g *Graph) Mul(a, b *Value) *Value { return g.Apply(Mul, a, b) }

// Div is a / b.
func (g *Graph) Div(a, b *Value) *Value { return g.Apply(Div, a, b) }

// Neg is −a.
func (g *Graph) Neg(a *Value) *Value { return g.Apply(Neg, a) }

// Scale is c · a.
func (g *Graph) Scale(c float64, a *Value) *Value { return g.Mul(g.Const(c), a) }

// Square is a · a.
func (g *Graph) Square(a *Value) *Value { return g.Mul(a, a) }

// IfLess is then where a < b, and otherwise elsewhere.
func (g *Graph) IfLess(a, b, then, otherwise *Value) *Value {
	return g.Apply(IfLess, a, b, then, otherwise)
}

// IfEqual is then where a == b, and otherwise elsewhere.
func (g *Graph) IfEqual(a, b, then, otherwise *Value) *Value {
	return g.Apply(IfEqual, a, b, then, otherwise)
}

// Clamp is x, kept within ±limit.
func (g *Graph) Clamp(x *Value, limit float64) *Value {
	return g.Apply(Min, g.Apply(Max, x, g.Const(-limit)), g.Const(limit))
}

// Sloped is value, to be differentiated as a function of x with the given slope.
func (g *Graph) Sloped(value, x, slope *Value) *Value {
	if x.Op == Const {
		return value
	}
	return g.intern(Sloped, value.Shape.Union(x.Shape), Attr{}, value, x, slope)
}

// Apply is an elementwise primitive.
func (g *Graph) Apply(op Op, args ...*Value) *Value {
	// Work on repeated values is done once, and the result is repeated.
	shape, cores := Scalar, make([]*Value, len(args))
	for i, arg := range args {
		shape, cores[i] = shape.Union(arg.Shape), arg
		if arg.Op == Broadcast {
			cores[i] = arg.Args[0]
		}
	}
	return g.Broadcast(g.elementwise(op, cores), shape)
}

func (g *Graph) elementwise(op Op, args []*Value) *Value {
	if v := g.simplify(op, args); v != nil {
		return v
	}
	shape := Scalar
	for _, arg := range args {
		shape = shape.Union(arg.Shape)
	}
	// Vectors are computed along Unit and only viewed along other axes. That gives each one
	// a single form, so that it is shared, and fused with what made it.
	if shape[Unit] == 1 && shape[Link] > 1 {
		swapped := make([]*Value, len(args))
		for i, arg := range args {
			swapped[i] = g.Transpose(arg)
		}
		return g.Transpose(g.Apply(op, swapped...))
	}
	if inner, to, ok := sharedPermutation(args); ok {
		return g.Permute(g.Apply(op, inner...), to)
	}
	if (op == Add || op == Mul) && args[0].ID > args[1].ID {
		args = []*Value{args[1], args[0]}
	}
	return g.intern(op, shape, Attr{}, args...)
}

// sharedPermutation finds arguments that are all scalars or the same view of a vector.
func sharedPermutation(args []*Value) (inner []*Value, to Mapping, ok bool) {
	var first *Value
	for _, arg := range args {
		if arg.Shape == Scalar {
			inner = append(inner, arg)
			continue
		}
		if first == nil {
			first = arg
		}
		if arg.Op != Permute || arg.To != first.To || arg.Shape != first.Shape || arg.Args[0].Shape[Link] > 1 {
			return nil, to, false
		}
		inner, to = append(inner, arg.Args[0]), arg.To
	}
	return inner, to, first != nil
}

// Sum adds the elements along an axis.
func (g *Graph) Sum(axis Axis, x *Value) *Value { return g.Reduce(Sum, axis, x) }

// Reduce is a reduction along an axis.
func (g *Graph) Reduce(op Op, axis Axis, x *Value) *Value {
	switch {
	case x.Shape[axis] == 1:
		return x
	case op == Sum && x.Op == Neg:
		return g.Neg(g.Sum(axis, x.Args[0]))
	case op == Sum && x.Op == Broadcast && x.Args[0].Shape[axis] == 1:
		return g.Broadcast(g.Scale(float64(x.Shape[axis]), x.Args[0]), x.Shape.With(axis, 1))
	case axis == Unit && x.Shape[Link] > 1:
		return g.Transpose(g.Reduce(op, Link, g.Transpose(x)))
	case axis == Link && x.Shape[Unit] == 1:
		return g.Reduce(op, Unit, g.Transpose(x))
	}
	return g.intern(op, x.Shape.With(axis, 1), Attr{Axis: axis}, x)
}
