package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// updateInPlace lets a state hold its own next value, where that is mostly a copy of it and nothing reads
// the old one once it has changed. A step that writes a row of a cache then touches only that row,
// and one that moves all rows up by one copies them once.
func (p *scheduler) updateInPlace() {
	for _, last := range slices.Clone(p.top.steps) {
		if last.nest == nil || !last.isWholeCopy() || last.writes[0].isScratch() || !last.reads[0].isScratch() {
			continue
		}
		state, holders := last.writes[0].buffer, p.holders(last.reads[0].buffer)
		kept := func(n *nest) bool { // it copies elements to where they already are
			return n != nil && n.isIdentity() && (n == last.nest || holders[n.writes[0].buffer] && (n.reads[0].buffer == state || holders[n.reads[0].buffer]))
		}
		if !p.top.canShare(state, holders, kept) {
			continue
		}
		state.updated = true
		p.top.steps = slices.DeleteFunc(p.top.steps, func(s step) bool { return kept(s.nest) })
		for n := range p.top.nests() {
			n.changeAccesses(func(a *access) {
				if holders[a.buffer] {
					a.buffer = state
				}
			})
		}
		p.top.steps = p.newSplitter().splitSteps(&p.top, func(steps []step) (how striping, ok bool) {
			n := steps[0].nest
			if n == nil || !n.isCopy() || n.reads[0].buffer != state || n.writes[0].buffer != state {
				return how, false
			}
			return n.shift()
		})
	}
}

// shift reports whether n copies rows to earlier places that it also reads. It then gives the parts in
// which it can go within one buffer, since none overlaps its source.
func (n *nest) shift() (how striping, ok bool) {
	const leastPart = 64 // elements, which pay for a call
	if !n.isCopy() || n.lookup != nil || n.writes[0].add || n.over.Varies() {
		return how, false
	}
	for _, to := range n.writes[0].at {
		axis, isRun := to.Run()
		ahead := n.reads[0].at.Of(to.Axis).Minus(to.Index)
		if !isRun || len(ahead.Terms) > 0 || ahead.Offset.Varies() || n.writes[0].at.Uses(axis) > 1 {
			continue
		}
		rows, size := graph.Dim{Axis: axis, Size: n.over.Size(axis)}, ahead.Offset.Int()
		if 0 < size && size < rows.Size.Int() && n.over.Len()/rows.Size.Int()*size >= leastPart {
			return n.inParts(rows, size), true
		}
	}
	return how, false
}

// holders is b, and the scratch of which it is only a whole copy.
func (p *scheduler) holders(b *buffer) map[*buffer]bool {
	var writers []*nest
	for n := range p.top.nests() {
		if slices.ContainsFunc(n.writes, func(w write) bool { return w.buffer == b }) {
			writers = append(writers, n)
		}
	}
	if len(writers) == 1 && writers[0].isWholeCopy() && writers[0].reads[0].isScratch() {
		return map[*buffer]bool{b: true, writers[0].reads[0].buffer: true}
	}
	return map[*buffer]bool{b: true}
}

// canShare reports whether the holders of a state's next value keep or shift some of it, and may lie in it.
func (b *block) canShare(state *buffer, holders map[*buffer]bool, kept func(*nest) bool) bool {
	var changed []graph.Map // so far
	keeps := false
	for n, in := range b.nests() {
		if kept(n) && n.reads[0].buffer != state {
			continue
		}
		_, shifts := n.shift()
		shifts = shifts && n.reads[0].buffer == state && holders[n.writes[0].buffer]
		earlier := len(changed)
		for _, w := range n.writes {
			if holders[w.buffer] && !kept(n) {
				changed = append(changed, graph.Map{Over: n.domain(in), To: w.at})
			}
			if holders[w.buffer] && in != b {
				return false
			}
		}
		spoilt := changed
		if shifts {
			spoilt = changed[:earlier]
		}
		for _, r := range n.sources() {
			if r.buffer == state && slices.ContainsFunc(spoilt, func(m graph.Map) bool { return !m.Misses(graph.Map{Over: r.withEntries(n.domain(in)), To: r.at}) }) {
				return false
			}
		}
		keeps = keeps || kept(n) || shifts
	}
	return keeps
}

// isIdentity reports whether n copies each element to the same place in a buffer of the same shape.
func (n *nest) isIdentity() bool {
	return n.isCopy() && n.lookup == nil && !n.writes[0].add && n.reads[0].at.Equal(n.writes[0].at) && slices.Equal(n.reads[0].shape, n.writes[0].shape)
}

func (n *nest) isWholeCopy() bool { return n.isIdentity() && slices.Equal(n.over, n.writes[0].shape) }
