package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

const (
	// An array this small is filled whole, as that takes less than calling a kernel for each border.
	smallFill = 1024
	maxGaps   = 12
)

// place fills what the parts of v leave out, and then writes them.
func (l *lowering) place(to target, v *graph.Value) {
	disjoint, passing := v.Disjoint(), to.over.Without(v.Over)
	if !to.add {
		for _, gap := range gapsOf(v, disjoint, to.over.Without(l.in.times()).Len()) {
			m := gap.onto(v.Over)
			l.emit(filling(l.label, passing.Union(m.Over), to.through(m.To), v.Number))
		}
	}
	label := l.label
	for _, p := range v.Parts() {
		if l.label = label; !l.stored[p.Value] && p.Value.Op.Class() == graph.Elementwise {
			l.label = p.Value.Label
		}
		l.put(target{write{access: to.through(p.To), add: to.add || !disjoint}, passing.Union(p.Over)}, p.Value)
	}
}

// box is a range on each axis of a placement.
type box []struct{ start, end int }

func (b box) onto(shape graph.Shape) (m graph.Map) {
	for i, d := range shape {
		run := graph.NewShape(graph.Dim{Axis: d.Axis, Size: b[i].end - b[i].start})
		m.Over = m.Over.Union(run)
		m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: graph.Along(d.Axis).Shifted(b[i].start).Within(run)})
	}
	return m
}

// gapsOf covers what the parts of v do not set, and perhaps more.
func gapsOf(v *graph.Value, disjoint bool, size int) []box {
	all := make(box, len(v.Over))
	for i, d := range v.Over {
		all[i].end = d.Size
	}
	gaps := []box{all}
	if disjoint && v.Written() == v.Over.Len() {
		return nil
	}
	if !disjoint || size <= smallFill || 2*v.Written() < v.Over.Len() {
		return gaps
	}
	for _, m := range v.Maps {
		part, volume := make(box, len(all)), 1
		for i, c := range m.To {
			low, high := c.Range(m.Over)
			part[i].start, part[i].end, volume = low, high+1, volume*(high+1-low)
		}
		var rest []box
		for _, gap := range gaps {
			rest = append(rest, gap.without(part)...)
		}
		if gaps = rest; volume != m.Over.Len() || len(gaps) > maxGaps {
			return []box{all}
		}
	}
	return gaps
}

// without cuts b into boxes that lie outside another.
func (b box) without(hole box) (pieces []box) {
	for i := range b {
		if hole[i].end <= b[i].start || b[i].end <= hole[i].start {
			return []box{b}
		}
	}
	b = slices.Clone(b)
	for i := range b {
		if before := slices.Clone(b); b[i].start < hole[i].start {
			before[i].end, b[i].start = hole[i].start, hole[i].start
			pieces = append(pieces, before)
		}
		if after := slices.Clone(b); hole[i].end < b[i].end {
			after[i].start, b[i].end = hole[i].end, hole[i].end
			pieces = append(pieces, after)
		}
	}
	return pieces
}
