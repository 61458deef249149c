package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// The short rows of a batch take each round of a task in turn, and all but the first find its weights in the cache.
// Without threads to keep busy, that is all that tasks are for. So only large matrices are cut, and into few parts.
// That comes after the splits for the cache, which a call by itself must not lose. The rounds run in order.

func (p *scheduler) splitForGroups() {
	if p.Sharing == nil || p.Sharing.Threads {
		return
	}
	s := p.newSplitter()
	p.top.steps = s.splitSteps(&p.top, s.byWeights)
	groups := p.taskGroups()
	for _, tasks := range groups {
		p.stages = append(p.stages, len(tasks))
	}
	p.top.steps = slices.Concat(groups...)
}

// byWeights cuts a product along an axis of its weights. Elementwise work on its results goes with it.
func (s splitter) byWeights(steps []step) (how striping, ok bool) {
	n := steps[0].nest
	if n == nil || s.weightBytes(n) <= s.Sharing.RoundBytes {
		return how, false
	}
	for _, d := range n.over {
		breaksStreams := d.Axis == n.lanes && n.isStreamed()
		if d.Size.Varies() || breaksStreams || slices.ContainsFunc(n.weights(), func(a access) bool { return a.at.Uses(d.Axis) == 0 }) {
			continue
		}
		c := chainFrom(steps, d).while(func(l member) bool { return l.nest == n || l.writesApart() && len(l.terms) == 0 })
		size := s.roundSize(n, d)
		if suited := len(s.prices(c, size)); suited > 0 && size < d.Size.Int() {
			return striping{chain: c.upTo(suited - 1), size: size, shared: true}, true
		}
	}
	return how, false
}

// roundSize is the most places along d whose weights suit a round, and which leave no rest if that can be.
func (p *scheduler) roundSize(n *nest, d graph.Dim) int {
	least, unit := 1, 1
	if d.Axis == n.lanes {
		least, unit = panelRegisters*p.Lanes, 2*p.Lanes
	}
	size := max(least, int(float64(d.Size.Int())*float64(p.Sharing.RoundBytes)/float64(p.weightBytes(n)))/unit*unit)
	for even := size; 2*even > size && even >= least; even -= unit {
		if d.Size.Int()%even == 0 {
			return even
		}
	}
	return size
}

// weights are the factors of n's terms that are the same in every call.
func (n *nest) weights() (weights []access) {
	for i, a := range n.operands() {
		if len(n.terms) > 0 && n.effort().inTerm[i] && !a.isScratch() && !a.shape.Varies() {
			weights = append(weights, a)
		}
	}
	return weights
}

func (m Machine) weightBytes(n *nest) (bytes int) {
	for _, a := range n.weights() {
		bytes += min(m.For(a.element).Bytes*a.shape.Len(), m.For(a.loaded()).Bytes*n.reached(a).Len())
	}
	return bytes
}
