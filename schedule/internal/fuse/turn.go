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
	if len(varying) != 2 || n.offRows != nil || !n.isPlainProduct() || p.matrixBytes(n, varying) <= kernel.ResidentBytes {
		return s, false
	}
	call, loops := p.kernelOf(n)
	if s = (sides{varying[0], varying[1]}); !loops.rows.axes.Has(s.width.Axis) {
		s.height, s.width = s.width, s.height
	}
	return s, loops.rows.axes.Has(s.width.Axis) && s.width.Size.Min() <= narrowRows && call.Kernel.Window().Slide == 0
}

func (n *nest) isPlainProduct() bool {
	return n.form == kernel.Across && n.lookup == nil && !n.pads() && !slices.ContainsFunc(n.reads, access.isTable)
}

// matrixBytes counts the factors of n's terms that lie along the lanes, and are the same for all of some rows.
func (m Machine) matrixBytes(n *nest, rows graph.Shape) (bytes int) {
	for i, a := range n.operands() {
		if reached := n.reached(a); n.effort().inTerm[i] && reached.Has(n.lanes) && len(reached.Where(rows.Has)) == 0 {
			bytes += reached.Len() * m.For(a.loaded()).Bytes
		}
	}
	return bytes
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

func (p *scheduler) turnNarrowProducts() { p.top.expand(p.withTurnedForm) }

// withTurnedForm is n between copies that turn its pictures, and then n for the other calls. It is nil if no call would gain.
func (p *scheduler) withTurnedForm(n *nest, in *block) (steps []step) {
	s, ok := p.sidesOf(n)
	if !ok {
		return nil
	}
	// One column gains from two rows on. Each further one needs a tile's more to pay for the copies.
	isTall := s.height.Size.IsAtLeast(s.width.Size.Shifted(-1).Scaled(fullRows).Shifted(2))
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
		return nil
	}
	return append(steps, step{nest: n.except(isTall)})
}

// turnedCopy holds what an operand reaches: as the nest sees it, or as its buffer has it if that is less, as where windows overlap.
func (p *scheduler) turnedCopy(n *nest, operand int, height graph.Axis) (turned access, copier *nest) {
	turned, copier = p.repack(n, operand, n.vectorization)
	if a := n.operands()[operand]; operand >= len(n.writes) && a.isScratch() && !a.words {
		if part, partCopier := n.partRead(a); part.shape.Len() < turned.shape.Len() {
			turned, copier = part, partCopier
		}
	}
	turned.turned = turned.shape.Where(func(axis graph.Axis) bool { return turned.at.Of(axis).Stride(height) != 0 })
	return turned, copier
}

// partRead is a as it reads a copy of the box that it reaches in its buffer.
func (n *nest) partRead(a access) (part access, copier *nest) {
	points, from := n.reached(a), access{buffer: a.buffer}
	var box graph.Shape
	for _, c := range a.at {
		own := c.Within(points)
		low, high := own.Range(points)
		side := graph.NewShape(graph.Dim{Axis: c.Axis, Size: high.Minus(low).Shifted(1)})
		within := own.Minus(graph.From(low))
		from.at = append(from.at, graph.Coordinate{Axis: c.Axis, Index: c.Minus(within).Plus(graph.Along(c.Axis).Within(side))})
		if box = box.Union(side); len(side) > 0 {
			part.at = append(part.at, graph.Coordinate{Axis: c.Axis, Index: within})
		}
	}
	part.buffer = newBuffer(box, n.label)
	if part.element = a.element; box.Has(a.inner) {
		part.inner = a.inner
	}
	return part, copying(n.label, box, write{access: part.whole(box)}, from)
}
