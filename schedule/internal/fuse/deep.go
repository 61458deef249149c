package fuse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// All rows of a product go through one panel of its matrix while the next one is fetched. With thousands of terms, those two
// would not stay in the second-level cache. So such a product takes its terms in parts, and its sums wait in a buffer.

const (
	// deepPanelBytes is the most that the widest panel may take.
	deepPanelBytes = 3 * kernel.NearBytes / 2
	// Up to oneTileRows read a panel once, or nearly.
	oneTileRows = 8
)

func (p *scheduler) splitDeepProducts() { p.top.expand(p.inDepthParts) }

// inDepthParts is nil unless n is such a product.
func (p *scheduler) inDepthParts(n *nest, in *block) []step {
	if n.factors() == nil || !n.isPlainProduct() || n.terms.Varies() || n.isStreamed() || len(n.operands()) == kernel.MaxOperands {
		return nil
	}
	parts := ceilDiv(n.terms.Len()*min(n.over.Size(n.lanes).Max(), panelRegisters*p.Lanes)*p.Bytes, deepPanelBytes)
	if parts < 2 {
		return nil
	}
	call, _ := p.kernelOf(n)
	k := call.Kernel
	matrix := slices.IndexFunc(k.Operands, func(o kernel.Operand) bool { return o.IsMatrix() && o.Strides[kernel.Depth] != 0 })
	if planes, _ := k.PlanesByMatrix(); !k.ByPanels || matrix < 0 || k.Extent[kernel.Rows]*k.Count(planes...) <= oneTileRows {
		return nil
	}
	at := p.address(n.operands()[matrix])
	along := slices.MaxFunc(n.terms, func(a, b graph.Dim) int { return cmp.Compare(at.Stride(a.Axis), at.Stride(b.Axis)) })
	length := along.Size.Int()
	size := ceilDiv(length, parts)
	rounds := ceilDiv(length, size) - 1

	part := func(of *nest, size int, first graph.Index) *nest {
		of.terms = n.terms.Resized(along.Axis, shapes.Of(size))
		of.substitute(along.Axis, first.Plus(graph.Along(along.Axis).Within(of.terms)))
		return of
	}
	sums := newBuffer(n.over, n.label).whole(n.over)
	sums.inner = n.lanes
	summing := func(first graph.Index, add bool) step {
		some := n.reduction()
		some.writes = []write{{access: sums, expr: len(some.exprs) - 1, add: add}}
		return step{nest: part(some, size, first)}
	}
	steps := []step{summing(graph.At(0), false)}
	if rounds == 2 {
		steps = append(steps, summing(graph.At(size), true))
	} else if rounds > 2 {
		loop := &block{parent: in, time: graph.Dim{Axis: in.nextStrips(), Size: shapes.Of(rounds - 1)}}
		loop.steps = []step{summing(graph.Along(loop.time.Axis).Times(size).Shifted(size), true)}
		steps = append(steps, step{loop: loop})
	}
	return append(steps, step{nest: part(n.withSumFrom(sums), length-rounds*size, graph.At(rounds*size))})
}
