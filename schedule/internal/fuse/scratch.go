package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// life is the first and the last step that need a buffer.
type life struct{ first, last int }

// lives numbers the steps of a program, and finds when each buffer is needed.
type lives struct {
	now   int
	of    map[*kernel.Array]*life
	order []*kernel.Array
	loops []life // each after those within it
}

func (l *lives) walk(steps []kernel.Step) {
	for _, step := range steps {
		l.now++
		for _, r := range step.Operands() {
			if r.Array.IsScratch() && l.of[r.Array] == nil {
				l.of[r.Array], l.order = &life{first: l.now}, append(l.order, r.Array)
			}
			if life := l.of[r.Array]; life != nil {
				life.last = l.now
			}
		}
		if start := l.now; step.Loop != nil {
			l.walk(step.Loop.Body)
			l.loops = append(l.loops, life{start, l.now})
		}
	}
}

// placeBuffers gives each buffer an offset in scratch, reusing the room of those that are done with.
func (s *scheduler) placeBuffers() {
	m, p := s.Machine, s.program
	l := &lives{of: map[*kernel.Array]*life{}}
	l.walk(p.Steps)
	for _, loop := range l.loops { // a buffer that enters or leaves a loop is needed in all its rounds
		for _, b := range l.of {
			if b.first <= loop.last && loop.first <= b.last && (b.first < loop.first || loop.last < b.last) {
				*b = life{min(b.first, loop.first), max(b.last, loop.last)}
			}
		}
	}
	slices.SortStableFunc(l.order, func(a, b *kernel.Array) int { return l.of[a].first - l.of[b].first })
	var live []*kernel.Array // by offset
	for _, buffer := range l.order {
		live = slices.DeleteFunc(live, func(a *kernel.Array) bool { return l.of[a].last < l.of[buffer].first })
		buffer.Len = m.Padded(buffer.Len)
		at := 0
		for ; at < len(live) && buffer.Offset+buffer.Len > live[at].Offset; at++ {
			buffer.Offset = roundUp(live[at].Offset+live[at].Len, min(buffer.Len, m.Lanes))
		}
		live, p.Scratch = slices.Insert(live, at, buffer), max(p.Scratch, buffer.Offset+buffer.Len+m.Lanes)
	}
}
