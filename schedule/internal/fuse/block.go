package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// block is the steps that compute one tile, or those outside all loops.
type block struct {
	*scheduler
	tile    tile
	readers map[*graph.Value]int
	places  map[*graph.Value]place
	copies  map[copyKey]place

	steps       []kernel.Step
	hoisted     []kernel.Step // they run once, before the loop over tiles
	hoistedSize int
	cost        int // of a tile, in instructions
}

func (s *scheduler) newBlock(t tile) *block {
	return &block{
		scheduler: s, tile: t,
		readers: map[*graph.Value]int{}, places: map[*graph.Value]place{}, copies: map[copyKey]place{},
	}
}

// lowerAll turns tasks into steps, and leaves the wanted values in scratch.
func (b *block) lowerAll(tasks []*task, wanted []*graph.Value) {
	for _, v := range wanted {
		b.readers[v]++
	}
	for _, t := range tasks {
		for _, in := range t.inputs {
			b.readers[in.value]++
		}
	}
	for _, g := range groups(tasks) {
		b.lower(g.tasks)
	}
}

func (b *block) lower(tasks []*task) {
	n := b.nestOf(tasks)
	if half := len(tasks) / 2; half > 0 && len(n.reads)+len(n.writes) > kernel.MaxOperands {
		b.lower(tasks[:half])
		b.lower(tasks[half:])
		return
	}
	o := b.orient(n)
	for i := range n.reads {
		r := &n.reads[i]
		if r.place = r.facing(o.axisOf(n, *r)); !b.takes(r.place, o.axisOf(n, *r)) {
			r.place = b.copied(n, r.place, o.axisOf(n, *r))
		}
	}
	var after []*nest
	for i := range n.writes {
		after = append(after, b.settle(n, &n.writes[i], o.lanes)...)
	}
	b.emit(n, o)
	for _, n := range after {
		b.emit(n, b.orientCopy(n))
	}
}

// takes reports whether the machine can work on p along an axis.
func (b *block) takes(p place, a graph.Axis) bool { return b.Lanes == 1 || p.fits(a) }

// settle gives w a place that suits the lanes, and returns what must then be done after its nest.
func (b *block) settle(n *nest, w *write, lanes graph.Axis) (after []*nest) {
	extent := n.results()
	if w.isUnplaced() {
		whole, ok := b.places[w.value]
		if !ok {
			whole = b.buffer(w.value.Label, b.extentOf(w.value.Shape), lanes)
			if w.value.Op == graph.Concat {
				whole.run, whole.loose = 0, 0 // the next part lies there
			}
			b.places[w.value] = whole
		}
		w.place = whole.at(w.view(extent))
	}
	if w.pad > 0 && (b.Lanes == 1 || w.padAxis != lanes && (w.fits(lanes) || !b.transposes(w.place, extent, lanes))) {
		after, w.pad = append(after, padding(n.label, *w, extent)), 0
	}
	if !b.takes(w.place, lanes) {
		final := *w
		*w = write{place: b.buffer(n.label, extent, lanes), expr: w.expr}
		after = append(after, copying(n.label, extent, final, w.place))
	}
	return after
}

// padding is the nest that zeroes the padding of w.
func padding(label graph.Label, w write, extent graph.Shape) *nest {
	zeros := write{place: w.place}
	zeros.offset += extent[w.padAxis]
	zeros.strides[w.padAxis] = 1
	return &nest{
		label: label, extent: extent.With(w.padAxis, w.pad), depth: graph.NoAxis,
		exprs: []kernel.Expr{{Op: graph.Const}}, writes: []write{zeros},
	}
}

// results is the extent of what n writes.
func (n *nest) results() graph.Shape {
	if n.depth == graph.NoAxis {
		return n.extent
	}
	return n.extent.With(n.depth, 1)
}

// extentOf is the part of a shape that one tile holds.
func (b *block) extentOf(shape graph.Shape) graph.Shape {
	if b.tile.rows > 0 {
		if shape[graph.Outer] = 1; shape[graph.Row] > 1 {
			shape[graph.Row] = b.tile.rows
		}
	}
	return shape
}

func (b *block) placeOf(v *graph.Value) place {
	switch v.Op {
	case graph.Read:
		return b.region(b.reads[v.Name])
	case graph.Eye:
		return place{array: b.argument(kernel.Eye), offset: v.Start, strides: v.Strides}
	}
	if p, ok := b.places[v]; ok {
		return p
	}
	return b.top.places[v]
}

// emit adds the step that runs n.
func (b *block) emit(n *nest, o orientation) {
	step := b.stepOf(n, o)
	b.steps, b.cost = append(b.steps, step), b.cost+b.costOf(step.Kernel)
}

func (b *block) stepOf(n *nest, o orientation) kernel.Step {
	k, axes := b.outline(n, o)
	step := kernel.Step{Label: n.label}
	operand := func(p place, along graph.Axis) {
		var operand kernel.Operand
		for role, a := range axes {
			if a != graph.NoAxis {
				operand.Strides[role] = p.strides[a]
			}
		}
		if along != graph.NoAxis {
			operand.Slack = b.slack(p, along, n.extent[along])
		}
		k.Operands, step.Refs = append(k.Operands, operand), append(step.Refs, b.ref(p))
	}
	first := slices.Clone(k.Stores)
	for i, w := range n.writes {
		operand(w.place, o.lanes)
		k.Stores[i] = kernel.Store{Expr: w.expr, Add: w.mode != Set, Pad: w.pad}
		first[i] = kernel.Store{Expr: w.expr, Add: w.mode == Add, Pad: w.pad}
	}
	for _, r := range n.reads {
		if o.form == kernel.Transpose {
			operand(r.place, axes[kernel.Rows])
		} else {
			operand(r.place, o.axisOf(n, r))
		}
	}
	k.Exprs = slices.Clone(n.exprs)
	for i, e := range k.Exprs {
		if e.Op == graph.Read {
			k.Exprs[i].Operand += len(n.writes)
		}
	}
	if step.Kernel = b.share(k); !slices.Equal(first, k.Stores) {
		k.Stores = first
		step.First = b.share(k)
	}
	return step
}
