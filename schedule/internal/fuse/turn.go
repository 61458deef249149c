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
	_, loops := p.kernelOf(n)
	if s = (sides{varying[0], varying[1]}); !loops.rows.axes.Has(s.width.Axis) {
		s.height, s.width = s.width, s.height
	}
	matrix := 0
	for i, a := range n.operands() {
		reached := n.reached(a)
		if a.isTable() {
			return s, false
		}
		if n.effort().inTerm[i] && reached.Has(n.lanes) && !reached.Varies() {
			matrix += reached.Len() * p.For(a.loaded()).Bytes
		}
	}
	return s, loops.rows.axes.Has(s.width.Axis) && s.width.Size.Min() <= narrowRows && matrix > kernel.ResidentBytes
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

// either is two loops, of which a call runs the first if a condition is 1, and else the second. Steps gives the body of each.
func either(condition shapes.Extent, in *block, steps func(first bool, in *block) []step) (loops []step) {
	for i, rounds := range []shapes.Extent{condition, shapes.Of(1).Minus(condition)} {
		b := &block{parent: in, time: graph.Dim{Axis: in.nextStrips(), Size: rounds}}
		b.steps, loops = steps(i == 0, b), append(loops, step{loop: b})
	}
	return loops
}

// narrowCalls is 1 where a chain had best go in turned strips, and 0 if it never had. That takes a large
// product whose pictures are the chain's own.
func (s splitter) narrowCalls(c striping) shapes.Extent {
	own := s.internal(c.chain)
	for _, l := range c.members {
		sides, ok := s.sidesOf(l.nest)
		if ok && sides.height.Axis == l.axis && c.size < fullRows &&
			!slices.ContainsFunc(sides.pictures(l.nest), func(i int) bool { return !own[l.operands()[i].buffer] }) {
			return shapes.Of(narrowRows).IsAtLeast(sides.width.Size)
		}
	}
	return shapes.Of(0)
}

// turnedStrips are high enough for whole tiles. Only nests whose pictures are all the chain's own take their rows
// from that height, as any other buffer would lose its pitch.
func (s splitter) turnedStrips(c striping, in *block) []step {
	own := s.internal(c.chain)
	c.size, c.members, c.turned, in.isTurned = 2*fullRows, slices.Clone(c.members), true, true
	for i, l := range c.members {
		n, height := *l.nest, graph.Shape{{Axis: l.axis, Size: c.extent}}
		n.offRows = n.over.Where(func(a graph.Axis) bool { return a != l.axis && n.over.Size(a).Varies() })
		if slices.ContainsFunc(n.operands(), func(a access) bool { return a.at.Uses(l.axis) > 0 && !own[a.buffer] }) {
			n.offRows = height
		}
		c.members[i].nest = &n
	}
	return s.strips(c, in)
}

func (p *scheduler) turnNarrowProducts() { p.turnIn(&p.top) }

func (p *scheduler) turnIn(b *block) {
	for i := 0; i < len(b.steps); i++ {
		if s := b.steps[i]; s.loop != nil {
			p.turnIn(s.loop)
		} else if loops := p.bothForms(s.nest, b); loops != nil {
			b.steps = slices.Replace(b.steps, i, i+1, loops...)
			i++
		}
	}
}

// bothForms is nil unless n gains by working on turned copies in some calls.
func (p *scheduler) bothForms(n *nest, in *block) []step {
	s, ok := p.sidesOf(n)
	if !ok {
		return nil
	}
	product, cost := *n, 0.0
	product.reads, product.writes, product.offRows = slices.Clone(n.reads), slices.Clone(n.writes), graph.Shape{s.width}
	turned := []step{{nest: &product}}
	for _, i := range s.pictures(n) {
		repack, copier := p.repack(n, i, n.vectorization)
		repack.turned = graph.Shape{s.height}
		copier.vectorization = p.pricer(copier, in).cheapest().vectorization
		if cost += p.workOf(copier); i < len(n.writes) {
			product.writes[i], turned = write{access: repack, expr: n.writes[i].expr}, append(turned, step{nest: copier})
		} else {
			product.reads[i-len(n.writes)], turned = repack, slices.Insert(turned, 0, step{nest: copier})
		}
	}
	// One column gains from two rows on. Each further one needs a tile's more to pay for the copies.
	isTall := s.height.Size.IsAtLeast(s.width.Size.Shifted(-1).Scaled(fullRows).Shifted(2))
	if !isTall.Varies() || cost > mostCopying*p.workOf(n) {
		return nil
	}
	return either(isTall, in, func(first bool, _ *block) []step {
		if first {
			return turned
		}
		return []step{{nest: n}}
	})
}
