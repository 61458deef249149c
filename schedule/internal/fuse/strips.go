package fuse

// leastGain is the share of a chain's cost that strips must save.
const leastGain = 0.04

// stripSizes are the places that a strip may have. The usual register tiles divide the larger ones.
var stripSizes = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 192, 384, 768, 1536, 3072}

// splitChains has a chain of nests with large results go a strip at a time, so that what one nest gives the
// next is still in the cache. Attention thus goes by heads and by queries, and never stores all its scores.
func (p *scheduler) splitChains() {
	s := p.newSplitter()
	s.split(&p.top, func(steps []step) (striping, bool) {
		best := s.bestStriping(steps)
		return best, best.gain > 0 && best.gain >= s.bestStriping(steps[1:]).gain
	})
}

// bestStriping is the one that gains most among the chains that begin with the first of some steps.
func (s splitter) bestStriping(steps []step) (best striping) {
	if len(steps) < 2 || steps[0].loop != nil || steps[0].over.Union(steps[0].terms).Len() <= warmBytes/s.Bytes {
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
				if gain := (1-leastGain)*whole[i] - price; gain > best.gain {
					best = striping{chain: chain{c.members[:i+1], c.extent, c.along}, size: size, gain: gain}
				}
			}
		}
	}
	return best
}
