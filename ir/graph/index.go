package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Index is an affine function of axes: Offset plus each term's axis times its stride.
type Index struct {
	Offset shapes.Extent
	Terms  []Term // the highest axis first; no stride is 0
}

// Term is a multiple of the position along an axis.
type Term struct {
	Axis   Axis
	Stride int
}

// At is the constant n.
func At(n int) Index { return From(shapes.Of(n)) }

// From is a position that is the same along all axes, but may depend on sizes.
func From(offset shapes.Extent) Index { return Index{Offset: offset} }

// Along is the position along a.
func Along(a Axis) Index { return Index{Terms: []Term{{a, 1}}} }

// Shifted is x + n.
func (x Index) Shifted(n int) Index { return Index{x.Offset.Shifted(n), x.Terms} }

// Times is x · n.
func (x Index) Times(n int) Index { return Index{}.plusTimes(x, n) }

// Over is x / n, for an x that is always a multiple of n.
func (x Index) Over(n int) Index {
	y := Index{x.Offset.Div(n), slices.Clone(x.Terms)}
	for i := range y.Terms {
		y.Terms[i].Stride /= n
	}
	return y
}

// Plus is x + y.
func (x Index) Plus(y Index) Index { return x.plusTimes(y, 1) }

// Minus is x − y.
func (x Index) Minus(y Index) Index { return x.plusTimes(y, -1) }

func (x Index) plusTimes(y Index, n int) Index {
	terms := slices.Clone(x.Terms)
	for _, t := range y.Terms {
		i, found := slices.BinarySearchFunc(terms, t.Axis, func(u Term, a Axis) int { return int(a) - int(u.Axis) })
		if !found {
			terms = slices.Insert(terms, i, Term{Axis: t.Axis})
		}
		terms[i].Stride += n * t.Stride
	}
	return Index{x.Offset.Plus(y.Offset.Scaled(n)), slices.DeleteFunc(terms, func(t Term) bool { return t.Stride == 0 })}
}

// Stride is how much x grows with a step along a.
func (x Index) Stride(a Axis) int {
	for _, t := range x.Terms {
		if t.Axis == a {
			return t.Stride
		}
	}
	return 0
}

// Equal reports whether x and y are the same function.
func (x Index) Equal(y Index) bool { return x.Offset == y.Offset && slices.Equal(x.Terms, y.Terms) }

// Run returns the axis of an x that is one axis plus a constant.
func (x Index) Run() (a Axis, ok bool) {
	if len(x.Terms) != 1 || x.Terms[0].Stride != 1 {
		return 0, false
	}
	return x.Terms[0].Axis, true
}

// Range gives the least and the greatest value of x over a shape.
func (x Index) Range(over Shape) (low, high shapes.Extent) {
	low, high = x.Offset, x.Offset
	for _, t := range x.Terms {
		if far := over.Size(t.Axis).Shifted(-1).Scaled(t.Stride); t.Stride < 0 {
			low = low.Plus(far)
		} else {
			high = high.Plus(far)
		}
	}
	return low, high
}

// StaysWithin reports whether x lies on an axis of some length, all over a shape and at all sizes.
func (x Index) StaysWithin(over Shape, length shapes.Extent) bool {
	low, high := x.Range(over)
	return low.Min() >= 0 && high.Below(length)
}

// Within drops the terms of axes that a shape lacks, along which the only position is 0.
func (x Index) Within(over Shape) Index {
	x.Terms = slices.DeleteFunc(slices.Clone(x.Terms), func(t Term) bool { return !over.Has(t.Axis) })
	return x
}

// byStride lists the terms of x, the longest stride first.
func (x Index) byStride() []Term {
	return slices.SortedStableFunc(slices.Values(x.Terms), func(t, u Term) int { return cmp.Compare(abs(u.Stride), abs(t.Stride)) })
}

// IsInjective reports whether the value of x tells the position along each of its axes, as digits do.
func (x Index) IsInjective(over Shape) bool {
	reach := 0
	for _, t := range slices.Backward(x.byStride()) {
		if abs(t.Stride) <= reach && over.Has(t.Axis) {
			return false
		}
		reach += abs(t.Stride) * (over.Size(t.Axis).Max() - 1)
	}
	return true
}

func abs(n int) int { return max(n, -n) }

func (x Index) String() string {
	text := ""
	for _, t := range x.Terms {
		text += fmt.Sprintf("%d·%v+", t.Stride, t.Axis)
	}
	return fmt.Sprint(text, x.Offset)
}

// Coordinate is the position along an axis, as a function of other axes.
type Coordinate struct {
	Axis Axis
	Index
}

// Coordinates are positions along several axes. Any other axis keeps its own.
type Coordinates []Coordinate

// Of is the position along a.
func (cs Coordinates) Of(a Axis) Index {
	for _, c := range cs {
		if c.Axis == a {
			return c.Index
		}
	}
	return Along(a)
}

// Has reports whether cs gives a position along a.
func (cs Coordinates) Has(a Axis) bool {
	return slices.ContainsFunc(cs, func(c Coordinate) bool { return c.Axis == a })
}

// Substitute is x with each axis replaced by its position.
func (cs Coordinates) Substitute(x Index) Index {
	y := From(x.Offset)
	for _, t := range x.Terms {
		y = y.plusTimes(cs.Of(t.Axis), t.Stride)
	}
	return y
}

// Then substitutes next into each of cs.
func (cs Coordinates) Then(next Coordinates) Coordinates {
	result := make(Coordinates, len(cs))
	for i, c := range cs {
		result[i] = Coordinate{c.Axis, next.Substitute(c.Index)}
	}
	return result
}

// Uses counts the coordinates that depend on a.
func (cs Coordinates) Uses(a Axis) (n int) {
	for _, c := range cs {
		if c.Stride(a) != 0 {
			n++
		}
	}
	return n
}

// Equal reports whether both list the same positions in the same order.
func (cs Coordinates) Equal(other Coordinates) bool {
	return slices.EqualFunc(cs, other, func(a, b Coordinate) bool { return a.Axis == b.Axis && a.Equal(b.Index) })
}

// Map takes each point of Over to a point on other axes. A view reads there, and a placement writes there.
type Map struct {
	Over Shape
	To   Coordinates // functions of Over
}

// Equal reports whether m and n are the same map.
func (m Map) Equal(n Map) bool { return slices.Equal(m.Over, n.Over) && m.To.Equal(n.To) }

// IsInjective reports whether no two points go to the same place. It may miss an intricate case.
func (m Map) IsInjective() bool {
	return !slices.ContainsFunc(m.Over, func(d Dim) bool {
		return !slices.ContainsFunc(m.To, func(c Coordinate) bool { return c.Stride(d.Axis) != 0 && c.IsInjective(m.Over) })
	})
}

// Misses reports whether the bounds of m and n keep them apart.
func (m Map) Misses(n Map) bool {
	return slices.ContainsFunc(m.To, func(c Coordinate) bool {
		low, high := c.Range(m.Over)
		otherLow, otherHigh := n.To.Of(c.Axis).Range(n.Over)
		return n.To.Has(c.Axis) && (high.Below(otherLow) || otherHigh.Below(low))
	})
}

// onto spells out m for the axes of a shape, in their order. Those that it leaves out keep their
// positions, and join Over.
func (m Map) onto(shape Shape) Map {
	full := Map{Over: m.Over}
	for _, d := range shape {
		x := m.To.Of(d.Axis).Within(m.Over)
		if !m.To.Has(d.Axis) {
			x, full.Over = Along(d.Axis), full.Over.Union([]Dim{d})
		}
		full.To = append(full.To, Coordinate{d.Axis, x})
	}
	return full
}

// keeps reports whether m takes an axis to itself, whole, and has no other use for it.
func (m Map) keeps(d Dim) bool {
	return m.Over.Size(d.Axis) == d.Size && m.To.Of(d.Axis).Equal(Along(d.Axis)) && m.To.Uses(d.Axis) == 1
}

// without leaves axes that m keeps to pass through.
func (m Map) without(kept Shape) Map {
	return Map{m.Over.Without(kept), slices.DeleteFunc(slices.Clone(m.To), func(c Coordinate) bool { return kept.Has(c.Axis) })}
}

// used is the part of Over on which some coordinate depends.
func (m Map) used() Shape { return m.Over.Where(func(a Axis) bool { return m.To.Uses(a) > 0 }) }
