package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file takes a nest apart at its reduction.

// reductionAt is its index among the expressions, or -1.
func (n *nest) reductionAt() int { return (&kernel.Kernel{Exprs: n.exprs}).Reduction() }

// factors are the two reads whose products n sums, or nil if it does anything else.
func (n *nest) factors() (reads []int) {
	at := n.reductionAt()
	if at < 0 || n.exprs[at].Op != graph.Sum {
		return nil
	}
	term := n.exprs[n.exprs[at].Args[0]]
	for _, arg := range term.Args {
		if term.Op != graph.Mul || n.exprs[arg].Op != graph.Read {
			return nil
		}
		reads = append(reads, n.exprs[arg].Operand)
	}
	return reads
}

// reduction is a nest with just that of n as its last expression, and no writes.
func (n *nest) reduction() *nest {
	part := &nest{label: n.label, over: n.over, terms: n.terms, unless: n.unless, vectorization: n.vectorization}
	part.take(n, n.reductionAt(), map[int]int{})
	return part
}

// withSumFrom is a copy of n that adds an array to its sum.
func (n *nest) withSumFrom(start access) *nest {
	other := n.reduction()
	sum := len(other.exprs) - 1
	return other.finishedAs(n, other.add(kernel.Expr{Op: graph.Add, Args: []int{sum, other.read(start)}}))
}

// withoutTerms is a copy of n whose sum is zero.
func (n *nest) withoutTerms() *nest {
	other := &nest{label: n.label, over: n.over, unless: n.unless, vectorization: vectorization{form: kernel.Across, lanes: n.lanes}}
	return other.finishedAs(n, other.add(kernel.Expr{Op: graph.Const}))
}

// finishedAs has n do with one of its expressions all that another nest does with its reduction.
func (n *nest) finishedAs(other *nest, total int) *nest {
	taken := map[int]int{other.reductionAt(): total}
	for _, w := range other.writes {
		w.expr = n.take(other, w.expr, taken)
		n.writes = append(n.writes, w)
	}
	return n
}

// take adds an expression of another nest to n, with all that it needs but what has been taken. It returns its new index.
func (n *nest) take(from *nest, expr int, taken map[int]int) int {
	if _, isTaken := taken[expr]; isTaken {
		return taken[expr]
	}
	e := from.exprs[expr]
	e.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		e.Args[i] = n.take(from, arg, taken)
	}
	if e.Op == graph.Read {
		taken[expr] = n.read(from.reads[e.Operand])
	} else {
		taken[expr] = n.add(e)
	}
	return taken[expr]
}
