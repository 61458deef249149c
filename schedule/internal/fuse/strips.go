package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

const (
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
	*scheduler
	uses map[*buffer]int // in the whole function
}

// striping is a way to go through a chain.
type striping struct {
	chain
	size int
	gain float64
}

func (p *scheduler) cutStrips() {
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
		if best := s.bestStriping(rest); best.gain > 0 && best.gain >= s.bestStriping(rest[1:]).gain {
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

// bestStriping is the one that gains most among the chains that begin with the first of some steps.
func (s stripper) bestStriping(steps []step) (best striping) {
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
					best = striping{chain{c.members[:i+1], c.extent, c.along}, size, gain}
				}
			}
		}
	}
	return best
}

// isInternal reports whether the uses that a chain makes of a buffer are all that there are.
func (s stripper) isInternal(c chain, b *buffer, met map[*buffer]int) bool {
	along, isWritten := c.along[b]
	return isWritten && along != noAxis && b.isScratch() && !b.carried && met[b] == s.uses[b]
}

// apply replaces a chain among some steps of a block by a loop over its strips, and what that leaves.
func (s stripper) apply(c striping, steps []step, in *block) []step {
	end, rounds := c.members[len(c.members)-1].position+1, c.extent.Div(c.size)
	before := slices.DeleteFunc(slices.Clone(steps[:end]), func(other step) bool {
		return slices.ContainsFunc(c.members, func(l member) bool { return l.nest == other.nest })
	})
	loop := &block{parent: in, time: graph.Dim{Axis: firstStrips + graph.Axis(len(in.times())), Size: rounds}}
	loop.steps = s.strip(c.chain, shapes.Of(c.size), graph.Along(loop.time.Axis).Times(c.size))
	return slices.Concat(before, []step{{loop: loop}}, s.strip(c.chain, c.extent.Mod(c.size), graph.From(rounds.Scaled(c.size))), steps[end:])
}

// strip is the work of a chain on so many places from a start. What only the chain uses gets a buffer of that size.
func (s stripper) strip(c chain, size shapes.Extent, start graph.Index) (steps []step) {
	if size.Is(0) {
		return nil
	}
	met, short := map[*buffer]int{}, map[*buffer]*buffer{}
	for _, l := range c.members {
		for _, a := range l.operands() {
			if met[a.buffer]++; s.isInternal(c, a.buffer, met) {
				short[a.buffer] = a.resized(c.along[a.buffer], size)
			}
		}
	}
	for _, l := range c.members {
		n := *l.nest
		n.over, n.reads, n.writes = n.over.Resized(l.axis, size), slices.Clone(n.reads), slices.Clone(n.writes)
		place := graph.Along(l.axis).Within(n.over)
		n.changeAccesses(func(a *access) {
			*a = a.through(graph.Coordinates{{Axis: l.axis, Index: start.Plus(place)}})
			if b := short[a.buffer]; b != nil {
				a.at[slices.IndexFunc(a.at, func(at graph.Coordinate) bool { return at.Axis == c.along[a.buffer] })].Index = place
				a.buffer = b
			}
		})
		s.count(&n)
		steps = append(steps, step{nest: &n})
	}
	return steps
}
