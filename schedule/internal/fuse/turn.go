package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A tile takes its rows from the width of a picture. If a call has that only a place or two wide, each fetch of a large
// matrix serves no more than those. So such a product has a second form for those calls, whose buffers are turned: their
// height lies within their width, and tiles go down it.

const (
	// narrowRows keep a tile waiting for its matrix, and fullRows are those of the usual one.
	narrowRows, fullRows = 2, 6
	// mostCopying is the share of a product's cost that turning its operands may add.
	mostCopying = 0.12
)

// sides are those of a picture, both of which vary.
type sides struct{ height, width graph.Dim }

// sidesOf finds those that n multiplies by a large matrix, if the width may be narrow.
func (p *scheduler) sidesOf(n *nest) (s sides, ok bool) {
	varying := n.over.Where(func(a graph.Axis) bool { return n.over.Size(a).Varies() })
	if len(varying) != 2 || varying.Has(n.lanes) || n.offRows != nil || n.form != kernel.Across || n.lookup != nil || n.pads() {
		return s, false
	}
	call, loops := p.kernelOf(n)
	if s = (sides{varying[0], varying[1]}); !loops.rows.axes.Has(s.width.Axis) {
		s.height, s.width = s.width, s.height
	}
	matrix := 0
	for i, a := range n.operands() {
		reached := n.reached(a)
		if a.isTable() {
			return s, false
		}
		if n.effort().inTerm[i] && reached.Has(n.lanes) && !reached.Has(s.height.Axis) && !reached.Has(s.width.Axis) {
			matrix += reached.Len() * p.For(a.loaded()).Bytes
		}
	}
	return s, loops.rows.axes.Has(s.width.Axis) && s.width.Size.Min() <= narrowRows && matrix > kernel.ResidentBytes &&
		call.Kernel.Window().Slide == 0
}

// pictures lists the operands of n that have both sides.
func (s sides) pictures(n *nest) (operands []int) {
	for i, a := range n.operands() {
		if a.at.Uses(s.height.Axis) > 0 && a.at.Uses(s.width.Axis) > 0 {
			operands = append(operands, i)
		}
	}
	return operands
}

// narrowCalls is the condition under which a chain had best go in turned strips. It takes a large product whose
// pictures are the chain's own.
func (s splitter) narrowCalls(c striping) shapes.Extent {
	own := s.internal(c.chain)
	for _, l := range c.members {
		sides, ok := s.sidesOf(l.nest)
		if ok && sides.height.Axis == l.axis && c.size < min(fullRows, turnedSize(c)) &&
			!slices.ContainsFunc(sides.pictures(l.nest), func(i int) bool { return !own[l.operands()[i].buffer] }) {
			return shapes.Of(narrowRows).IsAtLeast(sides.width.Size)
		}
	}
	return shapes.Of(0)
}

func turnedSize(c striping) int { return min(2*fullRows, c.extent.Max()/2) }

// bothStripings are c in narrow calls, and in the others. Only nests whose pictures are all the chain's own
// take their rows from the height of a turned strip, as any other buffer would lose its pitch.
func (s splitter) bothStripings(c striping, narrow shapes.Extent) (turned, usual striping) {
	own := s.internal(c.chain)
	turned, usual = c, c
	turned.size, turned.turned, turned.members, usual.members = turnedSize(c), true, slices.Clone(c.members), slices.Clone(c.members)
	for i, l := range c.members {
		n := l.except(narrow.Not())
		n.offRows = n.over.Where(func(a graph.Axis) bool { return a != l.axis && n.over.Size(a).Varies() })
		if slices.ContainsFunc(n.operands(), func(a access) bool { return a.at.Uses(l.axis) > 0 && !own[a.buffer] }) {
			n.offRows = graph.Shape{{Axis: l.axis, Size: c.extent}}
		}
		turned.members[i].nest, usual.members[i].nest = n, l.except(narrow)
	}
	return turned, usual
}

func (p *scheduler) turnNarrowProducts() { p.turnIn(&p.top) }

func (p *scheduler) turnIn(b *block) {
	var steps []step
	for _, s := range b.steps {
		if s.loop != nil {
			p.turnIn(s.loop)
		} else if turned, isTall := p.turnedForm(s.nest, b); turned != nil {
			steps, s.nest = append(steps, turned...), s.except(isTall)
		}
		steps = append(steps, s)
	}
	b.steps = steps
}

// turnedForm is n between copies that turn its pictures, and the condition for that. It is nil if no call would gain.
func (p *scheduler) turnedForm(n *nest, in *block) (steps []step, isTall shapes.Extent) {
	s, ok := p.sidesOf(n)
	if !ok {
		return nil, isTall
	}
	// One column gains from two rows on. Each further one needs a tile's more to pay for the copies.
	isTall = s.height.Size.IsAtLeast(s.width.Size.Shifted(-1).Scaled(fullRows).Shifted(2))
	product, cost := n.except(isTall.Not()), 0.0
	product.offRows, steps = graph.Shape{s.width}, []step{{nest: product}}
	for _, i := range s.pictures(n) {
		turned, copier := p.turnedCopy(n, i, s.height.Axis)
		copier.vectorization, copier.unless = p.pricer(copier, in).cheapest().vectorization, product.unless
		if cost += p.workOf(copier); i < len(n.writes) {
			product.writes[i], steps = write{access: turned, expr: n.writes[i].expr}, append(steps, step{nest: copier})
		} else {
			product.reads[i-len(n.writes)], steps = turned, slices.Insert(steps, 0, step{nest: copier})
		}
	}
	if !isTall.Varies() || cost > mostCopying*p.workOf(n) {
		return nil, isTall
	}
	return steps, isTall
}

// turnedCopy holds what an operand reaches, or its whole buffer if that is less, as it is where windows overlap.
func (p *scheduler) turnedCopy(n *nest, operand int, height graph.Axis) (turned access, copier *nest) {
	a := n.operands()[operand]
	turned, copier = p.repack(n, operand, n.vectorization)
	if operand >= len(n.writes) && a.isScratch() && !a.words && a.shape.Len() < turned.shape.Len() {
		turned = access{buffer: a.resized(a.inner, a.shape.Size(a.inner)), at: a.at}
		copier = copying(n.label, a.shape, write{access: turned.whole(a.shape)}, a.whole(a.shape))
	}
	turned.turned = turned.shape.Where(func(axis graph.Axis) bool { return turned.at.Of(axis).Stride(height) != 0 })
	return turned, copier
}
