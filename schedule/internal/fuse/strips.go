package fuse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// leastGain is the share of a chain's cost that strips must save.
const leastGain = 0.04

// stripSizes are the places that a strip may have. The usual register tiles divide the larger ones.
var stripSizes = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 192, 384, 768, 1536, 3072}

// splitChains has a chain of nests with large results go a strip at a time, so that what one nest gives the
// next is still in the cache. Attention thus goes by heads and by queries, and never stores all its scores.
func (p *scheduler) splitChains() {
	s, known := p.newSplitter(), map[step]striping{}
	bestFrom := func(steps []step) striping {
		if len(steps) == 0 {
			return striping{}
		}
		return remember(&known, steps[0], func() striping { return s.bestStriping(steps) })
	}
	s.split(&p.top, func(steps []step) (striping, bool) {
		best := bestFrom(steps)
		if best.gain <= 0 || best.gain < bestFrom(best.fromSecond(steps)).gain {
			return best, false
		}
		withNext := best.gain + bestFrom(steps[best.end():]).gain
		for _, l := range best.members {
			if other := bestFrom(steps[l.position:]); other.gain > withNext && l.position+other.end() > best.end() {
				return best, false // it would cut a better chain in two
			}
		}
		clear(known)
		return best, true
	})
}

// bestStriping is the one that gains most among the chains that begin with the first of some steps.
func (s splitter) bestStriping(steps []step) (best striping) {
	if len(steps) < 2 || steps[0].loop != nil || steps[0].isSpare() || steps[0].over.Union(steps[0].terms).Len() <= warmBytes/s.Bytes {
		return best
	}
	for _, d := range steps[0].over {
		c := chainFrom(steps, d)
		whole := s.prices(c, d.Size.Max())
		for _, size := range stripSizes {
			if 2*size > d.Size.Max() {
				break
			}
			for i, price := range s.prices(c, size) {
				option := striping{chain: c.upTo(i), size: size, gain: (1-leastGain)*whole[i] - price}
				if within := s.gainWithin(option); within > 0 {
					option.gain = whole[i] - price + within
				}
				if option.gain > best.gain {
					best = option
				}
			}
		}
	}
	return best
}

// gainWithin is what further strips would gain within those of one place, if even that is too much for the cache.
// One head of a long attention is, but its queries then share only its own keys.
func (s splitter) gainWithin(c striping) float64 {
	if c.size > 1 || c.members[0].over.Len()/c.extent.Max() <= warmBytes/s.Bytes {
		return 0
	}
	s.uses = maps.Clone(s.uses)
	return float64(c.extent.Max()) * s.bestStriping(s.strip(c.chain, shapes.Of(1), graph.At(0))).gain
}

// splitTallProducts keeps the rows of a product in the second-level cache, since each panel of its matrix reads them all.
func (p *scheduler) splitTallProducts() {
	const leastRows = 48 // pay for fetching the matrix again
	p.newSplitter().split(&p.top, func(steps []step) (how striping, ok bool) {
		n := steps[0].nest
		if n == nil || len(n.terms) == 0 {
			return how, false
		}
		call, loops := p.kernelOf(n)
		k, bytes := call.Kernel, 0
		planes, _ := k.PlanesByMatrix()
		rows := append([]kernel.Axis{kernel.Rows}, planes...)
		for i, o := range k.Operands {
			if o.Strides[kernel.Lanes] == 0 {
				bytes += k.Footprint(i, append(k.Terms(), rows...)...) * p.For(o.Type).Bytes
			}
		}
		if bytes = int(n.share() * float64(bytes)); !k.ByPanels || bytes <= 2*kernel.NearBytes {
			return how, false
		}
		// A short call stays whole if the cut is along a size.
		slices.SortStableFunc(rows, func(a, b kernel.Axis) int { return cmp.Compare(slices.Index(k.Varying, a), slices.Index(k.Varying, b)) })
		return p.outermostPart(n, loops, rows, min(bytes/warmBytes, k.Count(rows...)/leastRows))
	})
}

// splitPartialPanels gives the last few columns of a large matrix a nest of their own. The others are then whole
// panels, which a prediction can pack.
func (p *scheduler) splitPartialPanels() {
	p.newSplitter().split(&p.top, func(steps []step) (how striping, ok bool) {
		n := steps[0].nest
		if n == nil || len(n.terms) == 0 || n.form != kernel.Across || n.pads() {
			return how, false
		}
		lanes := n.over.Size(n.lanes)
		if lanes.Varies() || lanes.Int() < p.Lanes || lanes.Int()%p.Lanes == 0 {
			return how, false
		}
		call, _ := p.kernelOf(n)
		for i, a := range n.operands() {
			if k := call.Kernel; k.ByPanels && (k.Extent[kernel.Rows] > 1 || n.isSpare()) && k.Operands[i].IsMatrix() && !a.isScratch() && a.shape.Len() > kernel.FarBytes/p.Bytes {
				return n.inParts(graph.Dim{Axis: n.lanes, Size: lanes}, lanes.Int()/p.Lanes*p.Lanes), true
			}
		}
		return how, false
	})
}
