package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// The error of a running sum grows with its length: two million equal terms lose 3% in float32. So a long sum goes
// by blocks, whose totals are summed in turn.
const (
	// longestSum covers the products of the usual layers, which so keep their bias and activation in one kernel.
	longestSum = 8192
	// shortestBlock serves a sum with few results. One with many has longer blocks, and so fewer totals to store.
	shortestBlock = 512
)

// firstBlocks is the axis that counts the blocks of a sum. Blocks of those take the axes below it.
var firstBlocks = graph.LastAxis(graph.Inner)

// sum completes n with the sum of its last expression over some terms, and returns the index of that.
// If they are many, it emits nests for their blocks, and makes n add up the totals.
func (l *lowering) sum(n *nest, terms graph.Shape, blocks graph.Axis) int {
	if terms.Len() <= longestSum {
		return n.reduce(graph.Sum, terms)
	}
	whole, split, outer := blockOf(terms, min(max(n.over.Len(), shortestBlock), longestSum))
	extent, size := terms.Size(split.Axis), split.Size.Int()
	full := extent.Div(size)
	if extent.Varies() { // the last block is then never empty
		full = extent.Shifted(-1).Div(size)
	}
	rest := extent.Minus(full.Scaled(size))
	parts := outer.Union([]graph.Dim{{Axis: blocks, Size: full.Shifted(min(rest.Max(), 1))}})
	shape := n.over.Union(parts)
	totals := newBuffer(shape, n.label).whole(shape)
	emit := func(first, count, length shapes.Extent) {
		part := &nest{label: n.label, over: shape.Resized(blocks, count), exprs: slices.Clone(n.exprs), reads: slices.Clone(n.reads)}
		total := part.reduce(graph.Sum, whole.Resized(split.Axis, length))
		block := graph.Along(blocks).Within(part.over).Plus(graph.From(first))
		term := block.Times(size).Plus(graph.Along(split.Axis).Within(part.terms))
		part.substitute(split.Axis, term)
		part.writes = []write{{access: totals.through(graph.Coordinates{{Axis: blocks, Index: block}}), expr: total}}
		l.emit(part)
	}
	if emit(shapes.Of(0), full, split.Size); !rest.Is(0) {
		emit(full, shapes.Of(1), rest)
	}
	n.exprs, n.reads = nil, nil
	n.read(totals)
	return l.sum(n, parts, blocks-1)
}

// blockOf picks about so many of some terms: the innermost axes whole, a part of the next, and none of the outer ones.
// The samples of a tile stay together, since their number may not be known.
func blockOf(terms graph.Shape, room int) (whole graph.Shape, split graph.Dim, outer graph.Shape) {
	whole = terms.Where(func(a graph.Axis) bool { return a == graph.Batch })
	for outer = terms.Without(whole); ; whole = whole.Union([]graph.Dim{split}) {
		split, outer = outer[len(outer)-1], outer[:len(outer)-1]
		if most := split.Size.Max(); whole.Len()*most > room {
			count := ceilDiv(most, max(1, room/whole.Len()))
			return whole, graph.Dim{Axis: split.Axis, Size: shapes.Of(ceilDiv(most, count))}, outer
		}
	}
}

// reduce adds the reduction of n's last expression over some terms, and returns the index of the result.
func (n *nest) reduce(op graph.Op, terms graph.Shape) int {
	n.terms = terms
	if len(terms) == 0 {
		return len(n.exprs) - 1
	}
	return n.add(kernel.Expr{Op: op, Args: []int{len(n.exprs) - 1}})
}
