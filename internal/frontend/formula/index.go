package formula

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

// subscript is one item of an index, as it is written.
type subscript struct {
	kind             subscriptKind
	start, end, step *Expr // nil where left out
	offset           int
}

type subscriptKind int

const (
	position subscriptKind = iota // start alone; it drops its axis
	span
	newAxis  // None
	ellipsis // every axis that the others leave
)

func (p *parser) index(of *Expr) *Expr {
	e := &Expr{Form: Index, Args: []*Expr{of}, Offset: p.take().offset, written: &written{}}
	for more := true; more; more = p.accept(",") && !p.at("]") {
		e.written.subscripts = append(e.written.subscripts, p.subscript())
	}
	p.expect("]")
	return e
}

func (p *parser) subscript() subscript {
	s := subscript{offset: p.next.offset}
	switch {
	case p.accept("None"):
		s.kind = newAxis
	case p.accept("..."):
		s.kind = ellipsis
	default:
		if !p.at(":") {
			s.start = p.sum()
		}
		if p.accept(":") {
			s.kind, s.end = span, p.bound()
			if p.accept(":") {
				s.step = p.bound()
			}
		}
	}
	return s
}

func (p *parser) bound() *Expr {
	if p.at(":", ",", "]") {
		return nil
	}
	return p.sum()
}

func (c *checker) index(e *Expr) Shape {
	of := c.check(e.Args[0])
	if of == nil {
		return nil
	}
	subscripts, ok := c.oneForEachAxis(e, of)
	if !ok {
		return nil
	}
	var shape Shape
	e.Ranges = nil
	for _, s := range subscripts {
		if s.kind == newAxis {
			shape = append(shape, shapes.Of(1))
			continue
		}
		r, ok := c.resolve(e, s, len(e.Ranges))
		if !ok {
			return nil
		}
		e.Ranges = append(e.Ranges, r)
		if s.kind == span {
			shape = append(shape, r.Count)
		}
	}
	return shape.OrScalar()
}

// oneForEachAxis spells out the axes that an index leaves whole.
func (c *checker) oneForEachAxis(e *Expr, of Shape) ([]subscript, bool) {
	var subscripts []subscript
	gap, left := -1, len(of)
	for _, s := range e.written.subscripts {
		switch {
		case s.kind == ellipsis && gap >= 0:
			c.failAt(s.offset, "the index has a second \"...\"; write : for each axis that stays whole")
			return nil, false
		case s.kind == ellipsis:
			gap = len(subscripts)
			continue
		case s.kind != newAxis:
			left--
		}
		subscripts = append(subscripts, s)
	}
	if left < 0 {
		c.fail(e, "the index names %d axes, and the shape %s has %d; remove the others, or reshape first", len(of)-left, of, len(of))
		return nil, false
	}
	if gap < 0 {
		gap = len(subscripts)
	}
	return slices.Insert(subscripts, gap, slices.Repeat([]subscript{{kind: span}}, left)...), true
}

// place reads one number of a subscript, or gives the usual one if that is left out. A negative one counts back from end.
func (c *checker) place(e *Expr, usual, end shapes.Extent) shapes.Extent {
	if e == nil {
		return usual
	}
	place, ok := c.whole(e)
	switch {
	case !ok && e.Form == Ref:
		c.fail(e, "an index is a whole number, but this is %s; to pick by a value, write take(v, ids)", diag.Quote(e.Name))
	case !ok:
		c.fail(e, "an index must be a whole number%s", c.whyNot(e, -MaxValues))
	case place.Max() < 0:
		return place.Plus(end)
	case place.Min() < 0:
		c.fail(e, "the index %v is negative%s, and not at all sizes; count from the start", place, shapes.WhereBeyond(shapes.Of(0), place))
	}
	return place
}

// resolve differs from NumPy in that a bound outside the axis is a fault: it is most often a slip.
func (c *checker) resolve(e *Expr, s subscript, axis int) (Range, bool) {
	of, faults, zero := e.Args[0].Shape, len(c.faults), shapes.Of(0)
	size, last, step := of[axis], of[axis].Shifted(-1), c.place(s.step, shapes.Of(1), zero)
	start, end, lowest := zero, size, zero
	if step.Max() < 0 {
		start, end, lowest = last, shapes.Of(-1), shapes.Of(-1)
	}
	if start, end = c.place(s.start, start, size), c.place(s.end, end, size); s.kind == position {
		end = start.Shifted(1)
	}
	switch {
	case len(c.faults) > faults:
	case step.Varies():
		c.failAt(s.offset, "the step of the slice depends on a size; use a number")
	case step.Is(0):
		c.failAt(s.offset, "the step of the slice is 0; use 1 or more, or -1 to go backwards")
	case start.Min() < 0 || !start.AtMost(last) || !lowest.AtMost(end) || !end.AtMost(size):
		where := fmt.Sprint("the size is ", size)
		if len(of) > 1 {
			where = fmt.Sprintf("axis %d of the shape %s has size %v", axis, of, size)
		}
		when := cmp.Or(shapes.WhereBeyond(zero, start), shapes.WhereBeyond(start, last), shapes.WhereBeyond(lowest, end), shapes.WhereBeyond(end, size))
		c.fail(e, "the index goes past the end%s: %s, so the last value is [%v] and the whole is [0:%v]", when, where, last, size)
	case step.Int() > 0 && !start.Below(end):
		c.fail(e, "the slice [%v:%v] is empty%s; its end is not included, and must be greater than its start",
			start, end, shapes.WhereBeyond(start.Shifted(1), end))
	case step.Int() < 0 && !end.Below(start):
		c.fail(e, "the slice [%v:%v:%v] is empty%s; it goes backwards, so its end must be less than its start",
			start, end, step, shapes.WhereBeyond(end.Shifted(1), start))
	default:
		return Range{start, step.Int(), shapes.Steps(start, end, step.Int())}, true
	}
	return Range{}, false
}

// fromFront turns an axis that counts from the end into one that counts from the start.
func fromFront(i, size int) int {
	if i < 0 {
		return i + size
	}
	return i
}
