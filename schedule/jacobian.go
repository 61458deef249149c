package schedule

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/schedule/internal/autodiff"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Directions that take the same way through the graph are swept together, as a block. Each block
// has code of its own, so past these bounds one sweep takes all, and spells out its zeros.
const (
	maxBlocks     = 8      // of inputs or outputs
	maxExtraSteps = 20_000 // values that the sweeps from all tensors pass, beyond a few times the graph
)

// blockSweep differentiates in rows directions from first on.
type blockSweep func(seed autodiff.Derivative, first, rows int) ([]fuse.Result, *autodiff.Cut)

// inBlocks sweeps in the direction of each element of v.
func (b *builder) inBlocks(v *graph.Value, sweep blockSweep) {
	g, n := b.Graph, v.Shape.Len()
	diagonal := autodiff.Whole(v.Shape)
	diagonal[graph.Unit].Along = graph.Row
	attempts := 0
	sections, ok := cutUp(diagonal, func(w autodiff.Window) (fuse.Section, *autodiff.Cut) {
		attempts++
		span := w[graph.Unit]
		results, cut := sweep(autodiff.Seed(g, w, g.Const(1)), span.Start, span.Len)
		return fuse.Section{Results: results, Rows: span.Len, Outer: 1}, cut
	}, func() bool { return attempts < 2*maxBlocks })
	if !ok {
		eye := g.Eye(v.Shape.With(graph.Row, n), 0, graph.Strides{graph.Unit: 1, graph.Row: -1})
		results, _ := sweep(autodiff.Seed(g, autodiff.Whole(v.Shape), eye), 0, n)
		sections = []fuse.Section{{Results: results, Rows: n, Outer: 1}}
	}
	b.Sections = append(b.Sections, sections...)
}

// cutUp sweeps a window, in as many parts as the sweeps ask for, while that is affordable.
func cutUp(
	whole autodiff.Window, sweep func(autodiff.Window) (fuse.Section, *autodiff.Cut), affordable func() bool,
) (sections []fuse.Section, ok bool) {
	for todo := []autodiff.Window{whole}; len(todo) > 0; {
		if !affordable() {
			return nil, false
		}
		section, cut := sweep(todo[0])
		if cut == nil {
			sections, todo = append(sections, section), todo[1:]
			continue
		}
		before, after := cut.Split(todo[0])
		todo = slices.Replace(todo, 0, 1, before, after)
	}
	return sections, true
}

// byWeights writes the derivative of each element of v to a row that is laid out like the weights.
func (b *builder) byWeights(v *graph.Value, array string) {
	sweeper := autodiff.New(b.Graph, v, b.trainable()...)
	if b.mode == desc.Reverse {
		b.inBlocks(v, func(seed autodiff.Derivative, first, rows int) ([]fuse.Result, *autodiff.Cut) {
			by, cut := sweeper.Reverse(seed)
			return b.weightRows(by, array, first, rows), cut
		})
		return
	}
	to := fuse.Region{Array: array, Strides: graph.Strides{graph.Unit: b.layout.Length, graph.Row: 1}}
	sections, ok := b.fromEachTensor(sweeper, v.Shape, to)
	if !ok {
		sections = []fuse.Section{b.fromAllTensors(sweeper, v.Shape, to)}
	}
	b.Sections = append(b.Sections, sections...)
	b.once(b.zeros(matrix(array, 1, b.layout.Length), v.Shape.Len(), b.layout.Trainable, b.layout.Length))
}

// fromEachTensor sweeps forwards from one tensor at a time, with Row along its contiguous axis.
func (b *builder) fromEachTensor(sweeper *autodiff.Sweeper, shape graph.Shape, to fuse.Region) (all []fuse.Section, ok bool) {
	affordable := func() bool { return sweeper.Passed() < maxExtraSteps+4*sweeper.Len() }
	for _, p := range b.layout.where(false) {
		diagonal := autodiff.Whole(p.shape())
		diagonal[p.along].Along, diagonal[p.across()].Along = graph.Row, graph.Outer
		sections, ok := cutUp(diagonal, func(w autodiff.Window) (fuse.Section, *autodiff.Cut) {
			seed := autodiff.Seed(b.Graph, w, b.Graph.Const(1))
			d, cut := sweeper.Forward(map[*graph.Value]autodiff.Derivative{b.Weights[p.Name()]: seed})
			rows, outer, block := w[p.along], w[p.across()], to
			block.Offset, block.Strides[graph.Outer] = p.Offset+rows.Start+outer.Start*p.run, p.run
			results := b.cells(d, shape.With(graph.Row, rows.Len).With(graph.Outer, outer.Len), block)
			if end := rows.Start + rows.Len; end == p.shape()[p.along] {
				for i := range results {
					results[i].Pad, results[i].PadAxis = p.run-end, graph.Row
				}
			}
			return fuse.Section{Results: results, Rows: rows.Len, Outer: outer.Len}, cut
		}, affordable)
		if !ok {
			return nil, false
		}
		all = append(all, sections...)
	}
	return all, true
}

// fromAllTensors sweeps forwards once, with a direction for each place in the weights.
func (b *builder) fromAllTensors(sweeper *autodiff.Sweeper, shape graph.Shape, to fuse.Region) fuse.Section {
	n := b.layout.Trainable
	seeds := map[*graph.Value]autodiff.Derivative{}
	for _, p := range b.layout.where(false) {
		strides := p.in("").Strides
		strides[graph.Row] = -1
		eye := b.Graph.Eye(p.shape().With(graph.Row, n), p.Offset, strides)
		seeds[b.Weights[p.Name()]] = autodiff.Seed(b.Graph, autodiff.Whole(p.shape()), eye)
	}
	d, _ := sweeper.Forward(seeds)
	return fuse.Section{Results: b.cells(d, shape.With(graph.Row, n), to), Rows: n, Outer: 1}
}

// weightRows writes what a reverse sweep found to rows of an array of Weights, from first on.
func (b *builder) weightRows(by map[*graph.Value]autodiff.Derivative, array string, first, rows int) (results []fuse.Result) {
	all := fromRow(matrix(array, 1, b.layout.Length), first)
	for _, p := range b.layout.where(false) {
		d := by[b.Weights[p.Name()]]
		if len(d) == 0 {
			results = append(results, b.zeros(all, rows, p.Offset, p.Offset+p.size())...)
			continue
		}
		to := p.in(array)
		to.Offset, to.Strides[graph.Row] = to.Offset+all.Offset, all.Strides[graph.Row]
		for _, r := range b.cells(d, p.shape().With(graph.Row, rows), to) {
			r.Label = graph.Label{Node: p.Name(), Derivative: true}
			if end := (r.To.Offset-to.Offset)%p.run + r.Shape[p.along]; end == p.shape()[p.along] {
				r.Pad, r.PadAxis = p.run-end, p.along
			}
			results = append(results, r)
		}
	}
	return append(results, b.zeros(all, rows, b.layout.Trainable, b.layout.Length)...)
}
