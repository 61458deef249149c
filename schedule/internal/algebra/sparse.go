package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/ir/sparse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// SkipAbsentLinks returns the new form of each root, in which a vector's product with one of the given
// matrices gathers only the sources whose weights are not zero, where that is faster with registers of so many lanes.
func SkipAbsentLinks(g *graph.Graph, matrices map[string][]float64, lanes int, roots ...*graph.Value) (results []*graph.Value, skips bool) {
	if len(matrices) == 0 {
		return roots, false
	}
	results = rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		v = g.Rebuild(v, args)
		if product := sparseProductOf(v, matrices); product != nil {
			if cut := product.Slices(lanes); product.paysToSkip(cut, lanes) {
				skips = true
				return product.Times(g, product.vector, cut, product.units)
			}
		}
		return v
	})
	return results, skips
}

// sparseProduct is a matrix times a vector.
type sparseProduct struct {
	sparse.Matrix
	vector sparse.Vector
	units  graph.Dim
}

// sparseProductOf is nil if v is anything else.
func sparseProductOf(v *graph.Value, matrices map[string][]float64) *sparseProduct {
	if v.Op != graph.Sum || v.Args[0].Op != graph.Mul || len(v.Shape) != 1 || len(v.Over) != 1 || v.Args[0].Shape.Varies() {
		return nil
	}
	factors := v.Args[0].Args
	for i, matrix := range factors {
		if vector := factors[1-i]; matrices[tensorOf(matrix).Name] != nil && len(matrix.Shape) == 2 && slices.Equal(vector.Shape, v.Over) {
			p := &sparseProduct{sparse.Matrix{Rows: make([][]sparse.Link, v.Shape.Len())}, sparse.Vector{Value: vector, Along: v.Over[0]}, v.Shape[0]}
			weights, at := graph.Evaluate(matrices, matrix).Numbers(matrix, matrix.Shape), matrix.Shape.Flat()
			for unit := range p.Rows {
				for source := range v.Over.Len() {
					if weight := weights[unit*at.Stride(p.units.Axis)+source*at.Stride(p.vector.Along.Axis)]; weight != 0 {
						p.Rows[unit] = append(p.Rows[unit], sparse.Link{Source: int32(source), Weight: weight})
					}
				}
			}
			return p
		}
	}
	return nil
}

// paysToSkip compares, in cycles, the gathers with a dense product.
func (p *sparseProduct) paysToSkip(cut [][]int, lanes int) bool {
	const perGather, perSlice, registerBytes = 1.25, 20, 64
	dense, gathers := len(p.Rows)*p.vector.Along.Size.Int()/lanes, len(p.Rows)
	if dense*registerBytes > kernel.CachedBytes { // a register then takes two cycles to load
		dense *= 2
	}
	for _, units := range cut {
		gathers += (len(units) + -len(units)&(lanes-1)) * len(p.Rows[units[0]])
	}
	return int(perGather*float64(gathers))+perSlice*len(cut) < dense
}
