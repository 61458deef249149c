package cost

import (
	"math/big"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
)

// byGraph differentiates the lowered network, and counts on the result.
type byGraph struct{ d *desc.Description }

func (c byGraph) pure(p desc.Product) (forward, reverse *big.Int) {
	m := ir.Lower(c.d)
	g, sources, result := m.Graph, []*graph.Value{m.X}, m.Graph.Variable(m.Y, m.Target.Shape)
	if p != desc.GenJacobianX {
		sources = nil
		for _, t := range c.d.Tensors() {
			if !t.Frozen {
				sources = append(sources, m.Weights[t.Name()])
			}
		}
	}
	if p == desc.GenGradient {
		result = m.Loss
	}
	results, steps := []*graph.Value{result}, int64(1)
	forwardSeeds, directions := identities(g, sources)
	reverseSeeds, _ := identities(g, results)
	if p == desc.GenGradient { // each step of a window also hands a derivative on through the states
		for _, s := range m.States {
			forwardSeeds = append(forwardSeeds, autodiff.Seed{Of: s.Before, Derivative: g.Read("tangent of "+s.Name, s.Before.Shape.Union(directions))})
			after := g.Variable(s.After, s.Before.Shape)
			reverseSeeds = append(reverseSeeds, autodiff.Seed{Of: after, Derivative: g.Read("adjoint of "+s.Name, s.Before.Shape)})
			sources, results, steps = append(sources, s.Before), append(results, after), int64(max(c.d.Window, 1))
		}
	}
	own := ownWork(g, results)
	forward, reverse = chained(own, autodiff.Forward(g, forwardSeeds, results...)), chained(own, autodiff.Reverse(g, reverseSeeds, sources...))
	return forward.Mul(forward, big.NewInt(steps)), reverse.Mul(reverse, big.NewInt(steps))
}

// identities gives each element of some values a direction of its own.
func identities(g *graph.Graph, values []*graph.Value) (seeds []autodiff.Seed, directions graph.Shape) {
	count := 0
	for _, v := range values {
		count += v.Shape.Len()
	}
	axis, start := g.NewAxis(graph.Direction, shapes.Of(max(count, 1))), 0
	for _, v := range values {
		seeds = append(seeds, autodiff.Seed{Of: v, Derivative: autodiff.Identity(g, v.Shape, axis, v.Shape.Flat().Shifted(start))})
		start += v.Shape.Len()
	}
	return seeds, graph.NewShape(axis)
}

func (c byGraph) mixed(cut []*desc.Node) *big.Int {
	m := ir.LowerCut(c.d, cut)
	return chained(ownWork(m.Graph, []*graph.Value{m.Y}), []*graph.Value{autodiff.Through(m.Graph, m.Y, m.X, m.Cut)})
}

// ownWork marks the values of a network and the derivatives of its primitives, which every mode must make.
func ownWork(g *graph.Graph, results []*graph.Value) map[*graph.Value]bool {
	roots, own := slices.Clone(results), map[*graph.Value]bool{}
	for _, v := range graph.OrderBy(graph.Variables, results...) {
		if v.Op.Class() != graph.Movement {
			for i := range graph.Variables(v) {
				roots = append(roots, g.Partial(v, i))
			}
		}
	}
	for _, v := range graph.Order(roots...) {
		own[v] = true
	}
	return own
}

// chained counts the multiplications and additions that some derivatives take besides that work.
func chained(own map[*graph.Value]bool, derivatives []*graph.Value) *big.Int {
	total := new(big.Int)
	for _, v := range graph.Order(derivatives...) {
		if !own[v] && (v.Op.Class() != graph.Elementwise || v.Op == graph.Mul || v.Op == graph.Add || v.Op == graph.Sub) {
			total.Add(total, operations(v))
		}
	}
	return total
}

// operations counts the arithmetic that v itself takes.
func operations(v *graph.Value) *big.Int {
	each := int64(v.Shape.Len())
	switch {
	case v.Op.Class() == graph.Elementwise:
		return big.NewInt(each)
	case v.Op.Class() == graph.Reduction:
		return times(each, int64(v.Over.Len()-1))
	case v.Op == graph.Scatter:
		return times(each/int64(v.Along.Size.Max()), int64(v.Over.Len()))
	case v.Op == graph.Place && !v.Disjoint():
		return times(each/int64(v.Over.Len()), int64(v.Written()))
	}
	return new(big.Int)
}

// Work counts the arithmetic of each node, by its name, for one sample and one step. Any function,
// such as tanh, counts as one operation. What two nodes have in common counts for the first.
func Work(d *desc.Description) map[string]int64 {
	m := ir.Lower(d)
	roots, work := m.Prediction(), map[string]int64{}
	_, copies := m.Graph.Optimized(roots...)
	for i, v := range roots {
		roots[i] = copies[v]
	}
	for _, v := range graph.Order(roots...) {
		work[v.Label.Node] += operations(v).Int64()
	}
	return work
}
