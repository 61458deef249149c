package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A sparse matrix goes in sliced ELLPACK form: its units are sorted by how many links they have, and cut into
// slices. Each slice is a table of weights and one of sources, with as many rows as its first unit has links.

// SkipAbsentLinks returns the new form of each root, in which a vector's product with one of the given
// matrices gathers only the sources whose weights are not zero, where that is faster with registers of so many lanes.
func SkipAbsentLinks(g *graph.Graph, matrices map[string][]float64, lanes int, roots ...*graph.Value) (results []*graph.Value, skips bool) {
	if len(matrices) == 0 {
		return roots, false
	}
	results = rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		v = g.Rebuild(v, args)
		if product := sparseProductOf(v, matrices); product != nil {
			if cut := product.slices(lanes); product.paysToSkip(cut, lanes) {
				skips = true
				return product.gathered(g, cut)
			}
		}
		return v
	})
	return results, skips
}

// sparseProduct is a matrix times a vector.
type sparseProduct struct {
	vector         *graph.Value
	units, sources graph.Dim
	links          [][]link // of each unit
}

type link struct {
	source int
	weight float64
}

// sparseProductOf is nil if v is anything else.
func sparseProductOf(v *graph.Value, matrices map[string][]float64) *sparseProduct {
	if v.Op != graph.Sum || v.Args[0].Op != graph.Mul || len(v.Shape) != 1 || len(v.Over) != 1 || v.Args[0].Shape.Varies() {
		return nil
	}
	factors := v.Args[0].Args
	for i, matrix := range factors {
		if vector := factors[1-i]; matrices[tensorOf(matrix).Name] != nil && len(matrix.Shape) == 2 && slices.Equal(vector.Shape, v.Over) {
			p := &sparseProduct{vector: vector, units: v.Shape[0], sources: v.Over[0], links: make([][]link, v.Shape.Len())}
			weights, at := graph.Evaluate(matrices, matrix).Numbers(matrix, matrix.Shape), matrix.Shape.Flat()
			for unit := range p.links {
				for source := range v.Over.Len() {
					if weight := weights[unit*at.Stride(p.units.Axis)+source*at.Stride(p.sources.Axis)]; weight != 0 {
						p.links[unit] = append(p.links[unit], link{source, weight})
					}
				}
			}
			return p
		}
	}
	return nil
}

// slices sorts the units by falling number of links. A slice is whole registers, and ends where a quarter of the next would be padding.
func (p *sparseProduct) slices(lanes int) (cut [][]int) {
	units := make([]int, len(p.links))
	for i := range units {
		units[i] = i
	}
	slices.SortStableFunc(units, func(a, b int) int { return len(p.links[b]) - len(p.links[a]) })
	for len(units) > 0 {
		end := min(lanes, len(units))
		for end < len(units) && 4*len(p.links[units[end]]) >= 3*len(p.links[units[0]]) {
			end = min(end+lanes, len(units))
		}
		cut, units = append(cut, units[:end]), units[end:]
	}
	return cut
}

// paysToSkip compares, in cycles, the gathers with a dense product.
func (p *sparseProduct) paysToSkip(cut [][]int, lanes int) bool {
	const perGather, perSlice, registerBytes = 1.25, 20, 64
	dense, gathers := len(p.links)*p.sources.Size.Int()/lanes, len(p.links)
	if dense*registerBytes > kernel.CachedBytes { // a register then takes two cycles to load
		dense *= 2
	}
	for _, units := range cut {
		gathers += (len(units) + -len(units)&(lanes-1)) * len(p.links[units[0]])
	}
	return int(perGather*float64(gathers))+perSlice*len(cut) < dense
}

// gathered works out the slices, and puts the units back in their order.
func (p *sparseProduct) gathered(g *graph.Graph, cut [][]int) *graph.Value {
	sorted, places := g.NewAxis(graph.Inner, p.units.Size), make([]float64, len(p.links))
	var sizes shapes.Shape
	var sums []*graph.Value
	for _, units := range cut {
		sizes, sums = append(sizes, shapes.Of(len(units))), append(sums, p.sum(g, units, sorted.Axis))
	}
	for place, unit := range slices.Concat(cut...) {
		places[unit] = float64(place)
	}
	return g.GatherWithin(g.Concat(sorted.Axis, sizes, sums...), sorted, g.Table(graph.NewShape(p.units), places))
}

// sum is the product for one slice, along an axis.
func (p *sparseProduct) sum(g *graph.Graph, units []int, along graph.Axis) *graph.Value {
	most := len(p.links[units[0]])
	if most == 0 {
		return g.Const(0)
	}
	members, terms := graph.Dim{Axis: along, Size: shapes.Of(len(units))}, g.NewAxis(graph.Inner, shapes.Of(most))
	column := func(field func(link) float64) *graph.Value {
		return table(g, members, terms, func(member, term int) float64 {
			if links := p.links[units[member]]; term < len(links) {
				return field(links[term])
			}
			return 0
		})
	}
	weights, sources := column(func(l link) float64 { return l.weight }), column(func(l link) float64 { return float64(l.source) })
	return g.Sum(graph.NewShape(terms), g.Mul(weights, g.GatherWithin(p.vector, p.sources, sources)))
}
