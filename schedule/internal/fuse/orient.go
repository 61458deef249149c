package fuse

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// orientation is how a nest meets the lanes of a register.
type orientation struct {
	form  kernel.Form
	lanes graph.Axis // NoAxis to give results one at a time
}

// axisOf is the axis along which r is loaded.
func (o orientation) axisOf(n *nest, r read) graph.Axis {
	if o.form == kernel.Dot && r.inTerm {
		return n.depth
	}
	return o.lanes
}

const impossible = math.MaxInt / 16 // a sum of several must not overflow

// orient picks the cheapest way to run n, counting the copies that it needs.
func (b *block) orient(n *nest) orientation {
	var choices []orientation
	for _, a := range append(n.results().Axes(), graph.NoAxis) {
		if b.isDynamic(a) || a == graph.NoAxis && len(n.results().Axes()) > 2 {
			continue
		}
		choices = append(choices, orientation{kernel.Across, a})
		if b.Lanes > 1 && n.depth != graph.NoAxis && !b.isDynamic(n.depth) {
			choices = append(choices, orientation{kernel.Dot, a})
		}
	}
	price := b.price
	if b.Lanes == 1 {
		price = scattering
	}
	return slices.MinFunc(choices, func(o, p orientation) int { return cmp.Compare(price(n, o), price(n, p)) })
}

func (b *block) isDynamic(a graph.Axis) bool { return a == graph.Row && b.tile.dynamic }

func (b *block) price(n *nest, o orientation) int {
	k, _ := b.outline(n, o)
	price := b.costOf(&k)
	if o.lanes != graph.Unit && n.results()[graph.Unit] > 1 && slices.ContainsFunc(n.writes, write.isUnplaced) {
		price += price / 16 // most readers want their units contiguous
	}
	for _, r := range n.reads {
		if a := o.axisOf(n, r); !r.facing(a).fits(a) {
			price += b.priceOfCopy(r.place, r.span(n.extent), a)
		}
	}
	for _, w := range n.writes {
		if !w.fits(o.lanes) {
			price += b.costOfCopy(w.place, n.results(), o.lanes)
		}
	}
	return price
}

// scattering counts the elements that portable code would not find next to the one before.
func scattering(n *nest, o orientation) (count int) {
	if o.lanes == graph.NoAxis {
		return impossible
	}
	for _, r := range n.reads {
		if !r.fits(o.lanes) {
			count += r.span(n.extent).Len()
		}
	}
	for _, w := range n.writes {
		if !w.fits(o.lanes) {
			count += n.results().Len()
		}
	}
	return count
}

// outline is n's kernel without its operands, and the axis of n that plays each part in it.
func (b *block) outline(n *nest, o orientation) (kernel.Kernel, [kernel.NumAxes]graph.Axis) {
	rest := slices.DeleteFunc(n.results().Axes(), func(a graph.Axis) bool { return a == o.lanes })
	slices.SortStableFunc(rest, func(x, y graph.Axis) int { // so that stores go forwards through memory
		return cmp.Compare(n.writes[0].strides[x], n.writes[0].strides[y])
	})
	rest = append(rest, graph.NoAxis, graph.NoAxis)
	if b.isDynamic(rest[1]) {
		rest[0], rest[1] = rest[1], rest[0]
	}
	axes := [...]graph.Axis{kernel.Lanes: o.lanes, kernel.Rows: rest[0], kernel.Planes: rest[1], kernel.Depth: n.depth}
	k := kernel.Kernel{Form: o.form, Dynamic: kernel.NoAxis, Exprs: n.exprs, Stores: make([]kernel.Store, len(n.writes))}
	for role, a := range axes {
		if k.Extent[role] = 1; a != graph.NoAxis {
			k.Extent[role] = n.extent[a]
		}
		if b.isDynamic(a) && k.Extent[role] > 1 {
			k.Dynamic = kernel.Axis(role)
		}
	}
	return k, axes
}

// costOf estimates the instructions that k takes.
func (m Machine) costOf(k *kernel.Kernel) int {
	lanes, depth := k.Extent[kernel.Lanes], k.Extent[kernel.Depth]
	rows := k.Extent[kernel.Rows] * k.Extent[kernel.Planes]
	if k.Form == kernel.Transpose {
		return m.costOfTranspose(lanes, rows)
	}
	term, result := k.Effort()
	vectors := ceilDiv(lanes, m.Lanes)
	switch {
	case k.Reduction() < 0:
		return rows * vectors * result
	case k.Form == kernel.Across:
		return rows * vectors * (depth*term + result)
	default: // folding registers into one takes two instructions for each, and for each halving left
		halvings := bits.Len(uint(min(m.Padded(depth), m.Lanes) / min(m.Padded(lanes), m.Lanes) / 2))
		return rows * (lanes*(ceilDiv(depth, m.Lanes)*term+2) + vectors*(result+2*halvings))
	}
}

func (m Machine) costOfTranspose(a, b int) int {
	return 3 * (a*ceilDiv(b, m.Lanes) + b*ceilDiv(a, m.Lanes))
}
