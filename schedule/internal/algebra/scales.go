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
