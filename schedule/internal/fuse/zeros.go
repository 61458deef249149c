package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A product with a lone row waits for its matrix. After a ReLU about half of that row is zero, and the matrix's
// rows for those terms need not be fetched.

// findRectified marks the buffers that hold the results of a ReLU, perhaps capped, scaled or copied.
func (p *scheduler) findRectified() {
	for n := range p.top.nests() {
		rectified := make([]bool, len(n.exprs))
		for i, e := range n.exprs {
			switch e.Op {
			case graph.Read:
				rectified[i] = n.reads[e.Operand].rectified
			case graph.Max:
				rectified[i] = slices.ContainsFunc(e.Args, func(arg int) bool { return n.exprs[arg].Op == graph.Const && n.exprs[arg].Number == 0 })
			case graph.Min, graph.Mul:
				rectified[i] = rectified[e.Args[0]] || rectified[e.Args[1]]
			}
		}
		for _, w := range n.writes {
			w.rectified = w.rectified || rectified[w.expr]
		}
	}
}

// sparseFactor is the operand of n's kernel whose zeros it may skip, or -1. That is a rectified row, which it multiplies by finite weights.
func (m Machine) sparseFactor(n *nest, k *kernel.Kernel) int {
	if n.unless.Varies() { // the form for the other calls gains more by a packed matrix
		return -1
	}
	factors := n.factors()
	for i, row := range factors {
		o := k.Operands[len(n.writes)+row]
		if n.reads[row].rectified && n.reads[factors[1-i]].region.Finite && m.isLargeLoneRow(k) &&
			o.Type == graph.Real && o.Strides[kernel.Lanes] == 0 && o.Strides[kernel.Depth] == 1 {
			return len(n.writes) + row
		}
	}
	return -1
}

// isLargeLoneRow reports whether each matrix of k serves one row of sums, and they are too large for the first-level cache.
func (m Machine) isLargeLoneRow(k *kernel.Kernel) bool {
	shared, _ := k.PlanesByMatrix()
	return k.Form == kernel.Across && k.Extent[kernel.Rows] == 1 && len(shared) == 0 && k.Folds == 0 && len(k.Varying) == 0 &&
		k.Extent[kernel.Lanes] >= 2*m.Lanes && k.Extent[kernel.Depth] >= sparseTerms && k.Work() > kernel.ResidentBytes/m.Bytes
}
