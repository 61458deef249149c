package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// With its rows as far apart as the bound needs, a narrow picture is short runs all over a large buffer. No two buffers
// would then use the same lines of the cache. So where no tile spans its rows, their pitch follows the call.

// pitch is the distance between the rows of a buffer with two or more axes that vary.
type pitch struct {
	length shapes.Extent // in a call
	most   int           // at the bound, which Placement.At goes by
	at     graph.Index   // how many of them lie before each element
}

// pitchIn is the stride of the axis that lies just outside the innermost one that varies, if one further out varies too.
// A run that varies takes a multiple of some quantum.
func (l *layout) pitchIn(placed Placement, quantum int) (p pitch) {
	terms := slices.SortedFunc(slices.Values(placed.At.Terms), func(a, b graph.Term) int { return a.Stride - b.Stride })
	varies := func(t graph.Term) bool { return l.varies(t.Axis) }
	i := slices.IndexFunc(terms, varies)
	if i < 0 || !slices.ContainsFunc(terms[i+1:], varies) || terms[i+1].Stride == terms[i].Stride {
		return p
	}
	width := l.shape.Size(terms[i].Axis)
	p.most = terms[i+1].Stride
	if p.length = width.Scaled(terms[i].Stride); terms[i].Stride == 1 {
		p.length = width.Shifted(p.most - width.Max()).CeilDiv(quantum).Scaled(quantum)
	}
	for _, t := range terms[i+1:] {
		p.at = p.at.Plus(graph.Along(t.Axis).Times(t.Stride / p.most))
	}
	return p
}

// inCall is what becomes of a distance at the bound, which spans so many pitches.
func (p pitch) inCall(distance, pitches shapes.Extent) shapes.Extent {
	return distance.Plus(pitches.Times(p.length.Shifted(-p.most)))
}

// step is that for a stride.
func (p pitch) step(stride, pitches int) shapes.Extent {
	return p.inCall(shapes.Of(stride), shapes.Of(pitches))
}

// choosePitches marks the buffers whose pitch can follow the call.
func (p *scheduler) choosePitches() {
	if p.Batch != nil { // the length of its tile is not known before the call
		return
	}
	owners, unsuited := map[*buffer]any{}, map[any]bool{}
	for n := range p.top.nests() {
		for i, a := range n.accesses() {
			if owner := a.memory(); p.placement(a.layout).pitch.most > 0 && !unsuited[owner] {
				owners[a.buffer], unsuited[owner] = owner, i < len(n.operands()) && !p.canStepByPitch(n, i)
			}
		}
	}
	p.endToEnd = map[string]bool{}
	for b, owner := range owners {
		if b.pitched = !unsuited[owner]; !b.isScratch() {
			p.endToEnd[b.region.Array] = b.pitched
		}
	}
}

// canStepByPitch reports whether n goes from row to row of an operand only in loops that may lie around its tiles, and only forwards.
func (p *scheduler) canStepByPitch(n *nest, operand int) bool {
	a := n.operands()[operand]
	loops, _ := p.loopOrder(n, n.vectorization, p.addresses(n))
	pitch := p.placement(a.layout).pitch.seenBy(a)
	for axis, s := range loops.spans() {
		count := s.pitches(pitch)
		isOuter := kernel.Axis(axis) > kernel.Depth || kernel.Axis(axis) == kernel.Rows && !loops.sharesAmongRows(n.effort())
		if count != 0 && (!isOuter || len(s.axes) > 1 || count < 0 || s.strides[operand] < count*pitch.most) {
			return false
		}
	}
	return !a.isTable() || pitch.at.Stride(entry) == 0
}

// sharesAmongRows reports whether a tile gains by having several.
func (o loopOrder) sharesAmongRows(e *effort) bool {
	for i, inTerm := range e.inTerm {
		if inTerm && o.rows.strides[i] == 0 {
			return true
		}
	}
	return o.form != kernel.Across
}

// pitches is how many a step along s takes, if it is one axis. For several, it is 0 only if none takes any.
func (s span) pitches(p pitch) int {
	for _, d := range s.axes {
		if count := p.at.Stride(d.Axis); count != 0 {
			return count
		}
	}
	return 0
}

// pitchOf is zero unless that of a's buffer follows the call.
func (m Machine) pitchOf(a access) pitch {
	if !a.pitched {
		return pitch{}
	}
	return m.placement(a.layout).pitch.seenBy(a)
}

// seenBy is p by the axes of a's nest, and in what it loads.
func (p pitch) seenBy(a access) pitch {
	if p.at = a.at.Substitute(p.at); a.words {
		p.length, p.most = p.length.Div(wordBytes), p.most/wordBytes
	}
	return p
}

// withoutPitchedRows makes planes of rows that lie a pitch apart in some operand.
func (m Machine) withoutPitchedRows(n *nest, o loopOrder) loopOrder {
	if slices.ContainsFunc(n.operands(), func(a access) bool { return o.rows.pitches(m.pitchOf(a)) != 0 }) {
		o.rows, o.planes = span{strides: make([]int, len(o.rows.strides))}, slices.Insert(o.planes, 0, o.rows)
	}
	return o
}

// withJoinedRows has tiles go on from one row of a picture into the next, if those lie end to end in every operand.
// Only the last tile of all is then short.
func (m Machine) withJoinedRows(n *nest, o loopOrder) loopOrder {
	follows := func(plane span) bool {
		for i, a := range n.operands() {
			pitch := m.pitchOf(a)
			if pitch.step(plane.strides[i], plane.pitches(pitch)) != o.rows.length().Scaled(o.rows.strides[i]) {
				return false
			}
		}
		return o.rows.varies && len(plane.axes) == 1
	}
	if i := slices.IndexFunc(o.planes, follows); i >= 0 {
		o.rows.joined = o.planes[i].axes
		o.planes = slices.Delete(o.planes, i, i+1)
	}
	return o
}

// stepByPitches takes the pitches out of the strides of a step's kernel.
func (m Machine) stepByPitches(step *kernel.Step, n *nest, loops loopOrder) {
	for i, a := range n.operands() {
		o, pitch := &step.Kernel.Operands[i], m.pitchOf(a)
		if !slices.ContainsFunc(loops.spans(), func(s span) bool { return s.pitches(pitch) != 0 }) {
			continue
		}
		for axis, s := range loops.spans() {
			o.Pitches = append(o.Pitches, s.pitches(pitch))
			o.Strides[axis] -= s.pitches(pitch) * pitch.most
		}
		step.Pitches = append(step.Pitches, pitch.length)
	}
}
