package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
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
	if v.JoinsRows() && !l.stored[v.Args[0]] {
		rows := v.Parts()[0]
		l.scatter(target{write{access: to.through(rows.To), add: to.add}, passing.Union(rows.Over)}, rows.Value)
		return
	}
	if !to.add {
		for _, gap := range gapsOf(v, disjoint, to.over.Without(l.in.times()).Len()) {
			m := gap.onto(v.Over)
			l.emit(filling(l.label, passing.Union(m.Over), to.through(m.To), v.Number))
		}
	}
	label := l.label
	for _, p := range v.Parts() {
		l.label = label
		if !l.stored[p.Value] && isElementwise(p.Value) {
			l.label = p.Value.Label
		}
		l.put(target{write{access: to.through(p.To), add: to.add || !disjoint}, passing.Union(p.Over)}, p.Value)
	}
}

// box is a range on each axis of a placement.
type box []interval

type interval struct{ start, end shapes.Extent }

// crosses reports whether a and b may have places in common, and their ends come in the same order at all sizes.
func (a interval) crosses(b interval) bool {
	_, _, starts := shapes.Ordered(a.start, b.start)
	_, _, ends := shapes.Ordered(a.end, b.end)
	return starts && ends && a.start.AtMost(b.end) && b.start.AtMost(a.end) && a.start != b.end && b.start != a.end
}

func (b box) onto(shape graph.Shape) (m graph.Map) {
	for i, d := range shape {
		run := graph.NewShape(graph.Dim{Axis: d.Axis, Size: b[i].end.Minus(b[i].start)})
		m.Over = m.Over.Union(run)
		m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: graph.Along(d.Axis).Plus(graph.From(b[i].start)).Within(run)})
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
	if v.IsTiling() {
		return nil
	}
	if !disjoint || size <= smallFill || 2*v.Written() < v.Over.Len() {
		return gaps
	}
	for _, m := range v.Maps {
		part := make(box, len(all))
		for i, c := range m.To {
			low, high := c.Range(m.Over)
			part[i].start, part[i].end = low, high.Shifted(1)
		}
		var rest []box
		for _, gap := range gaps {
			rest = append(rest, gap.without(part)...)
		}
		if gaps = rest; part.onto(v.Over).Over.Count() != m.Over.Count() || len(gaps) > maxGaps {
			return []box{all}
		}
	}
	return gaps
}

// without cuts b into boxes that lie outside another.
func (b box) without(hole box) (pieces []box) {
	for i := range b {
		if !b[i].crosses(hole[i]) {
			return []box{b}
		}
	}
	b = slices.Clone(b)
	for i := range b {
		if before := slices.Clone(b); !hole[i].start.AtMost(b[i].start) {
			before[i].end, b[i].start = hole[i].start, hole[i].start
			pieces = append(pieces, before)
		}
		if after := slices.Clone(b); !b[i].end.AtMost(hole[i].end) {
			after[i].start, b[i].end = hole[i].end, hole[i].end
			pieces = append(pieces, after)
		}
	}
	return pieces
}
