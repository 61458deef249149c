package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// maxHoist is how many stages back a task may move. Its buffers then live longer.
const maxHoist = 2

// oneRound is a loop that runs some steps once.
func oneRound(steps []step, in *block) *block {
	b := &block{parent: in, steps: steps}
	b.time.Axis, b.time.Size = noAxis, shapes.Of(1)
	for _, s := range steps {
		if s.loop != nil {
			s.loop.parent = b
		}
	}
	return b
}

// stage is some tasks that may run at once, with the memory that they use.
type stage struct {
	tasks         []step
	read, written map[any]bool // by buffer, or by the name of an argument
}

func stageOf(tasks ...step) *stage {
	s := &stage{read: map[any]bool{}, written: map[any]bool{}}
	s.add(tasks...)
	return s
}

func (s *stage) add(tasks ...step) {
	s.tasks = append(s.tasks, tasks...)
	for n := range (&block{steps: tasks}).nests() {
		for _, a := range n.sources() {
			s.read[a.memory()] = true
		}
		for _, w := range n.writes {
			s.written[w.memory()] = true
		}
	}
}

// mustPrecede reports whether it matters that s comes before other.
func (s *stage) mustPrecede(other *stage) bool {
	for memory := range other.written {
		if s.read[memory] || s.written[memory] {
			return true
		}
	}
	for memory := range other.read {
		if s.written[memory] {
			return true
		}
	}
	return false
}

// formStages makes each step at the top a task, and lets those that need nothing of each other share a stage:
// the three products of an attention, or the two directions of a recurrence.
func (p *scheduler) formStages() {
	if p.Sharing == nil {
		return
	}
	var stages []*stage
	for _, group := range p.taskGroups() {
		next, at := stageOf(group...), len(stages)
		for at > max(0, len(stages)-maxHoist) && !stages[at-1].mustPrecede(next) {
			at--
		}
		if at == len(stages) {
			stages = append(stages, next)
		} else {
			stages[at].add(group...)
		}
	}
	p.top.steps = nil
	for _, s := range stages {
		p.top.steps, p.stages = append(p.top.steps, s.tasks...), append(p.stages, len(s.tasks))
	}
}

// taskGroups keeps together the tasks that one split made, since they write apart. What was not split becomes
// tasks of one round: each loop by itself, and the nests between together.
func (p *scheduler) taskGroups() (groups [][]step) {
	for rest := p.top.steps; len(rest) > 0; {
		first := rest[0].loop
		count := 1
		for count < len(rest) && (first == nil && rest[count].loop == nil || first != nil && rest[count].loop != nil && rest[count].loop.continues) {
			count++
		}
		group := slices.Clone(rest[:count])
		if first == nil || !first.isTask {
			group = []step{{loop: oneRound(group, &p.top)}}
		}
		groups, rest = append(groups, group), rest[count:]
	}
	return groups
}
