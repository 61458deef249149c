package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Sharing asks for a program of tasks.
type Sharing struct {
	// Threads is false if only the rows of a batch share the rounds.
	Threads bool
	// Round and Stage are what it costs threads to hand out one round of a task, and to end a stage.
	Round, Stage float64
	// RoundBytes of weights stay in the cache from one row to the next.
	RoundBytes int
	// Sizes is how many the function has.
	Sizes int
}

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
	if p.Sharing == nil || !p.Sharing.Threads {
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

// taskGroups keeps together the tasks that one split made. What was not split becomes tasks of one round,
// a few matrices at a time.
func (p *scheduler) taskGroups() (groups [][]step) {
	for rest := p.top.steps; len(rest) > 0; {
		first, count := rest[0].loop, max(1, p.stepsOfRound(rest))
		for first != nil && count < len(rest) && rest[count].loop != nil && rest[count].loop.continues {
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

// stepsOfRound counts those that some steps begin with, as far as their weights stay in the cache together.
// For threads a loop stands by itself, since it may run beside another.
func (p *scheduler) stepsOfRound(steps []step) int {
	bytes := 0
	for i, s := range steps {
		if s.loop != nil && (s.loop.isTask || p.Sharing.Threads) {
			return i
		}
		more := 0
		for n := range (&block{steps: steps[i : i+1]}).nests() {
			more += p.weightBytes(n)
		}
		if bytes > 0 && more > 0 && bytes+more > p.Sharing.RoundBytes {
			return i
		}
		bytes += more
	}
	return len(steps)
}
