package formula

import (
	"math"

	"github.com/nngen-go/nngen/internal/shapes"
)

// This file reads the whole numbers in options and indices, which may be arithmetic on sizes.

// The limits of a value within a formula.
const (
	MaxAxes   = 8
	MaxValues = 1 << 28
)

// Shape is the length of each axis of a value.
type Shape = shapes.Shape

// ratio is a length that has yet to be divided.
type ratio struct {
	above shapes.Extent
	below int // above 0
}

// whole fails unless e is a whole number at all sizes, and within the limit of values.
func (c *checker) whole(e *Expr) (shapes.Extent, bool) {
	r, ok := c.ratio(e)
	if !ok {
		return shapes.Extent{}, false
	}
	length, ok := r.above.Over(shapes.Of(r.below))
	return length, ok && max(length.Max(), -length.Min()) <= MaxValues
}

func (r ratio) magnitude() float64 { return float64(max(r.above.Max(), -r.above.Min(), r.below)) }

func (c *checker) ratio(e *Expr) (r ratio, ok bool) {
	const (
		mostSpelled = 200     // bytes; products of sums grow quickly
		mostProduct = 1 << 56 // is far from overflow, and lets a product of four sizes be divided afterwards
	)
	var args [2]ratio
	if len(e.Args) > len(args) {
		return r, false
	}
	for i, arg := range e.Args {
		args[i], ok = c.ratio(arg)
		if !ok {
			return r, false
		}
	}
	a, b := args[0], args[1]
	switch unary := e.Form == Call && len(e.Args) == 1; {
	case e.Form == Number:
		return wholeRatio(e.Value)
	case e.Form == Ref:
		r.above, ok = c.scope.Length(e.Name)
		r.below = 1
	case unary && e.Name == negate:
		r = ratio{a.above.Scaled(-1), a.below}
	case unary && e.Name == "floor":
		r = ratio{a.above.Div(a.below), 1}
	case unary && e.Name == "ceil":
		r = ratio{a.above.CeilDiv(a.below), 1}
	case e.Form != Call || len(e.Args) != 2 || a.magnitude()*b.magnitude() > mostProduct:
		ok = false
	case e.Name == "+":
		r = ratio{a.above.Scaled(b.below).Plus(b.above.Scaled(a.below)), a.below * b.below}
	case e.Name == "-":
		r = ratio{a.above.Scaled(b.below).Minus(b.above.Scaled(a.below)), a.below * b.below}
	case e.Name == "*":
		r = ratio{a.above.Times(b.above), a.below * b.below}
	case e.Name == "/" && !b.above.Varies() && b.above.Int() > 0:
		r = ratio{a.above.Scaled(b.below), a.below * b.above.Int()}
	default:
		ok = false
	}
	return r, ok && r.below <= MaxValues && len(r.above.String()) <= mostSpelled
}

func wholeRatio(x float64) (ratio, bool) {
	return ratio{shapes.Of(int(x)), 1}, x == math.Trunc(x) && math.Abs(x) < 1<<30
}

// items lists the numbers of an option: itself, or those of a list.
func items(e *Expr) []*Expr {
	if e.Form != List {
		return []*Expr{e}
	}
	all := make([]*Expr, len(e.Values))
	for i, x := range e.Values {
		all[i] = e.written.item(i)
		if all[i] == nil {
			all[i] = &Expr{Form: Number, Value: x}
		}
	}
	return all
}
