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

// Tensor is the one that f holds whole, packed or not, and what has been subtracted from its elements. It is nil if f is anything else.
func (f Folding) Tensor() (read *graph.Value, origin float64) {
	read = f.Value
	if read.Op == graph.Pack {
		read = read.Args[0]
		if read.Op == graph.Sub && read.Args[1].Op == graph.Const {
			read, origin = read.Args[0], read.Args[1].Number
		}
	}
	if read.Op != graph.Read {
		return nil, 0
	}
	return read, origin
}

// InValue turns a function of the axes of Read into one of those of Value.
func (f Folding) InValue(x graph.Index) graph.Index {
	var renaming graph.Coordinates
	for i, d := range f.Read.Shape {
		renaming = append(renaming, graph.Coordinate{Axis: d.Axis, Index: graph.Along(f.Value.Shape[i].Axis)})
	}
	return renaming.Substitute(x)
}

const (
	// A value that is many times what it is made from, as an outer product is, costs less to make than to load.
	mostGrowth = 4
	// A table of fewElements may as well stay in the source.
	fewElements = 64
)

// Fold returns the new form of each root, in which arrays stand for what can be worked out from the weights.
// If tensors are given, the roots then read none of those, and each is held whole by some fold.
func Fold(g *graph.Graph, weights map[string][]float64, tensors []*graph.Value, roots ...*graph.Value) (results []*graph.Value, folds []Folding) {
	roots, tables := withTables(g, weights, roots)
	order := graph.Order(roots...)
	sources, narrow := knownValues(order, weights), narrowSources(order)
	for _, table := range tables { // however small its sources are, no call may work it out for the bound
		if sources[table] > 0 {
			sources[table] = table.Shape.Len()
		}
	}
	transformed := transformedTensors(order, sources)
	stored := map[*graph.Value]*graph.Value{}
	held := map[*graph.Value]bool{}
	fold := func(v *graph.Value) *graph.Value {
		read, renamed := arrayFor(g, fmt.Sprint("fold ", len(folds)+1), v)
		folds = append(folds, Folding{v, read})
		tensor, _ := folds[len(folds)-1].Tensor()
		held[tensor] = true
		return renamed
	}
	var store func(v *graph.Value) *graph.Value
	store = func(v *graph.Value) *graph.Value {
		switch {
		case stored[v] != nil:
		case v.Op.Class() == graph.Leaf && len(v.Numbers) <= fewElements && (v.Op != graph.Read || tensors == nil && !transformed[v]):
			return v
		case v.Op == graph.View || v.Shape.Len() > mostGrowth*sources[v] || widens(v, narrow[v]):
			args := make([]*graph.Value, len(v.Args))
			for i, arg := range v.Args {
				args[i] = store(arg)
			}
			stored[v] = g.Rebuild(v, args)
		default:
			stored[v] = fold(v)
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
	for _, t := range tensors {
		if !held[t] {
			fold(t)
		}
	}
	return results, folds
}

// transformedTensors are the factors of sums that will be folded, such as the filters of Winograd's method. Forward has them laid out for
// that work. So a small call, which takes them as they are, needs a copy of its own.
func transformedTensors(order []*graph.Value, sources map[*graph.Value]int) map[*graph.Value]bool {
	tensors := map[*graph.Value]bool{}
	for _, v := range order {
		if sources[v] > 0 && isSumOfProducts(v) {
			for _, factor := range v.Args[0].Args {
				tensors[tensorOf(factor)] = true
			}
		}
	}
	return tensors
}

// narrowSources gives for each value the bytes of the largest narrow tensor that it is made from.
func narrowSources(order []*graph.Value) map[*graph.Value]int {
	bytes := map[*graph.Value]int{}
	for _, v := range order {
		if v.Op == graph.Read && v.Type.IsNarrow() {
			bytes[v] = v.Shape.Len() * v.Type.Bytes(0)
		}
		for _, arg := range v.Args {
			bytes[v] = max(bytes[v], bytes[arg])
		}
	}
	return bytes
}

// widens reports whether v would take more room than a narrow tensor of so many bytes, which it is made from.
func widens(v *graph.Value, bytes int) bool {
	const realBytes = 4
	return v.Stored() == graph.Real && bytes > 0 && v.Shape.Len() > max(fewElements, bytes/realBytes)
}

// knownValues finds those that follow from the weights by exact operations, so that every machine gets the same.
// For each it gives the length of the largest array that it is made from.
func knownValues(order []*graph.Value, weights map[string][]float64) (sources map[*graph.Value]int) {
	sources = map[*graph.Value]int{}
	isUnknown := func(v *graph.Value) bool { return sources[v] == 0 }
	for _, v := range order {
		switch {
		case v.Op == graph.Read && weights[v.Name] == nil, v.Op == graph.Carry, !v.Op.IsExact(), v.Type == graph.Skewed, dependsOnSizes(v):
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

func dependsOnSizes(v *graph.Value) bool { return v.Shape.Varies() || movesAlongSizes(v) }

// movesAlongSizes reports whether the axes and places that v itself works on depend on them.
func movesAlongSizes(v *graph.Value) bool {
	return v.Over.Varies() || slices.ContainsFunc(v.Maps, func(m graph.Map) bool {
		return m.Over.Varies() || slices.ContainsFunc(m.To, func(at graph.Coordinate) bool { return at.Offset.Varies() })
	})
}

// arrayFor reads an array with axes as a tensor has them, and gives it those of v.
func arrayFor(g *graph.Graph, name string, v *graph.Value) (read, renamed *graph.Value) {
	shape := v.Shape
	var sizes shapes.Shape
	for _, d := range shape {
		sizes = append(sizes, d.Size)
	}
	read, m := g.ReadAs(v.Stored(), name, graph.Features(sizes...)), graph.Map{Over: shape}
	for i, d := range read.Shape {
		m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: graph.Along(shape[i].Axis)})
	}
	return read, g.View(read, m)
}
