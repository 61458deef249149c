package graph

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Const is a number.
func (g *Graph) Const(c float64) *Value {
	if math.IsNaN(c) {
		c = math.NaN() // processors disagree on the bits of a fresh NaN
	}
	return g.intern(Const, nil, Attr{Number: c})
}

// Read is an argument of the function or a tensor.
func (g *Graph) Read(name string, shape Shape) *Value { return g.intern(Read, shape, Attr{Name: name}) }

// Table is a constant array, in row-major order. Its numbers become part of the generated source.
func (g *Graph) Table(shape Shape, numbers []float64) *Value {
	if !slices.ContainsFunc(numbers, func(x float64) bool { return math.Float64bits(x) != math.Float64bits(numbers[0]) }) {
		return g.Const(numbers[0])
	}
	return g.intern(Table, shape, Attr{Numbers: numbers})
}

// longestTable is the most places that one table counts. More are counted by two, as digits.
const longestTable = 256

// Iota is the position along an axis.
func (g *Graph) Iota(along Dim) *Value {
	most := along.Size.Max()
	if most > longestTable {
		high, low := g.NewAxis(Inner, along.Size.CeilDiv(longestTable)), g.NewAxis(Inner, shapes.Of(longestTable))
		both := g.Reshape(g.Position([]Dim{high, low}), []Dim{high, low}, []Dim{{along.Axis, high.Size.Scaled(longestTable)}})
		return g.Slice(both, along.Axis, shapes.Of(0), along.Size)
	}
	numbers := make([]float64, max(most, 1))
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return g.Slice(g.Table(NewShape(Dim{along.Axis, shapes.Of(len(numbers))}), numbers), along.Axis, shapes.Of(0), along.Size)
}

// Position is the place of each element of some axes, which are listed from the outermost, in row-major order.
func (g *Graph) Position(dims []Dim) *Value {
	position := g.Const(0)
	for _, d := range dims {
		if !position.Is(0) {
			position = g.Mul(g.Length(d.Size), position)
		}
		position = g.Add(position, g.Iota(d))
	}
	return position
}

// Length is an extent as a number. One that varies is a Read, which the caller of a function must supply.
func (g *Graph) Length(e shapes.Extent) *Value {
	if !e.Varies() {
		return g.Const(float64(e.Int()))
	}
	return g.intern(Read, nil, Attr{Name: "length " + e.String(), Extent: e})
}

// Choose is first in the calls in which a condition is 1, and second where it is 0.
func (g *Graph) Choose(when shapes.Extent, first, second *Value) *Value {
	return g.IfLess(g.Const(0), g.Length(when), first, second)
}

// Choice takes apart what Choose has made.
func (v *Value) Choice() (when shapes.Extent, first, second *Value, ok bool) {
	if v.Op != IfLess || !v.Args[0].Is(0) {
		return when, nil, nil, false
	}
	when = v.Args[1].Extent
	return when, v.Args[2], v.Args[3], when.Min() == 0 && when.Max() == 1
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

// Total adds values up.
func (g *Graph) Total(values ...*Value) *Value {
	total := g.Const(0)
	for _, v := range values {
		total = g.Add(total, v)
	}
	return total
}

// Custom is value, to be differentiated as a function of x with the given derivative.
func (g *Graph) Custom(value, x, derivative *Value) *Value {
	if x.Op == Const {
		return value
	}
	return g.intern(Custom, value.Shape.Union(x.Shape).Union(derivative.Shape), Attr{}, value, x, derivative)
}

// Variable is x, with at least the given axes, as something to differentiate by.
func (g *Graph) Variable(x *Value, shape Shape) *Value { return g.NamedVariable("", x, shape) }

// NamedVariable is a Variable whose name its copies keep.
func (g *Graph) NamedVariable(name string, x *Value, shape Shape) *Value {
	return g.intern(Variable, shape.Union(x.Shape), Attr{Name: name, serial: len(g.values)}, x)
}

// Guarded is a product, but 0 where one given factor is 0, whatever the other is.
func (g *Graph) Guarded(factor, product *Value) *Value {
	return g.intern(Guarded, factor.Shape.Union(product.Shape), Attr{}, factor, product)
}

// Apply is an elementwise primitive.
func (g *Graph) Apply(op Op, args ...*Value) *Value {
	if v := g.simplify(op, args); v != nil {
		return v
	}
	if (op == Add || op == Mul) && args[0].ID > args[1].ID {
		args = []*Value{args[1], args[0]}
	}
	var shape Shape
	for _, arg := range args {
		shape = shape.Union(arg.Shape)
	}
	return g.intern(op, shape, Attr{}, args...)
}

// Sum adds x up over some axes.
func (g *Graph) Sum(over Shape, x *Value) *Value { return g.Reduce(Sum, over, x) }

// Reduce is a Sum, Product or Maximum over some axes. Along those that x lacks, it repeats.
func (g *Graph) Reduce(op Op, over Shape, x *Value) *Value {
	repeats := over.Where(func(a Axis) bool { return a != Batch && !x.Shape.Has(a) })
	switch over = over.Without(repeats); {
	case len(over) == 0 || op == Sum && x.Is(0):
	case op == Sum && x.Op == Neg:
		x = g.Neg(g.Sum(over, x.Args[0]))
	default:
		x = g.intern(op, x.Shape.Union(over).Without(over), Attr{Over: over}, x)
	}
	switch times := repeats.Count(); op {
	case Sum:
		return g.Mul(g.Length(times), x)
	case Product:
		return g.Apply(Pow, x, g.Length(times))
	default:
		return x
	}
}
