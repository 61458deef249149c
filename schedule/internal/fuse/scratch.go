package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/kernel"
)

// life is the first and the last step that need a buffer.
type life struct{ first, last int }

// lives numbers the steps of a program, and finds when each buffer is needed.
type lives struct {
	now   int
	of    map[*kernel.Array]*life
	order []*kernel.Array
}

func (l *lives) walk(steps []kernel.Step) {
	for _, step := range steps {
		l.now++
		for _, r := range step.Refs {
			if r.Array.Name == "" && l.of[r.Array] == nil {
				l.of[r.Array], l.order = &life{first: l.now}, append(l.order, r.Array)
			}
			if life := l.of[r.Array]; life != nil {
				life.last = l.now
			}
		}
		if step.Loop != nil {
			l.walkLoop(step.Loop)
		}
	}
}

// walkLoop keeps what was made before a loop until its end, since the next round reads it again.
func (l *lives) walkLoop(loop *kernel.Loop) {
	start := l.now
	l.walk(loop.Body)
	for step := range kernel.Kernels(loop.Body) {
		for _, r := range step.Refs {
			if life := l.of[r.Array]; life != nil && life.first < start {
				life.last = l.now
			}
		}
	}
}

// placeBuffers gives each buffer an offset in scratch, reusing the room of those that are done with.
func (s *scheduler) placeBuffers(p *kernel.Program) {
	l := &lives{of: map[*kernel.Array]*life{}}
	l.walk(p.Steps)
	ending := slices.Clone(l.order)
	slices.SortStableFunc(ending, func(a, b *kernel.Array) int { return l.of[a].last - l.of[b].last })
	if s.Lanes == 1 {
		p.Piece = s.MaxBuffer
	}
	type gap struct{ offset, size int }
	var free []gap
	for _, buffer := range l.order {
		for ; l.of[ending[0]].last < l.of[buffer].first; ending = ending[1:] {
			free = append(free, gap{ending[0].Offset, ending[0].Len})
		}
		buffer.Len = ceilDiv(buffer.Len, s.Lanes) * s.Lanes
		best := -1
		for i, g := range slices.Backward(free) {
			if g.size >= buffer.Len && (best < 0 || g.size < free[best].size) {
				if best = i; g.size == buffer.Len {
					break
				}
			}
		}
		if best < 0 {
			buffer.Offset = grow(p, buffer.Len)
			continue
		}
		g := free[best]
		if buffer.Offset, free[best] = g.offset, (gap{g.offset + buffer.Len, g.size - buffer.Len}); g.size == buffer.Len {
			free = slices.Delete(free, best, best+1)
		}
	}
}

// grow adds room to the end of scratch, within one piece.
func grow(p *kernel.Program, size int) (offset int) {
	if offset = p.Scratch; p.Piece > 0 && offset%p.Piece+size > p.Piece {
		offset = ceilDiv(offset, p.Piece) * p.Piece
	}
	p.Scratch = offset + size
	return offset
}

// eyeReach is how far from its 1 the steps read the Eye array, with room for a whole register.
func (s *scheduler) eyeReach(steps []kernel.Step, ends [kernel.NumCounters]int) (reach int) {
	for _, step := range steps {
		if step.Loop != nil {
			inner := ends
			inner[step.Loop.Counter] = step.Loop.End
			reach = max(reach, s.eyeReach(step.Loop.Body, inner))
		}
		for i, r := range step.Refs {
			if r.Array.Name != kernel.Eye {
				continue
			}
			low, high := step.Kernel.Reach(i)
			for c, per := range r.Per {
				low, high = low+min(0, per*ends[c]), high+max(0, per*ends[c])
			}
			reach = max(reach, -r.Offset-low, r.Offset+high+s.Lanes)
		}
	}
	return reach
}
