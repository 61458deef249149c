package formula

import (
	"slices"
	"strconv"
)

// subscript is one item of an index, as it is written.
type subscript struct {
	kind             subscriptKind
	start, end, step *int // nil where left out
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
			s.start = p.whole()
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

func (p *parser) bound() *int {
	if p.at(":", ",", "]") {
		return nil
	}
	return p.whole()
}

func (p *parser) whole() *int {
	sign := 1
	if p.accept("-") {
		sign = -1
	}
	i, err := strconv.ParseUint(p.next.text, 10, 30)
	if p.next.kind == name {
		p.fail(p.next.offset, "an index is a whole number, but this is %s; to pick by a value, write take(v, ids)", p.next)
	} else if err != nil {
		p.unexpected("an index, which is a whole number")
	}
	p.take()
	return new(sign * int(i))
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
			shape = append(shape, 1)
			continue
		}
		r, ok := c.resolve(e, s, len(e.Ranges))
		if !ok {
			return nil
		}
		if e.Ranges = append(e.Ranges, r); s.kind == span {
			shape = append(shape, r.Count)
		}
	}
	return shape.orScalar()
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

// resolve differs from NumPy in that a bound outside the axis is a fault: it is most often a slip.
func (c *checker) resolve(e *Expr, s subscript, axis int) (Range, bool) {
	of := e.Args[0].Shape
	size, step := of[axis], 1
	if s.step != nil {
		step = *s.step
	}
	start, end := 0, size
	if step < 0 {
		start, end = size-1, -1
	}
	if s.start != nil {
		start = fromFront(*s.start, size)
	}
	if s.end != nil {
		end = fromFront(*s.end, size)
	}
	if s.kind == position {
		end = start + 1
	}
	switch {
	case step == 0:
		c.failAt(s.offset, "the step of the slice is 0; use 1 or more, or -1 to go backwards")
	case start < 0 || start >= size || end > size || end < 0 && step > 0 || end < -1:
		where := "the size is " + strconv.Itoa(size)
		if len(of) > 1 {
			where = "axis " + strconv.Itoa(axis) + " of the shape " + of.String() + " has size " + strconv.Itoa(size)
		}
		c.fail(e, "the index goes past the end: %s, so the last value is [%d] and the whole is [0:%d]", where, size-1, size)
	case step > 0 && end <= start:
		c.fail(e, "the slice [%d:%d] is empty; its end is not included, and must be greater than its start", start, end)
	case step < 0 && end >= start:
		c.fail(e, "the slice [%d:%d:%d] is empty; it goes backwards, so its end must be less than its start", start, end, step)
	case step > 0:
		return Range{start, step, (end-start-1)/step + 1}, true
	default:
		return Range{start, step, (end-start+1)/step + 1}, true
	}
	return Range{}, false
}

// fromFront turns a position that counts from the end into one that counts from the start.
func fromFront(i, size int) int {
	if i < 0 {
		return i + size
	}
	return i
}
