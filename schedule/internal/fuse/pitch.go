package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// With its rows as far apart as the bound needs, a narrow picture is short runs all over a large buffer. No two buffers
// would then use the same lines of the cache. So where no tile spans its rows, their pitch follows the call.

// pitch is the distance between the rows of a buffer with two or more axes that vary, or between its planes.
type pitch struct {
	length shapes.Extent // in a call
	most   int           // at the bound, which Placement.At goes by
	at     graph.Index   // how many of them lie before each element
}

// pitches are those of one buffer, from the innermost.
type pitches []pitch

// rowPitch is the stride of the axis that lies just outside the innermost one that varies, if one further out varies too.
// A run that varies takes whole registers.
func (m Machine) rowPitch(l *layout, placed Placement) pitches {
	terms := slices.SortedFunc(slices.Values(placed.At.Terms), func(a, b graph.Term) int { return a.Stride - b.Stride })
	varies := func(t graph.Term) bool { return l.varies(t.Axis) }
	i := slices.IndexFunc(terms, varies)
	if i < 0 || !slices.ContainsFunc(terms[i+1:], varies) || terms[i+1].Stride == terms[i].Stride {
		return nil
	}
	width, p := l.shape.Size(terms[i].Axis), pitch{most: terms[i+1].Stride}
	if p.length = width.Scaled(terms[i].Stride); terms[i].Stride == 1 {
		p.length = width.Shifted(p.most - width.Max()).CeilDiv(m.Lanes).Scaled(m.Lanes)
	}
	for _, t := range terms[i+1:] {
		p.at = p.at.Plus(graph.Along(t.Axis).Times(t.Stride / p.most))
	}
	return pitches{p}
}

// densePitches leave no gap at all in an array of a shape: there is one just outside each axis that varies.
func densePitches(shape graph.Shape) (all pitches) {
	flat := shape.Flat()
	for i := len(shape) - 2; i >= 0; i-- {
		axis := shape[i].Axis
		if shape[i+1].Size.Varies() {
			all = append(all, pitch{length: shape[i+1:].Count(), most: flat.Stride(axis)})
		}
		if len(all) > 0 {
			p := &all[len(all)-1]
			p.at = p.at.Plus(graph.Along(axis).Times(flat.Stride(axis) / p.most))
		}
	}
	return all
}

// inCall is what becomes of a distance at the bound, which spans so many of each pitch.
func (all pitches) inCall(distance shapes.Extent, count func(pitch) shapes.Extent) shapes.Extent {
	for _, p := range all {
		distance = distance.Plus(count(p).Times(p.length.Shifted(-p.most)))
	}
	return distance
}

// offset is that of an address in a call.
func (all pitches) offset(address graph.Index) shapes.Extent {
	return all.inCall(address.Offset, func(p pitch) shapes.Extent { return p.at.Offset })
}

// step is its stride along an axis in a call.
func (all pitches) step(address graph.Index, along graph.Axis) shapes.Extent {
	return all.inCall(shapes.Of(address.Stride(along)), func(p pitch) shapes.Extent { return shapes.Of(p.at.Stride(along)) })
}

// joins reports whether a step along an axis goes on from the end of a row, in every call.
func (all pitches) joins(address graph.Index, along graph.Axis, row graph.Dim) bool {
	return all.step(address, along) == row.Size.Times(all.step(address, row.Axis))
}

// choosePitches marks the buffers whose pitch can follow the call.
func (p *scheduler) choosePitches() {
	if p.Batch != nil { // the length of its tile is not known before the call
		return
	}
	owners, unsuited := map[*buffer]any{}, map[any]bool{}
	for n := range p.top.nests() {
		for i, a := range n.accesses() {
			if owner := a.memory(); p.placement(a.layout).pitches != nil && !unsuited[owner] {
				owners[a.buffer], unsuited[owner] = owner, i < len(n.operands()) && !p.canStepByPitch(n, i)
			}
		}
	}
	for b, owner := range owners {
		b.pitched = !unsuited[owner]
	}
}

// canStepByPitch reports whether n goes from row to row of an operand only forwards, and in loops that may lie around its tiles.
// Only stores, which come in order, can do so within a tile.
func (p *scheduler) canStepByPitch(n *nest, operand int) bool {
	a := n.operands()[operand]
	loops, _ := p.loopOrder(n, n.vectorization, p.addresses(n))
	all := p.placement(a.layout).pitches.seenBy(a)
	rowsMayStep := !loops.sharesAmongRows(n.effort()) || operand < len(n.writes) && !n.writes[operand].add
	for axis, s := range loops.spans() {
		mayStep := kernel.Axis(axis) > kernel.Depth || kernel.Axis(axis) == kernel.Rows && rowsMayStep
		rest := s.strides[operand]
		for _, pitch := range all {
			count := s.count(pitch)
			if rest -= count * pitch.most; count != 0 && (!mayStep || len(s.axes) > 1 || count < 0 || rest < 0) {
				return false
			}
		}
	}
	words := 2*len(loops.spans()) + 1 // a counter and a length for each, and rows may become a plane
	for _, other := range n.operands() {
		words += len(p.placement(other.layout).pitches)
	}
	return words <= kernel.MaxWords && !(a.isTable() && slices.ContainsFunc(all, func(p pitch) bool { return p.at.Stride(entry) != 0 }))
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

// count is how many of a pitch a step along s takes, if it is one axis. For several, it is 0 only if none takes any.
func (s span) count(p pitch) int {
	for _, d := range s.axes {
		if count := p.at.Stride(d.Axis); count != 0 {
			return count
		}
	}
	return 0
}

// pitchesOf is nil unless those of a's buffer follow the call.
func (m Machine) pitchesOf(a access) pitches {
	if !a.pitched {
		return nil
	}
	return m.placement(a.layout).pitches.seenBy(a)
}

// seenBy is the same by the axes of a's nest, and in what it loads.
func (all pitches) seenBy(a access) (seen pitches) {
	for _, p := range all {
		if p.at = a.at.Substitute(p.at); a.words {
			p.length, p.most = p.length.Div(wordBytes), p.most/wordBytes
		}
		seen = append(seen, p)
	}
	return seen
}

// withoutPitchedRows makes planes of rows that lie a pitch apart in some operand, and share nothing.
func (m Machine) withoutPitchedRows(n *nest, o loopOrder) loopOrder {
	if o.sharesAmongRows(n.effort()) {
		return o
	}
	for _, a := range n.operands() {
		if slices.ContainsFunc(m.pitchesOf(a), func(p pitch) bool { return o.rows.count(p) != 0 }) {
			o.rows, o.planes = span{strides: make([]int, len(o.rows.strides))}, slices.Insert(o.planes, 0, o.rows)
		}
	}
	return o
}

// withJoinedRows has tiles go on from one row of a picture into the next, if those lie end to end in every operand.
// Only the last tile of all is then short.
func (m Machine) withJoinedRows(n *nest, o loopOrder) loopOrder {
	follows := func(plane span) bool {
		return len(plane.axes) == 1 && !slices.ContainsFunc(n.operands(), func(a access) bool {
			return !m.pitchesOf(a).joins(m.address(a), plane.axes[0].Axis, o.rows.axes[0])
		})
	}
	if !o.rows.varies { // one that does is a single axis
		return o
	}
	if i := slices.IndexFunc(o.planes, follows); i >= 0 {
		o.rows.joined = o.planes[i].axes
		o.planes = slices.Delete(o.planes, i, i+1)
	}
	return o
}

// stepByPitches takes the pitches out of the strides of a step's kernel.
func (m Machine) stepByPitches(step *kernel.Step, n *nest, loops loopOrder) {
	k := step.Kernel
	for i, a := range n.operands() {
		for _, p := range m.pitchesOf(a) {
			var counts []int
			for axis, s := range loops.spans() {
				counts = append(counts, s.count(p))
				k.Operands[i].Strides[axis] -= s.count(p) * p.most
			}
			if slices.Max(counts) > 0 {
				k.Pitches, step.Pitches = append(k.Pitches, kernel.Pitch{Operand: i, Counts: counts}), append(step.Pitches, p.length)
			}
		}
	}
}
