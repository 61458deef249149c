package schedule

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Layout places every tensor in the Weights array, and every state in the State array.
type Layout struct {
	Tensors     []Placement // in the order of Description.Tensors
	Trainable   int         // the length of the part that learns; frozen tensors follow it
	Length      int         // with padding
	StateLength int

	states []slot
}

// Placement is where a tensor lies: element (i, k, …) is at Offset + i*Strides[0] + k*Strides[1] + ….
type Placement struct {
	desc.Tensor
	Offset  int
	Strides []int

	slot
}

// Index is where the i-th element of the tensor, in row-major order, lies.
func (p *Placement) Index(i int) int {
	at := p.Offset
	for axis, size := range slices.Backward(p.Shape) {
		at, i = at+i%size*p.Strides[axis], i/size
	}
	return at
}

// slot is the room of a tensor or a state.
type slot struct {
	name    string
	shape   graph.Shape
	at      graph.Index
	padding int // after each run along the contiguous axis
	run     int // with the padding
	room    int
	panel   kernel.Panel // if it is packed; at then gives the places that it would have otherwise
}

// in is the slot's part of an array of the given length.
func (s *slot) in(array string, length int) fuse.Region {
	return fuse.Region{Array: array, At: s.at, Len: length, Tensor: s.name}
}

// newSlot makes contiguous the axis that has been chosen for its name, or else the last.
func newSlot(m fuse.Machine, name string, shape graph.Shape, inner map[string]graph.Axis) slot {
	axis, chosen := inner[name]
	if !chosen && len(shape) > 0 {
		axis = shape[len(shape)-1].Axis
	}
	p := m.PlaceTensor(shape, axis)
	return slot{name: name, shape: shape, at: p.At, padding: p.Run - shape.Size(axis).Int(), run: p.Run, room: p.Len}
}

// layOut places the tensors and states, given the axes that have been chosen to be contiguous.
func layOut(d *desc.Description, states []ir.State, inner map[string]graph.Axis) Layout {
	var l Layout
	m := machine(d)
	slotOf := func(name string, sizes shapes.Shape) slot { return newSlot(m, name, graph.Features(sizes...), inner) }
	for _, t := range d.Tensors() {
		l.Tensors = append(l.Tensors, Placement{Tensor: t, slot: slotOf(t.Name(), shapes.Fixed(t.Shape...))})
	}
	for _, frozen := range []bool{false, true} {
		var slots []*slot
		for i := range l.Tensors {
			if l.Tensors[i].Frozen == frozen {
				slots = append(slots, &l.Tensors[i].slot)
			}
		}
		l.Length = pack(m, slots, l.Length)
		if !frozen {
			l.Trainable = l.Length
		}
		l.Length += -l.Length & (m.Lanes - 1)
	}
	for i := range l.Tensors {
		p := &l.Tensors[i]
		p.Offset = p.at.Offset.Int()
		for _, dim := range graph.Dims(shapes.Fixed(p.Shape...)...) {
			p.Strides = append(p.Strides, max(1, p.at.Stride(dim.Axis)))
		}
	}
	l.states = make([]slot, len(states))
	var slots []*slot
	for i, s := range states {
		l.states[i], slots = slotOf(s.Before.Name, s.Shape), append(slots, &l.states[i])
	}
	l.StateLength = pack(m, slots, 0)
	return l
}

// pack puts the widest rows first, so that every row is aligned. It returns where the last slot ends.
func pack(m fuse.Machine, slots []*slot, end int) int {
	slices.SortStableFunc(slots, func(a, b *slot) int { return cmp.Compare(min(b.run, m.Lanes), min(a.run, m.Lanes)) })
	for _, s := range slots {
		s.at, end = s.at.Shifted(end), end+s.room
	}
	return end
}

// where lists the tensors that are frozen, or those that are not, as they lie in memory.
func (l *Layout) where(frozen bool) (placements []*Placement) {
	for i := range l.Tensors {
		if l.Tensors[i].Frozen == frozen {
			placements = append(placements, &l.Tensors[i])
		}
	}
	slices.SortFunc(placements, func(a, b *Placement) int { return a.Offset - b.Offset })
	return placements
}
