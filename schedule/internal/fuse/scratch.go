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

// livesIn finds those of the scratch buffers of some steps. Stages lists how many of the steps run at once, in turn.
func livesIn(steps []kernel.Step, stages []int) *lives {
	l := &lives{of: map[*kernel.Array]*life{}}
	for _, count := range stages {
		start := l.now + 1
		l.walk(steps[:count])
		steps = steps[count:]
		for _, b := range l.of {
			if b.last >= start {
				*b = life{min(b.first, start), l.now}
			}
		}
	}
	l.walk(steps)
	for _, loop := range l.loops { // a buffer that enters or leaves a loop is needed in all its rounds
		for _, b := range l.of {
			if b.first <= loop.last && loop.first <= b.last && (b.first < loop.first || loop.last < b.last) {
				*b = life{min(b.first, loop.first), max(b.last, loop.last)}
			}
		}
	}
	return l
}

// place gives each buffer an offset, reusing the room of those that are done with. It returns the length of it all.
func (l *lives) place(m Machine) (length int) {
	slices.SortStableFunc(l.order, func(a, b *kernel.Array) int { return l.of[a].first - l.of[b].first })
	var live []*kernel.Array // by offset
	for _, buffer := range l.order {
		live = slices.DeleteFunc(live, func(a *kernel.Array) bool { return l.of[a].last < l.of[buffer].first })
		buffer.Len = m.Padded(buffer.Len)
		at := 0
		for ; at < len(live) && buffer.Offset+buffer.Len > live[at].Offset; at++ {
			buffer.Offset = roundUp(live[at].Offset+live[at].Len, min(buffer.Len, m.Lanes))
		}
		live, length = slices.Insert(live, at, buffer), max(length, buffer.Offset+buffer.Len+m.Lanes)
	}
	return length
}

// placeBuffers lays out scratch.
func (s *scheduler) placeBuffers() {
	p := s.program
	if p.HasTasks() {
		s.placeOwnBuffers()
	}
	p.Scratch = s.layOut(livesIn(p.Steps, p.Stages), p.Steps)
}

// layOut places the buffers of l, which only some steps use, and returns the length of it all.
func (s *scheduler) layOut(l *lives, steps []kernel.Step) int {
	elastic, scale := s.takeElastic(l)
	length := l.place(s.Machine)
	if len(elastic.order) == 0 {
		return length
	}
	return s.placeElastic(elastic, steps, scale, roundUp(length, s.Lanes))
}

// placeOwnBuffers moves those that each round of a task fills anew to the scratch that each thread has to itself.
func (s *scheduler) placeOwnBuffers() {
	p := s.program
	users := map[*kernel.Array]*kernel.Loop{} // nil for a buffer that outlasts a round
	for _, task := range p.Steps {
		for step := range kernel.All(task.Loop.Body) {
			for _, r := range step.Operands() {
				user, isMet := users[r.Array]
				users[r.Array] = task.Loop
				if isMet && user != task.Loop || !r.Per[0].Is(0) {
					users[r.Array] = nil
				}
			}
		}
	}
	for _, task := range p.Steps {
		l := livesIn(task.Loop.Body, nil)
		l.order = slices.DeleteFunc(l.order, func(a *kernel.Array) bool { return users[a] == nil })
		for _, a := range l.order {
			a.Name = kernel.Own
		}
		p.Own = max(p.Own, s.layOut(l, task.Loop.Body))
	}
}
