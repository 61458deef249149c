package vector

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// reduce folds the terms of each cell into its start, which may be nil. The registers lie along
// Lanes, or along Depth: then each lane gets a share of the terms.
func (c *coder) reduce(cells []cell, starts bundle, along kernel.Axis) bundle {
	stride := 1
	if along == kernel.Depth {
		stride = cells[0].n
	}
	depth := c.Extent[kernel.Depth]
	ways, unroll := c.depthPlan(len(cells), depth/stride)
	sums := slices.Concat(starts, make(bundle, (ways-1)*len(cells)))
	steps := func(places int) {
		for k := 0; k < places; k += stride {
			way := sums[k/stride%ways*len(cells):][:len(cells)]
			c.foldTerms(way, cells, along, k, min(stride, places-k))
		}
	}
	if round := unroll * stride; c.Dynamic == kernel.Depth || depth >= 2*round && !c.unrolls {
		widths := c.startAll(sums, cells)
		sums = c.hold(sums, widths)
		body := func() {
			steps(round)
			sums = c.hold(sums, widths)
		}
		if c.Dynamic == kernel.Depth {
			c.dynamicTiles(kernel.Depth, 1, func(int, bool) { body() })
		} else {
			c.repeat(kernel.Depth, round, depth/round, body)
			steps(depth % round)
			c.move(kernel.Depth, depth%round-depth)
		}
		c.pinned = 0
	} else {
		steps(depth)
	}
	for ; ways > 1; ways /= 2 {
		half := len(sums) / 2
		sums = c.each(c.foldOp(), sums[half:], sums[:half])
	}
	return sums
}

func (c *coder) foldOp() Op {
	step, _ := c.Exprs[c.Reduction()].Op.Fold()
	return plain[step]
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
	reduction := c.Exprs[c.Reduction()]
	_, neutral := reduction.Op.Fold()
	term, partial := reduction.Args[0], along == kernel.Depth && n*c.ElementBytes < c.widthFor(cells[0].n)
	cells = slices.Clone(cells)
	for i := range cells {
		if cells[i].point[kernel.Depth] = depth; along == kernel.Depth {
			cells[i].n = n
		}
	}
	size := c.bundleSize(len(sums))
	for i := 0; i < len(cells); i += size {
		end := min(i+size, len(cells))
		e, some := c.evaluator(cells[i:end], along), sums[i:end]
		e.exact = partial && reduction.Op == graph.Sum && c.vanishes(term)
		if reduction.Op == graph.Sum && c.isProduct(term) && some[0] != nil && (e.exact || !partial) {
			copy(some, e.fused(MulAdd, term, some))
			continue
		}
		terms := e.expr(term)
		for k, sum := range some {
			if some[k] = terms.at(k); partial && !e.exact {
				some[k] = c.keep(some[k], n, neutral)
			}
			if sum != nil {
				some[k] = c.apply(c.foldOp(), some[k], sum)
			}
		}
	}
}

// vanishes reports whether an expression is zero where all that it loads along Depth is.
func (c *coder) vanishes(i int) bool {
	switch e := c.Exprs[i]; e.Op {
	case graph.Read:
		return c.Operands[e.Operand].Strides[kernel.Depth] != 0
	case graph.Mul, graph.Add, graph.Sub:
		return c.vanishes(e.Args[0]) && c.vanishes(e.Args[1])
	default:
		return false
	}
}
