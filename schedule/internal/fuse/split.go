package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

const (
	// inRound is the axis of the terms that a lone row takes at once.
	inRound = entry + 1 + iota
	// firstStrips is the axis that counts the strips of an outermost loop. Those within it take the next ones.
	firstStrips
)

func (b *block) nextStrips() graph.Axis { return firstStrips + graph.Axis(len(b.times())) }

// splitter is the one way to split a loop. Passes differ in their policies: where to split, and into what.
type splitter struct {
	*scheduler
	uses map[*buffer]int // in the whole function
}

// striping has a chain go so many places at a time.
type striping struct {
	chain
	size int
	gain float64
	// shared makes tasks of the strips: a loop over the whole ones, and a loop of one round for the rest.
	shared bool
}

// inParts is the striping of one nest by itself.
func (n *nest) inParts(along graph.Dim, size int) striping {
	return striping{chain: chain{members: []member{{nest: n, axis: along.Axis}}, extent: along.Size}, size: size}
}

// policy says whether to split a chain that begins with the first of some steps, and how.
type policy func(steps []step) (striping, bool)

func (p *scheduler) newSplitter() splitter {
	s := splitter{p, map[*buffer]int{}}
	for n := range p.top.nests() {
		s.count(n)
	}
	return s
}

func (s splitter) count(n *nest) {
	for _, a := range n.accesses() {
		s.uses[a.buffer]++
	}
}

// split follows the policy in b and in the loops within it.
func (s splitter) split(b *block, choose policy) {
	b.steps = s.splitSteps(b, choose)
	for _, inner := range b.steps {
		if inner.loop != nil {
			s.split(inner.loop, choose)
		}
	}
}

// splitSteps asks the policy at each step of b, and again at what a split has made.
func (s splitter) splitSteps(b *block, choose policy) (done []step) {
	for rest := b.steps; len(rest) > 0; {
		if how, ok := choose(rest); ok && how.extent.Mod(how.size).Max() < how.size { // else its rest might be split without end
			rest = s.apply(how, rest, b)
			continue
		}
		done, rest = append(done, rest[0]), rest[1:]
	}
	return done
}

// isInternal reports whether the uses that a chain makes of a buffer are all that there are.
func (s splitter) isInternal(c chain, b *buffer, met map[*buffer]int) bool {
	along, isWritten := c.along[b]
	return isWritten && along != noAxis && b.isScratch() && !b.carried && met[b] == s.uses[b]
}

// internal has the buffers that only a chain uses.
func (s splitter) internal(c chain) map[*buffer]bool {
	met, own := map[*buffer]int{}, map[*buffer]bool{}
	for _, l := range c.members {
		for _, a := range l.operands() {
			if met[a.buffer]++; s.isInternal(c, a.buffer, met) {
				own[a.buffer] = true
			}
		}
	}
	return own
}

// apply replaces a chain among some steps of a block by a loop over its strips, and what that leaves.
func (s splitter) apply(c striping, steps []step, in *block) []step {
	end := c.end()
	before := slices.DeleteFunc(slices.Clone(steps[:end]), func(other step) bool {
		return slices.ContainsFunc(c.members, func(l member) bool { return l.nest == other.nest })
	})
	narrow := s.narrowCalls(c)
	if !narrow.Varies() {
		return slices.Concat(before, s.strips(c, in), steps[end:])
	}
	tall := c.except(narrow.Not())
	tall.size = tallSize(c)
	return slices.Concat(before, s.strips(tall, in), s.strips(c.except(narrow), in), steps[end:])
}

func (s splitter) strips(c striping, in *block) []step {
	rounds := c.extent.Div(c.size)
	whole, rest := s.wholeStrips(c, rounds, in), s.strip(c.chain, c.extent.Mod(c.size), graph.From(rounds.Scaled(c.size)))
	if c.shared && rest != nil {
		rest = []step{{loop: oneRound(rest, in)}}
		rest[0].loop.continues = true
	}
	return append(whole, rest...)
}

// wholeStrips is a loop over so many strips, or a lone one by itself: no shape has an axis of one place.
func (s splitter) wholeStrips(c striping, rounds shapes.Extent, in *block) []step {
	if rounds.Is(1) {
		return s.strip(c.chain, shapes.Of(c.size), graph.At(0))
	}
	loop := &block{parent: in, isTask: c.shared, time: graph.Dim{Axis: in.nextStrips(), Size: rounds}}
	loop.steps = s.strip(c.chain, shapes.Of(c.size), graph.Along(loop.time.Axis).Times(c.size))
	return []step{{loop: loop}}
}

// strip is the work of a chain on so many places from a start. What only the chain uses gets a buffer of that size.
func (s splitter) strip(c chain, size shapes.Extent, start graph.Index) (steps []step) {
	if size.Is(0) {
		return nil
	}
	short := map[*buffer]*buffer{}
	for b := range s.internal(c) {
		short[b] = b.resized(c.along[b], size)
		short[b].height = b.heightAlong(c.along[b])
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
