package algebra

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Folding is a value that depends on the weights alone, and the array that takes its place.
// Both have the same elements in row-major order.
type Folding struct{ Value, Read *graph.Value }

const (
	// A value that is many times what it is made from, as an outer product is, costs less to make than to load.
	mostGrowth = 4
	// A table of fewElements may as well stay in the source.
	fewElements = 64
)

// Fold returns the new form of each root, in which arrays stand for what can be worked out from the weights.
func Fold(g *graph.Graph, weights map[string][]float64, roots ...*graph.Value) (results []*graph.Value, folds []Folding) {
	order := graph.Order(roots...)
	sources := knownValues(order, weights)
	stored := map[*graph.Value]*graph.Value{}
	var store func(v *graph.Value) *graph.Value
	store = func(v *graph.Value) *graph.Value {
		switch {
		case stored[v] != nil:
		case v.Op.Class() == graph.Leaf && len(v.Numbers) <= fewElements:
			return v
		case v.Op == graph.View || v.Shape.Len() > mostGrowth*sources[v]:
			args := make([]*graph.Value, len(v.Args))
			for i, arg := range v.Args {
				args[i] = store(arg)
			}
			stored[v] = g.Rebuild(v, args)
		default:
			var read *graph.Value
			read, stored[v] = arrayFor(g, fmt.Sprint("fold ", len(folds)+1), v.Shape)
			folds = append(folds, Folding{v, read})
		}
		return stored[v]
	}
	made := g.Rewrite(order, func(v *graph.Value, args []*graph.Value) *graph.Value {
		if sources[v] > 0 {
			return v
		}
		for i, arg := range v.Args {
			if sources[arg] > 0 {
				args[i] = store(arg)
			}
		}
		return g.Rebuild(v, args)
	})
	for _, root := range roots {
		if sources[root] > 0 {
			made[root] = store(root)
		}
		results = append(results, made[root])
	}
	return results, folds
}

// knownValues finds those that follow from the weights by exact operations, so that every machine gets the same.
// For each it gives the length of the largest array that it is made from.
func knownValues(order []*graph.Value, weights map[string][]float64) (sources map[*graph.Value]int) {
	sources = map[*graph.Value]int{}
	isUnknown := func(v *graph.Value) bool { return sources[v] == 0 }
	for _, v := range order {
		switch {
		case v.Op == graph.Read && weights[v.Name] == nil, v.Op == graph.Carry, !v.Op.IsExact(), dependsOnSizes(v):
		case v.Op.Class() == graph.Leaf:
			sources[v] = max(v.Shape.Len(), fewElements)
		case !slices.ContainsFunc(v.Args, isUnknown):
			for _, arg := range v.Args {
				sources[v] = max(sources[v], sources[arg])
			}
		}
	}
	return sources
}

func dependsOnSizes(v *graph.Value) bool {
	return v.Shape.Varies() || v.Over.Varies() || slices.ContainsFunc(v.Maps, func(m graph.Map) bool {
		return m.Over.Varies() || slices.ContainsFunc(m.To, func(at graph.Coordinate) bool { return at.Offset.Varies() })
	})
}

// arrayFor reads an array with axes as a tensor has them, and gives it those of a shape.
func arrayFor(g *graph.Graph, name string, shape graph.Shape) (read, renamed *graph.Value) {
	var sizes shapes.Shape
	for _, d := range shape {
		sizes = append(sizes, d.Size)
	}
	read, m := g.Read(name, graph.Features(sizes...)), graph.Map{Over: shape}
	for i, d := range read.Shape {
		m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: graph.Along(shape[i].Axis)})
	}
	return read, g.View(read, m)
}
