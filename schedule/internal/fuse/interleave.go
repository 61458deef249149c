package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A step of a small recurrence mostly waits for its own results. So those of one length that need nothing of each
// other, such as the two directions of a layer, share a loop: the processor works on one while another waits.

// mostInterleaved are enough to keep it busy.
const mostInterleaved = 4

func (p *scheduler) interleaveLoops() { p.interleaveIn(&p.top) }

func (p *scheduler) interleaveIn(b *block) {
	for i := 0; i < len(b.steps); i++ {
		if b.steps[i].loop == nil {
			continue
		}
		p.interleaveIn(b.steps[i].loop)
		if before, loops, after := p.partners(b.steps[i:]); len(loops) > 1 {
			interleave(loops)
			b.steps = slices.Replace(b.steps, i, i+len(before)+len(loops)+len(after), slices.Concat(before, loops[:1], after)...)
			i += len(before)
		}
	}
}

// partners are the loop that some steps begin with, and the later ones that can go with it.
// The steps among those can run before them all, or else must wait for them.
func (p *scheduler) partners(steps []step) (before, loops, after []step) {
	var free, waiting []step
	loops = []step{steps[0]}
	if !p.areSmallRecurrences(loops) {
		return nil, loops, nil
	}
	pending := stageOf(loops...)
	for _, s := range steps[1:min(len(steps), maxReach)] {
		switch together := append(slices.Clip(loops), s); {
		case pending.mustPrecede(stageOf(s)):
			waiting = append(waiting, s)
		case s.loop == nil:
			free = append(free, s)
			continue
		case len(loops) == mostInterleaved || !s.loop.canGoAlong(steps[0].loop.time) || !p.areSmallRecurrences(together):
			return before, loops, after
		default:
			before, loops, after = free, together, waiting
		}
		pending.add(s)
	}
	return before, loops, after
}

// canGoAlong reports whether another time can stand for b's: it is as long, and no nest of b has it as an axis of its own.
func (b *block) canGoAlong(time graph.Dim) bool {
	for n := range b.nests() {
		if n.spans(time) {
			return false
		}
	}
	return b.time.Size == time.Size
}

// areSmallRecurrences reports whether some loops hold only nests, whose weights all stay in the first-level cache.
func (p *scheduler) areSmallRecurrences(loops []step) bool {
	points := 0
	for _, s := range loops {
		for _, inner := range s.loop.steps {
			if s.loop.isBatch || inner.loop != nil {
				return false
			}
			points += inner.over.Union(inner.terms).Len()
		}
	}
	return points <= kernel.ResidentBytes/p.Bytes
}

// interleave has the first of some loops take in the nests of the others: the first of each, then the second, and so on.
func interleave(loops []step) {
	b := loops[0].loop
	bodies := [][]step{b.steps}
	for _, s := range loops[1:] {
		other, at := s.loop, graph.Along(b.time.Axis)
		if other.backwards != b.backwards {
			at = at.Times(-1).Plus(graph.From(b.time.Size.Shifted(-1)))
		}
		for n := range other.nests() {
			n.substitute(other.time.Axis, at)
		}
		bodies = append(bodies, other.steps)
	}
	b.steps = nil
	for i := 0; len(bodies) > 0; i++ {
		bodies = slices.DeleteFunc(bodies, func(body []step) bool { return i >= len(body) })
		for _, body := range bodies {
			b.steps = append(b.steps, body[i])
		}
	}
}
