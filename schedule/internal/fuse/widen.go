package fuse

import "slices"

// Weights that take more than a load to widen, such as those of four bits, are worked out once for all rows of their
// product. This file has that done a panel at a time, so that the matrix is never there whole in floats.

// leastPanel is the lanes of a good register tile.
const leastPanel = 48

func (p *scheduler) widenByPanels() {
	steps := p.top.steps
	for i, s := range slices.Backward(steps) {
		if p.widensMatrix(s) { // it moves down to the first step that needs it
			passed := max(0, slices.IndexFunc(steps[i+1:], s.mustPrecede))
			copy(steps[i:], steps[i+1:][:passed])
			steps[i+passed] = s
		}
	}
	s := p.newSplitter()
	p.top.steps = s.splitSteps(&p.top, s.byPanels)
}

func (p *scheduler) widensMatrix(s step) bool {
	return s.loop == nil && len(s.terms) == 0 && s.lookup == nil && !s.over.Varies() && s.over.Len() > warmBytes/p.Bytes &&
		slices.ContainsFunc(s.reads, func(r access) bool { return r.element.IsNarrow() && !r.isScratch() })
}

// mustPrecede reports whether a later step touches what n writes, or writes what it reads. Any loop may.
func (n *nest) mustPrecede(later step) bool {
	changes := func(writer, other *nest) bool {
		return slices.ContainsFunc(writer.writes, func(w write) bool {
			return slices.ContainsFunc(other.accesses(), func(a access) bool { return a.buffer == w.buffer })
		})
	}
	return later.loop != nil || changes(n, later.nest) || changes(later.nest, n)
}

// byPanels takes the widest that stay in the second-level cache. They are also the rounds that threads share.
func (s splitter) byPanels(steps []step) (how striping, ok bool) {
	if !s.widensMatrix(steps[0]) {
		return how, false
	}
	for _, d := range steps[0].over {
		c, extent := chainFrom(steps, d).while(member.writesApart), d.Size.Int()
		widest := min(extent/2, max(leastPanel, warmBytes/s.Bytes*extent/steps[0].over.Len()))
		for _, size := range slices.Backward(stripSizes) {
			if size > widest || size < leastPanel {
				continue
			}
			if suited := len(s.prices(c, size)); suited > 1 && len(c.members[1].terms) > 0 {
				return striping{chain: c.upTo(suited - 1), size: size, shared: s.Sharing != nil}, true
			}
		}
	}
	return how, false
}
