package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// ScaleSmallerFactors returns the new form of each root. A Jacobian of two layers is A·diag(s)·B, and each mode
// scales the matrix that it meets first. This scales the smaller one, so that neither mode is the slower for that.
func ScaleSmallerFactors(g *graph.Graph, roots ...*graph.Value) []*graph.Value {
	order, uses := graph.Order(roots...), map[*graph.Value]int{}
	for _, v := range order {
		for _, from := range graph.Sources(v) {
			uses[from]++
		}
	}
	for _, root := range roots {
		uses[root]++
	}
	reordered := map[*graph.Value][]*graph.Value{}
	for _, v := range order {
		if v.Op == graph.Sum && v.Label.Derivative {
			if factors := matrixLast(v.Args[0], uses); factors != nil {
				reordered[v] = factors
			}
		}
	}
	if len(reordered) == 0 {
		return roots
	}
	made := map[*graph.Value]*graph.Value{}
	return rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		if factors := reordered[v]; factors != nil {
			args[0] = g.Const(1)
			for _, f := range factors {
				args[0] = g.Mul(args[0], made[f])
			}
		}
		made[v] = g.Rebuild(v, args)
		return made[v]
	})
}

// matrixLast lists the factors of a product from the smallest. It is nil unless the largest is a matrix
// of weights that is scaled on the way, and the others together are much smaller.
func matrixLast(product *graph.Value, uses map[*graph.Value]int) []*graph.Value {
	factors := factorsOf(product, uses)
	slices.SortStableFunc(factors, func(a, b *graph.Value) int { return a.Shape.Len() - b.Shape.Len() })
	matrix, others := factors[len(factors)-1], graph.Shape(nil)
	for _, f := range factors[:len(factors)-1] {
		others = others.Union(f.Shape)
	}
	if len(factors) < 3 || tensorOf(matrix).Op != graph.Read || slices.Contains(product.Args, matrix) || 2*others.Len() > matrix.Shape.Len() {
		return nil
	}
	return factors
}

// factorsOf takes apart the products that nothing else needs.
func factorsOf(v *graph.Value, uses map[*graph.Value]int) []*graph.Value {
	if v.Op != graph.Mul || uses[v] > 1 {
		return []*graph.Value{v}
	}
	return append(factorsOf(v.Args[0], uses), factorsOf(v.Args[1], uses)...)
}

// ScaleSums returns the new form of each root. Where a tensor scales the weights of a sum, as that of a quantised
// matrix does, it scales the sum instead. A call then does not go through the weights twice.
func ScaleSums(g *graph.Graph, weights Weights, roots ...*graph.Value) []*graph.Value {
	if !slices.ContainsFunc(graph.Order(roots...), func(v *graph.Value) bool { return weights.scaledTerm(v) != nil }) {
		return roots
	}
	return rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		v = g.Rebuild(v, args)
		if t := weights.scaledTerm(v); t != nil {
			return g.Mul(g.Sum(v.Over, g.Mul(t.data, t.levels)), t.scale)
		}
		return v
	})
}

// scaledTerm is data·(levels·scale), where all terms of a sum share the scale.
type scaledTerm struct{ data, levels, scale *graph.Value }

// scaledTerm is nil unless v sums such terms, whose scale is a tensor.
func (w Weights) scaledTerm(v *graph.Value) *scaledTerm {
	if v.Op != graph.Sum || v.Args[0].Op != graph.Mul {
		return nil
	}
	for i, scaled := range v.Args[0].Args {
		for k, scale := range scaled.Args {
			if scaled.Op == graph.Mul && w.Values[tensorOf(scale).Name] != nil && len(scale.Shape.Where(v.Over.Has)) == 0 {
				return &scaledTerm{v.Args[0].Args[1-i], scaled.Args[1-k], scale}
			}
		}
	}
	return nil
}
