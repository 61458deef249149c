package fuse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A tile takes its rows from the width of a picture, and goes on into the next row only where those lie end to end. If a call has
// it a few places wide, each fetch of a large matrix may thus serve no more than those. So such a product has a second
// form for those calls, which works on copies without padding or overlap. A chain around one gets taller strips.

const (
	// narrowRows keep a tile waiting for its matrix, and fullRows are those of the usual one.
	narrowRows, fullRows = 3, 6
	// farRows pay for fetching a matrix that the second-level cache does not keep.
	farRows = 24
	// mostCopying is the share of a product's cost that flattening its operands may add.
	mostCopying = 0.12
)

// sides are those of a picture, both of which vary.
type sides struct{ height, width graph.Dim }

// isNarrow is the condition that a call has at most narrowRows places in a row.
func (s sides) isNarrow() shapes.Extent { return shapes.Of(narrowRows).IsAtLeast(s.width.Size) }

// narrowWidth is the width in such a call, and no more than narrowRows in any.
func (s sides) narrowWidth() (width shapes.Extent) {
	for places := range narrowRows {
		width = width.Plus(s.width.Size.IsAtLeast(shapes.Of(places + 1)))
	}
	return width
}

// sidesOf finds those that n multiplies by a large matrix.
func (p *scheduler) sidesOf(n *nest) (s sides, ok bool) {
	varying := n.over.Varying()
	if len(varying) != 2 || !n.isPlainProduct() || p.matrixBytes(n, varying) <= kernel.ResidentBytes {
		return s, false
	}
	call, loops := p.kernelOf(n)
	if s = (sides{varying[0], varying[1]}); !loops.rows.axes.Has(s.width.Axis) {
		s.height, s.width = s.width, s.height
	}
	return s, loops.rows.axes.Has(s.width.Axis) && call.Kernel.Window().Slide == 0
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

// hasGaps reports whether the rows of some operand of n do not lie end to end, even if their pitch follows the call.
func (m Machine) hasGaps(n *nest, s sides) bool {
	return slices.ContainsFunc(n.operands(), func(a access) bool {
		return !m.placement(a.layout).pitches.seenBy(a).joins(m.address(a), s.height.Axis, s.width)
	})
}

// narrowCalls is the condition under which a chain had best go in taller strips. It takes a large product whose tiles can span their rows.
func (s splitter) narrowCalls(c striping) shapes.Extent {
	var width shapes.Extent
	bytes := 0
	for _, l := range c.members {
		sides, ok := s.sidesOf(l.nest)
		if ok && sides.height.Axis == l.axis && c.size < min(fullRows, tallSize(c)) && !s.hasGaps(l.nest, sides) {
			width, bytes = cmp.Or(width, sides.width.Size), bytes+s.matrixBytes(l.nest, graph.NewShape(sides.height, sides.width))
		}
	}
	switch {
	case bytes == 0:
		return shapes.Of(0)
	case bytes > kernel.NearBytes: // each strip fetches them from afar, as for one of a batch of short texts
		return width.IsAtLeast(shapes.Of(max(fullRows, farRows/c.size))).Not()
	}
	return width.IsAtLeast(shapes.Of(fullRows)).Not() // a row fills no tile
}

func tallSize(c striping) int { return min(2*fullRows, c.extent.Max()/2) }

// except is c in the calls in which a condition does not hold.
func (c striping) except(condition shapes.Extent) striping {
	c.members = slices.Clone(c.members)
	for i, l := range c.members {
		c.members[i].nest = l.except(condition)
	}
	return c
}

func (p *scheduler) flattenNarrowProducts() { p.top.expand(p.withFlatForm) }

// withFlatForm is n between copies that close the gaps in its pictures, and then n for the other calls. It is nil if no call would gain.
func (p *scheduler) withFlatForm(n *nest, in *block) (steps []step) {
	s, ok := p.sidesOf(n)
	if !ok || !p.hasGaps(n, s) {
		return nil
	}
	gains := shapes.All(s.isNarrow(), s.height.Size.IsAtLeast(shapes.Of(2)))
	product, cost := n.except(gains.Not()), 0.0
	product.over, product.offRows = n.over.Resized(s.width.Axis, s.narrowWidth()), graph.Shape{s.height}
	if !gains.Varies() || product.checkBounds(in) != nil { // over a vast range, that of a narrow width may be past proving
		return nil
	}
	steps = []step{{nest: product}}
	for i, a := range n.operands() {
		if a.at.Uses(s.height.Axis)+a.at.Uses(s.width.Axis) == 0 {
			continue
		}
		flat, copier := p.flatCopy(product, i)
		copier.vectorization, copier.unless = p.pricer(copier, in).cheapest().vectorization, product.unless
		if cost += p.workOf(copier); i < len(n.writes) {
			product.writes[i], steps = write{access: flat, expr: n.writes[i].expr}, append(steps, step{nest: copier})
		} else {
			product.reads[i-len(n.writes)], steps = flat, slices.Insert(steps, 0, step{nest: copier})
		}
	}
	if cost > mostCopying*p.workOf(product) {
		return nil
	}
	return append(steps, step{nest: n.except(gains)})
}

// flatCopy holds an operand as n sees it, with all that one place reads together. There is room for any taps that a call leaves out.
func (p *scheduler) flatCopy(n *nest, operand int) (flat access, copier *nest) {
	flat, copier = p.repack(n, operand, n.vectorization)
	at := p.address(n.operands()[operand])
	for _, d := range n.terms.Where(flat.shape.Has) {
		flat.shape = flat.shape.Resized(d.Axis, shapes.Of(d.Size.Max()))
		if !flat.shape.Has(n.lanes) && at.Stride(d.Axis) == 1 {
			flat.inner = d.Axis
		}
	}
	return flat, copier
}
