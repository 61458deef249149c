package algebra

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// This file has the rules of Reorder that save work on each score of an attention.

// findScores marks the sums of products that are divided by a number on their way to an exponential. A reciprocal may do
// for those. Any other quotient may have to be exact, as for a rounding.
func (r reorderer) findScores(v *graph.Value, depth int) {
	const mostSteps = 6 // a mask or two, and the subtraction of the largest
	switch v.Op {
	case graph.Div:
		by := math.Abs(v.Args[1].Number)
		r.scores[v] = v.Args[1].Op == graph.Const && by >= 1 && by < 1<<20 && isSumOfProducts(tensorOf(v.Args[0]))
	case graph.Add, graph.Sub, graph.IfEqual, graph.IfLess, graph.View:
		for _, arg := range v.Args {
			if depth < mostSteps && arg.Shape.Len() >= v.Shape.Len() {
				r.findScores(arg, depth+1)
			}
		}
	default:
	}
}

// normalizeLast is a sum that is weighted by a softmax, with the softmax's divisor taken out of it. It is nil for any other.
func (r reorderer) normalizeLast(sum *graph.Value) *graph.Value {
	for i, weights := range sum.Args[0].Args {
		factors := r.factorsOf(weights)
		if len(factors) != 2 || r.uses[sum.Args[0]] > 1 || sum.Over.Count().Min() < 1 {
			continue
		}
		if tensorOf(factors[0]).Op != graph.Exp {
			slices.Reverse(factors)
		}
		if e, scale := factors[0], factors[1]; isSoftmaxTerm(tensorOf(e)) && !variesAlong(scale, sum.Over) {
			return r.Mul(r.Sum(sum.Over, r.Mul(e, sum.Args[0].Args[1-i])), scale)
		}
	}
	return nil
}

// isSoftmaxTerm reports whether v is the exponential of how far elements lie below their largest. That is at most 1,
// while any other might overflow without its scale.
func isSoftmaxTerm(v *graph.Value) bool {
	if v.Op != graph.Exp || v.Args[0].Op != graph.IfEqual {
		return false
	}
	x, largest, difference := v.Args[0].Args[0], v.Args[0].Args[1], v.Args[0].Args[3]
	return largest.Op == graph.Maximum && largest.Args[0] == x && v.Args[0].Args[2].Is(0) &&
		difference.Op == graph.Sub && slices.Equal(difference.Args, []*graph.Value{x, largest})
}
