package fuse

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Costs count instructions on half a register, of which the usual processor does two in a cycle.
const (
	callCost = 24
	// tileHalves is how many half registers hold the sums of a tile.
	tileHalves = 48
	// maxLightTerm is the most work in a term that leaves the registers to the sums.
	maxLightTerm = 2
	// usualShare is how much of its bound a size is taken to be, where that matters.
	usualShare = 0.25
)

// effort is the instructions of a nest or a kernel.
type effort struct {
	term, result int
	reduces      bool
	inTerm       []bool // by operand
}

func effortOf(k *kernel.Kernel, firstRead, operands int) *effort {
	e := &effort{inTerm: make([]bool, operands), reduces: k.Reduction() >= 0}
	e.term, e.result = k.Effort()
	for i, inTerm := range k.InTerm() {
		if x := k.Exprs[i]; x.Op == graph.Read && inTerm {
			e.inTerm[firstRead+x.Operand] = true
		} else if x.Op == graph.Read {
			e.result++
		}
	}
	return e
}

func (n *nest) effort() *effort {
	if n.tally == nil {
		k := &kernel.Kernel{Exprs: n.exprs, Stores: make([]kernel.Store, len(n.writes))}
		n.tally = effortOf(k, len(n.writes), len(n.writes)+len(n.reads))
	}
	return n.tally
}

// halves is how many half registers n elements take.
func (m Machine) halves(n int) int { return ceilDiv(n, m.Lanes/2) }

// cost estimates the time of one call of a kernel.
func (m Machine) cost(e *effort, o loopOrder) float64 {
	loaded := [...]span{kernel.Across: o.lanes, kernel.Dot: o.terms[0], kernel.Transpose: o.rows}[o.form]
	return max(m.unfilled(o.lanes), m.unfilled(loaded)) * m.costAtMost(e, o)
}

// unfilled is what it costs more that registers lie along a span. One that varies is priced at its most, but a usual call
// is shorter, ends in smaller tiles, and leaves half a register empty.
func (m Machine) unfilled(s span) float64 {
	const smallerTiles = 1.125
	if !s.varies {
		return 1
	}
	return smallerTiles + float64(m.Lanes/2)/(usualShare*float64(s.extent()))
}

func (m Machine) costAtMost(e *effort, o loopOrder) float64 {
	lanes, rows, planes := o.lanes.extent(), o.rows.extent(), 1.0
	for _, s := range o.planes {
		planes *= float64(s.extent())
	}
	if o.form == kernel.Transpose && !o.lanes.varies && kernel.Zips(lanes, o.rows.strides[0], min(rows, m.Lanes)) {
		return callCost + planes*float64(4*lanes*m.halves(rows)+4)
	}
	if o.form == kernel.Transpose {
		return callCost + planes*float64(3*(lanes*m.halves(rows)+rows*m.halves(lanes))+4)
	}
	row := float64(m.halves(lanes) * e.result)
	if e.reduces {
		row += m.termsCost(e, o)
	}
	return callCost + planes*(float64(rows)*row+4)
}

// leastCost is below that of n in a vectorization, whatever its operands' layouts.
func (m Machine) leastCost(n *nest, o vectorization) float64 {
	e, results := n.effort(), float64(n.over.Without(n.byID()).Len())
	each, terms := results/float64(m.Lanes/2), 0.0
	if o.lanes == noAxis {
		each = results
	}
	if e.reduces && o.form == kernel.Dot {
		terms = results / float64(m.Lanes/2) * float64(n.terms.Len())
	} else if e.reduces {
		terms = each * float64(n.terms.Len())
	}
	return callCost + each*float64(e.result) + terms*float64(e.term)
}

// termsCost is that of the reduction for one row of results.
func (m Machine) termsCost(e *effort, o loopOrder) float64 {
	lanes, depth, folds := o.lanes.extent(), o.terms[0].extent(), 1.0
	for _, s := range o.terms[1:] {
		folds *= float64(s.extent())
	}
	if o.form == kernel.Across {
		width := m.halves(lanes)
		return folds * float64(depth*width) * m.termCost(e, o, min(width, 8), tileHalves)
	}
	// Folding registers into one takes three instructions for each, and as many for each halving left.
	width := m.halves(min(depth, m.Lanes))
	halvings := bits.Len(uint(min(m.Padded(depth), m.Lanes) / min(m.Padded(lanes), m.Lanes) / 2))
	folding := 3 * (lanes*width + ceilDiv(lanes, m.Lanes)*halvings)
	const margin = 17.0 / 16 // a batch is faster by broadcasts
	return margin * (folds*float64(lanes*m.halves(depth))*m.termCost(e, o, min(lanes, 8), tileHalves/2) + float64(folding))
}

// termCost is that of one term of one sum, in a tile of the given width. Loads run beside the
// arithmetic, but not for nothing.
func (m Machine) termCost(e *effort, o loopOrder, width, registers int) float64 {
	rows := 1
	if e.term <= maxLightTerm {
		most := min(registers/width, 12)
		rows = ceilDiv(o.rows.extent(), ceilDiv(o.rows.extent(), most))
	}
	loads := 0
	for i, inTerm := range e.inTerm {
		n := 1
		if o.rows.strides[i] != 0 {
			n *= rows
		}
		if o.lanes.strides[i] != 0 {
			n *= width
		}
		if o.readsAgain(i) {
			n *= 2
		}
		if inTerm {
			loads += n
		}
	}
	return (math.Max(float64(rows*width*e.term), float64(loads)) + float64(loads)/4) / float64(rows*width)
}

// readsAgain reports whether each plane loads anew an operand of which a tile uses every element only once, as when the
// heads of an attention lie along the lanes. That comes from beyond the first-level cache.
func (o loopOrder) readsAgain(operand int) bool {
	return o.form == kernel.Across && o.lanes.strides[operand] != 0 && o.rows.strides[operand] != 0 && o.rows.varies &&
		slices.ContainsFunc(o.planes, func(s span) bool { return s.varies && s.strides[operand] == 0 })
}

// Cost estimates the time of some steps. For a batch, that is one tile.
func (m Machine) Cost(steps []kernel.Step) (cost float64) {
	for _, s := range steps {
		switch {
		case s.Loop != nil:
			cost += float64(s.Loop.Rounds()) * m.Cost(s.Loop.Body)
		case s.Kernel != nil:
			cost += m.kernelCost(s.Kernel)
		}
	}
	return cost
}

// CostAt is Cost at some sizes.
func (m Machine) CostAt(steps []kernel.Step, value func(shapes.Size) int) (cost float64) {
	for _, s := range steps {
		switch {
		case s.Loop != nil && s.Loop.ID != nil:
			cost += m.CostAt(s.Loop.Body, value)
		case s.Loop != nil:
			cost += float64(s.Loop.End.Minus(s.Loop.Start).CeilDiv(s.Loop.Step).At(value)) * m.CostAt(s.Loop.Body, value)
		case s.Kernel != nil:
			k := *s.Kernel
			k.Extent = slices.Clone(k.Extent)
			for i, a := range k.Varying {
				k.Extent[a] = max(1, s.Lengths[i].At(value))
			}
			cost += m.kernelCost(&k)
		}
	}
	return cost
}

func (m Machine) kernelCost(k *kernel.Kernel) float64 {
	spans := make([]span, len(k.Extent))
	for a, extent := range k.Extent {
		spans[a].axes = graph.Features(shapes.Of(extent))
		for _, operand := range k.Operands {
			spans[a].strides = append(spans[a].strides, operand.Strides[a])
		}
	}
	planes := int(kernel.Depth) + 1 + k.Folds
	return m.cost(effortOf(k, 0, len(k.Operands)), loopOrder{k.Form, spans[kernel.Lanes], spans[kernel.Rows], spans[kernel.Depth:planes], spans[planes:]})
}
