package fuse

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

const (
	// Up to so many bytes are sure to be in the second-level cache when the next nest needs them.
	warmBytes = kernel.NearBytes / 2
	// leastGain is the share of a chain's cost that strips must save.
	leastGain = 0.04
	// firstStrips is the axis that counts the strips of an outermost loop. Those within it take the next ones.
	firstStrips = looked + 1
)

// stripSizes are the places that a strip may have. The usual register tiles divide the larger ones.
var stripSizes = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 192, 384, 768, 1536, 3072}

// stripper has a chain of nests with large results go a strip at a time, so that what one nest gives the
// next is still in the cache. Attention thus goes by heads and by queries, and never stores all its scores.
type stripper struct {
	*plan
	uses map[*buffer]int // in the whole function
}

// cut is a way to go through a chain.
type cut struct {
	chain
	size int
	gain float64
}

func (p *plan) cutStrips() {
	s := stripper{p, map[*buffer]int{}}
	for n := range p.top.nests() {
		s.count(n)
	}
	s.block(&p.top)
}

func (s stripper) count(n *nest) {
	for _, a := range n.accesses() {
		s.uses[a.buffer]++
	}
}

func (s stripper) block(b *block) {
	var done []step
	for rest := b.steps; len(rest) > 0; {
		if best := s.bestCut(rest); best.gain > 0 && best.gain >= s.bestCut(rest[1:]).gain {
			rest = s.apply(best, rest, b)
			continue
		}
		if rest[0].loop != nil {
			s.block(rest[0].loop)
		}
		done, rest = append(done, rest[0]), rest[1:]
	}
	b.steps = done
}

// bestCut is the one that gains most among the chains that begin with the first of some steps.
func (s stripper) bestCut(steps []step) (best cut) {
	if len(steps) < 2 || steps[0].loop != nil || steps[0].over.Union(steps[0].terms).Len() <= warmBytes/s.Bytes {
		return best
	}
	for _, d := range steps[0].over {
		c := chainFrom(steps, d)
		whole := s.prices(c, d.Size)
		for _, size := range stripSizes {
			if 2*size > d.Size {
				break
			}
			for i, price := range s.prices(c, size) {
				if gain := (1-leastGain)*whole[i] - price; gain > best.gain {
					best = cut{chain{c.links[:i+1], c.extent, c.along}, size, gain}
				}
			}
		}
	}
	return best
}

// prices lists the cost of a chain up to each of its links, as far as they can go in strips of a size.
func (s stripper) prices(c chain, size int) (prices []float64) {
	var work, passed, shared, inHand float64
	met := map[*buffer]int{}
	for _, l := range c.links {
		if size < c.extent && !s.suits(l, size, c.extent%size) {
			break
		}
		work += max(s.work(l, c.extent), float64(c.extent/size)*s.work(l, size)+s.work(l, c.extent%size))
		var touched float64
		for _, a := range l.operands() {
			bytes := float64(s.Bytes * min(a.shape.Len(), l.reached(a).Len()))
			if a.at.Uses(l.axis) == 0 {
				shared, touched = shared+bytes, touched+bytes
				continue
			}
			touched += bytes * float64(size) / float64(c.extent)
			if met[a.buffer]++; met[a.buffer] > 1 {
				passed += bytes
			} else {
				work += s.scattering(a, l, size, bytes)
			}
			if s.isInternal(c, a.buffer, met) { // it lies together, and its first store finds the last strip's lines
				work, passed = work-s.scattering(a, l, size, bytes), passed+bytes
			}
		}
		inHand = max(inHand, touched)
		again := float64(ceilDiv(c.extent, size)-1) * shared
		prices = append(prices, work+s.fetching(passed, inHand)+s.fetching(again, kernel.NearBytes+shared))
	}
	return prices
}

// suits reports whether strips of a size, and what they leave, keep l's registers filled.
func (s stripper) suits(l link, size, rest int) bool {
	switch {
	case l.axis != l.lanes && l.axis != l.loaded:
		return true
	case l.form == kernel.Dot:
		return size > 1 && rest != 1
	default:
		return size%s.Lanes == 0 && rest != 1
	}
}

// work is the cost of the arithmetic of one strip.
func (s stripper) work(l link, size int) float64 {
	if size == 0 {
		return 0
	}
	n := *l.nest
	n.over = n.over.Resized(l.axis, size)
	_, cost := s.outline(&n, n.orientation, s.addresses(l.nest))
	return cost
}

// fetching is the cost of loading bytes that wait among so many. It grows from cache to cache.
func (m Machine) fetching(bytes, among float64) float64 {
	const mostDoublings = 6
	doublings := min(mostDoublings, bits.Len(uint(min(among, math.MaxInt32))/(warmBytes+1)))
	return bytes / float64(m.Lanes/2*m.Bytes) * float64(doublings)
}

// scattering is what it costs more to fetch an operand in the short runs that strips make of its rows.
func (m Machine) scattering(a access, l link, size int, bytes float64) float64 {
	const longRun = 1024 // bytes, which the processor's prefetcher follows well
	if a.at.Of(a.inner).Stride(l.axis) == 0 {
		return 0
	}
	return m.fetching(bytes*float64(ceilDiv(longRun, size*m.Bytes)-1), bytes)
}

// isInternal reports whether the uses that a chain makes of a buffer are all that there are.
func (s stripper) isInternal(c chain, b *buffer, met map[*buffer]int) bool {
	along, isWritten := c.along[b]
	return isWritten && along != noAxis && b.isScratch() && !b.carried && met[b] == s.uses[b]
}

// apply replaces a chain among some steps of a block by a loop over its strips, and what that leaves.
func (s stripper) apply(c cut, steps []step, in *block) []step {
	end, rounds := c.links[len(c.links)-1].position+1, c.extent/c.size
	before := slices.DeleteFunc(slices.Clone(steps[:end]), func(other step) bool {
		return slices.ContainsFunc(c.links, func(l link) bool { return l.nest == other.nest })
	})
	loop := &block{parent: in, time: graph.Dim{Axis: firstStrips + graph.Axis(len(in.times())), Size: rounds}}
	loop.steps = s.strip(c.chain, c.size, graph.Along(loop.time.Axis).Times(c.size))
	return slices.Concat(before, []step{{loop: loop}}, s.strip(c.chain, c.extent%c.size, graph.At(rounds*c.size)), steps[end:])
}

// strip is the work of a chain on so many places from a start. What only the chain uses gets a buffer of that size.
func (s stripper) strip(c chain, size int, start graph.Index) (steps []step) {
	if size == 0 {
		return nil
	}
	met, short := map[*buffer]int{}, map[*buffer]*buffer{}
	for _, l := range c.links {
		for _, a := range l.operands() {
			if met[a.buffer]++; s.isInternal(c, a.buffer, met) {
				short[a.buffer] = a.resized(c.along[a.buffer], size)
			}
		}
	}
	for _, l := range c.links {
		n := *l.nest
		n.over, n.reads, n.writes = n.over.Resized(l.axis, size), slices.Clone(n.reads), slices.Clone(n.writes)
		place := graph.Along(l.axis).Within(n.over)
		move := func(a *access) {
			*a = a.through(graph.Coordinates{{Axis: l.axis, Index: start.Plus(place)}})
			if b := short[a.buffer]; b != nil {
				a.at[slices.IndexFunc(a.at, func(at graph.Coordinate) bool { return at.Axis == c.along[a.buffer] })].Index = place
				a.buffer = b
			}
		}
		for i := range n.reads {
			move(&n.reads[i])
		}
		for i := range n.writes {
			move(&n.writes[i].access)
		}
		s.count(&n)
		steps = append(steps, step{nest: &n})
	}
	return steps
}
