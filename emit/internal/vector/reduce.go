package vector

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// reduce folds the terms of each cell into its start, which may be nil. The registers lie along
// Lanes, or along Depth: then each lane gets a share of the terms.
func (c *coder) reduce(cells []cell, starts bundle, along kernel.Axis) bundle {
	r := &reduction{coder: c, cells: cells, along: along, stride: 1}
	if along == kernel.Depth {
		r.stride = cells[0].n
	}
	r.ways = c.splitWays(len(cells), c.Count(c.Terms()...)/r.stride)
	if r.sums = slices.Concat(starts, make(bundle, (r.ways-1)*len(cells))); c.skipsZeros() {
		r.overNonzeros()
	} else {
		r.over(kernel.Depth + kernel.Axis(c.Folds))
	}
	c.pinned = 0
	for sums := r.sums; ; sums = sums[:len(sums)/2] {
		if len(sums) == len(cells) {
			return sums
		}
		for i, other := range sums[len(sums)/2:] {
			if other != nil {
				sums[i] = c.fold(other, sums[i])
			}
		}
	}
}

// reduction is the state of reduce.
type reduction struct {
	*coder
	cells  []cell
	along  kernel.Axis
	stride int // the terms along Depth that one step takes

	sums  bundle // for each way, those of all cells
	ways  int
	steps int // so far; they go to each way in turn
}

// over folds the terms along an axis, and along those within it.
func (r *reduction) over(a kernel.Axis) {
	extent, stride, inner := r.Extent[a], 1, 1
	if a == kernel.Depth {
		stride = r.stride
	} else {
		inner = ceilDiv(r.Extent[kernel.Depth], r.stride) * r.Count(r.Terms()[1:a-kernel.Depth]...)
	}
	straight := func(places int) {
		r.inRound = places
		if a == kernel.Depth && r.ways == 1 && r.slides() {
			r.foldSliding(places)
			return
		}
		for k := 0; k < places; k += stride {
			if a == kernel.Depth {
				r.foldTerms(r.sums[r.steps%r.ways*len(r.cells):][:len(r.cells)], r.cells, r.along, k, min(stride, places-k))
				r.steps++
				continue
			}
			r.move(a, k)
			r.over(a - 1)
			r.move(a, -k)
		}
	}
	round := stride * r.roundSteps(a, len(r.cells), inner, r.ways)
	if !r.Varies(a) && (extent < 2*round || r.unrolls) {
		straight(extent)
		return
	}
	widths := r.startAll(r.sums, r.cells)
	r.sums = r.hold(r.sums, widths)
	body := func(places int) {
		straight(places)
		r.sums = r.hold(r.sums, widths)
	}
	if r.Varies(a) {
		r.varyingTiles(a, stride, func(places int, _ bool) { body(places) })
		return
	}
	r.repeat(a, round, extent/round, func() {
		body(round)
		if a == kernel.Depth {
			r.scoutAfterTerms(round)
		}
	})
	if a == kernel.Depth {
		r.scoutAfterRun(extent / round * round)
	}
	straight(extent % round)
	r.move(a, extent%round-extent)
}

// fold takes a term, or some, into a sum. A NaN in either comes through.
func (c *coder) fold(term, sum *value) *value {
	step, _ := c.Exprs[c.Reduction()].Op.Fold()
	if step == graph.Max && !c.KeepsNaN && !c.termIsByte() { // the bits of a NaN stay one whatever joins them
		return c.apply(Or, c.apply(Max, sum, term), c.apply(Max, term, sum))
	}
	return c.apply(plain[step], term, sum)
}

func (c *coder) termIsByte() bool {
	term := c.Exprs[c.Exprs[c.Reduction()].Args[0]]
	return term.Op == graph.Read && c.elementBytes(c.Operands[term.Operand]) == 1
}

// startAll gives a start to the sums that have none, and returns the width of each.
func (c *coder) startAll(sums bundle, cells []cell) (widths []int) {
	_, neutral := c.Exprs[c.Reduction()].Op.Fold()
	for i := range sums {
		if sums[i] == nil {
			sums[i] = c.number(neutral)[0]
		}
		widths = append(widths, c.widthFor(cells[i%len(cells)].n))
	}
	return widths
}

// foldTerms takes the terms at one depth into the sums; along Depth, n of them.
func (c *coder) foldTerms(sums bundle, cells []cell, along kernel.Axis, depth, n int) {
	op := c.Exprs[c.Reduction()].Op
	_, neutral := op.Fold()
	term, partial := c.Exprs[c.Reduction()].Args[0], along == kernel.Depth && n*c.ElementBytes < c.widthFor(cells[0].n)
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i].point[kernel.Depth] = depth
		if along == kernel.Depth {
			cells[i].n = n
		}
	}
	if !c.slides() && !c.skipsZeros() {
		c.prefetchMatrix(cells, along)
	}
	c.prefetchNextPanel(cells)
	c.prefetchColumns(cells[0])
	size := c.bundleSize(len(sums))
	for i := 0; i < len(cells); i += size {
		end := min(i+size, len(cells))
		e, some := c.evaluator(cells[i:end], along), sums[i:end]
		e.exact = partial && op == graph.Sum && c.vanishes(term)
		if op == graph.Sum && c.isProduct(term) && some[0] != nil && (e.exact || !partial) {
			copy(some, e.fused(MulAdd, term, some))
			continue
		}
		if x := c.Exprs[term]; x.Op.MultipliesBytes() && some[0] != nil {
			copy(some, e.dotAdd(x, some))
			continue
		}
		terms := e.expr(term)
		for k, sum := range some {
			some[k] = terms.at(k)
			if partial && !e.exact {
				some[k] = c.keep(some[k], n, neutral)
			}
			if sum != nil {
				some[k] = c.fold(some[k], sum)
			}
		}
	}
}

// vanishes reports whether an expression is zero where all that it loads along Depth is.
func (c *coder) vanishes(i int) bool {
	switch e := c.Exprs[i]; e.Op {
	case graph.Read:
		return c.Operands[e.Operand].Strides[kernel.Depth] != 0 && !c.Operands[e.Operand].Type.IsNarrow()
	case graph.Mul, graph.Add, graph.Sub:
		return c.vanishes(e.Args[0]) && c.vanishes(e.Args[1])
	default:
		return false
	}
}
