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
	var done []step
	for rest := b.steps; len(rest) > 0; {
		loops, passed := p.partners(rest)
		done, rest = append(done, passed...), rest[len(loops)+len(passed):]
		if len(loops) == 1 {
			p.interleaveIn(loops[0])
		} else if len(loops) > 1 {
			loops[0].interleave(loops[1:])
		}
		if len(loops) > 0 {
			done = append(done, step{loop: loops[0]})
		}
	}
	b.steps = done
}

// partners are the first of some steps, if it is a loop, and the later loops that can go with it.
// The nests that lie between can run before them all.
func (p *scheduler) partners(steps []step) (loops []*block, passed []step) {
	first := steps[0].loop
	if first == nil {
		return nil, steps[:1]
	}
	loops = []*block{first}
	together, count := steps[:1:1], 0
	for _, s := range steps[1:min(len(steps), maxReach)] {
		if len(loops) == mostInterleaved || stageOf(together...).mustPrecede(stageOf(s)) {
			break
		}
		if s.loop == nil {
			passed = append(passed, s)
			continue
		}
		if together = append(together, s); s.loop.time.Size != first.time.Size || !p.areSmallRecurrences(together) {
			break
		}
		loops, count = append(loops, s.loop), len(passed)
	}
	return loops, passed[:count]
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

// interleave has b take in the nests of other loops: the first of each, then the second, and so on.
func (b *block) interleave(others []*block) {
	bodies := [][]step{b.steps}
	for _, other := range others {
		at := graph.Along(b.time.Axis)
		if other.backwards != b.backwards {
			at = at.Times(-1).Plus(graph.From(b.time.Size.Shifted(-1)))
		}
		for n := range other.nests() {
			n.changeAccesses(func(a *access) { *a = a.through(graph.Coordinates{{Axis: other.time.Axis, Index: at}}) })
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
