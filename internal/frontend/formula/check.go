package formula

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

var scalar = shapes.Scalar

var constants = map[string]float64{"pi": math.Pi, "inf": math.Inf(1), "nan": math.NaN()}

// Scope holds the names that a formula may read.
type Scope interface {
	// Shape is nil if a fault elsewhere hides it.
	Shape(name string) (shape Shape, ok bool)
	// Length is the value of a size.
	Length(name string) (value shapes.Extent, ok bool)
	// Suggest is the mend for a name that is not in the scope.
	Suggest(name string) string
	// Variable returns an error unless a derivative may be taken by that name, which is in the scope.
	Variable(name string) error
}

// Check gives every part of e its shape, and turns the constants that scope does not hide into
// numbers. The shape of e is nil if there are faults, or if it depends on a hidden shape.
func Check(e *Expr, scope Scope) []*Fault {
	c := &checker{scope: scope}
	c.check(e)
	return c.faults
}

// checker gives a nil shape to a part with a fault in it. What is built on that raises no further faults.
type checker struct {
	scope  Scope
	faults []*Fault
}

// maxFaults bounds the work on a text that is no formula at all.
const maxFaults = 20

func (c *checker) fail(at *Expr, format string, args ...any) Shape {
	return c.failAt(at.Offset, format, args...)
}

func (c *checker) failAt(offset int, format string, args ...any) Shape {
	c.faults = append(c.faults, faultf(offset, format, args...))
	return nil
}

func (c *checker) check(e *Expr) Shape {
	e.Shape = c.shape(e)
	switch {
	case len(e.Shape) > MaxAxes:
		e.Shape = c.fail(e, "the shape %s has more than the limit of %d axes; merge some with reshape", e.Shape, MaxAxes)
	case e.Shape.Size() > MaxValues:
		e.Shape = c.fail(e, "the shape %s is over the limit of 268,435,456 values; work on smaller values", e.Shape)
	}
	return e.Shape
}

func (c *checker) shape(e *Expr) Shape {
	if len(c.faults) >= maxFaults {
		return nil
	}
	switch e.Form {
	case Ref:
		return c.ref(e)
	case Index:
		return c.index(e)
	case Call:
		return c.call(e)
	case List:
		if e.written != nil {
			item := e.written.items[slices.Min(slices.Collect(maps.Keys(e.written.items)))]
			return c.fail(item, "a list holds only numbers; join other values with concat(a, b)")
		}
		return e.Shape
	case word:
		return c.fail(e, "%s is text, which only an option can be; write a name without quotes", diag.Quote(e.Name))
	}
	return scalar
}

func (c *checker) ref(e *Expr) Shape {
	if shape, ok := c.scope.Shape(e.Name); ok {
		return shape
	}
	if value, ok := c.scope.Length(e.Name); ok {
		*e = Expr{Form: Length, Extent: value, Offset: e.Offset}
		return scalar
	}
	if value, ok := constants[e.Name]; ok {
		*e = Expr{Form: Number, Value: value, Offset: e.Offset}
		return scalar
	}
	if _, ok := functions[e.Name]; ok {
		return c.fail(e, "%s is a function; call it, as in %[1]s(x)", e.Name)
	}
	return c.fail(e, "unknown name %s; %s", diag.Quote(e.Name), c.scope.Suggest(e.Name))
}

func (c *checker) call(e *Expr) Shape {
	f, known := functions[e.Name]
	if !known {
		for _, arg := range e.Args {
			if arg.Form != word {
				c.check(arg)
			}
		}
		return c.fail(e, "unknown function %s; %s", diag.Quote(e.Name), suggestFunction(e.Name))
	}
	call := &call{checker: c, Expr: e}
	sound := call.separateOptions(f)
	for _, arg := range e.Args {
		sound = c.check(arg) != nil && sound
	}
	if !sound {
		return nil
	}
	if f.shape == nil {
		return call.broadcast()
	}
	faults := len(c.faults)
	if shape := f.shape(call); len(c.faults) == faults {
		return shape
	}
	c.faults = c.faults[:faults+1] // the others follow from the first
	return nil
}

// Shapes is a scope that holds nothing but shapes.
type Shapes map[string]Shape

// Shape implements Scope.
func (s Shapes) Shape(name string) (Shape, bool) {
	shape, ok := s[name]
	return shape, ok
}

// Length implements Scope.
func (Shapes) Length(string) (value shapes.Extent, ok bool) { return value, false }

// Suggest implements Scope.
func (s Shapes) Suggest(name string) string {
	return diag.Suggest(name, slices.Sorted(maps.Keys(s)))
}

// Variable implements Scope.
func (Shapes) Variable(string) error { return nil }
