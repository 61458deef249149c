package fuse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// task is a unit of work that a kernel takes whole: computing a kept value, writing a result,
// or writing one part of a Concat.
type task struct {
	value  *graph.Value
	shape  graph.Shape
	result *Result
	part   *part
	inputs []input
	rank   int // tasks run in this order
	group  *group
}

// part is a place in a Concat.
type part struct {
	of    *graph.Value
	start int
}

// input is a kept value that a task needs.
type input struct {
	value *graph.Value
	// direct means that each element of the task needs only the same element of the value,
	// so that it can pass in a register.
	direct bool
}

func (t *task) computes() bool { return t.result == nil && t.part == nil }

func (t *task) label() graph.Label {
	switch {
	case t.result != nil:
		return t.result.Label
	case t.part != nil:
		return t.part.of.Label
	default:
		return t.value.Label
	}
}

func (t *task) reduces() bool {
	return t.result != nil && t.result.SumRows || t.computes() && t.value.Op.Class() == graph.Reduction
}

// isKept reports whether v is computed once by a task of its own. Leaves and views are only
// addresses. A matrix is computed again wherever it is used, unless it is small and costly.
func isKept(v *graph.Value) bool {
	const smallMatrix = 4096
	switch {
	case v.Op.Class() == graph.Leaf || v.Op.Class() == graph.View:
		return false
	case v.Shape.IsMatrix():
		return !varies(v) && v.Shape.Len() <= smallMatrix && isCostlyMatrix(v)
	default:
		return true
	}
}

func isCostlyMatrix(v *graph.Value) bool {
	return v.Shape.IsMatrix() && (kernel.IsCostly(v.Op) || slices.ContainsFunc(v.Args, isCostlyMatrix))
}

// term is what a task that reduces adds up.
func (t *task) term() *graph.Value {
	if t.computes() {
		return t.value.Args[0]
	}
	return t.value
}

// takesProduct reports whether a reduction does the multiplication of its term, as multiply-adds.
// A vector that is summed over samples is the derivative by a bias, which is at hand anyway.
func (t *task) takesProduct() bool {
	return t.reduces() && t.term().Op == graph.Mul && (t.computes() || t.value.Shape.IsMatrix())
}

// operands lists what a task's own primitive is applied to.
func (t *task) operands() []*graph.Value {
	switch {
	case t.takesProduct():
		return t.term().Args
	case t.computes():
		return t.value.Args
	default:
		return []*graph.Value{t.value}
	}
}

func (t *task) findInputs() {
	for _, arg := range t.operands() {
		for _, v := range graph.OrderBy(throughUnkept, arg) {
			if isKept(v) {
				direct := v == arg && v.Shape == t.shape && v.Op != graph.Concat && !t.reduces()
				t.inputs = append(t.inputs, input{v, direct})
			}
		}
	}
}

func throughUnkept(v *graph.Value) []*graph.Value {
	if isKept(v) {
		return nil
	}
	return v.Args
}

// plan lists the tasks that give the results and the wanted values, in an order in which they can run.
// Values that are not inside are left to someone else, and returned.
func plan(results []Result, wanted []*graph.Value, inside func(*graph.Value) bool) (tasks []*task, outside []*graph.Value) {
	todo := slices.Clone(wanted)
	add := func(t *task) {
		t.findInputs()
		// A value waits for its turn in the graph, but is written out as soon as it is there.
		if t.computes() {
			t.rank = 2 * t.value.ID
		}
		for _, in := range t.inputs {
			t.rank, todo = max(t.rank, 2*in.value.ID+1), append(todo, in.value)
		}
		if t.result != nil && t.result.Mode == Add {
			t.rank = max(t.rank, tasks[len(tasks)-1].rank)
		}
		tasks = append(tasks, t)
	}
	for i := range results {
		add(&task{value: results[i].Value, shape: results[i].Shape, result: &results[i]})
	}
	seen := map[*graph.Value]bool{}
	for len(todo) > 0 {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		switch {
		case seen[v]:
		case !inside(v):
			outside = append(outside, v)
		case v.Op == graph.Concat:
			start := 0
			for _, arg := range v.Args {
				add(&task{value: arg, shape: v.Shape.With(graph.Unit, arg.Shape[graph.Unit]), part: &part{v, start}})
				start += arg.Shape[graph.Unit]
			}
		default:
			add(&task{value: v, shape: v.Shape})
		}
		seen[v] = true
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(a.rank, b.rank) })
	return tasks, outside
}

// group is the tasks of one kernel. Only the first can be a reduction.
type group struct {
	index int
	tasks []*task
}

// maxTasks bounds the code of one kernel, and the values that it holds in registers.
const maxTasks = 48

// groups fuses tasks. Each joins the last group that it depends on, if it can take its inputs
// from there in registers, or else a later group of elementwise work of its shape.
func groups(tasks []*task) (all []*group) {
	ready := map[*graph.Value]*group{}
	open := map[graph.Shape]*group{}
	for _, t := range tasks {
		var last *group
		for _, in := range t.inputs {
			if g := ready[in.value]; g != nil && (last == nil || g.index > last.index) {
				last = g
			}
		}
		indirect := func(in input) bool { return ready[in.value] == last && !in.direct }
		other := open[t.shape]
		switch {
		case t.reduces() || t.result != nil && t.result.Mode == Add:
		case last != nil && len(last.tasks) < maxTasks && !slices.ContainsFunc(t.inputs, indirect):
			t.group = last
		case t.computes() && other != nil && len(other.tasks) < maxTasks && (last == nil || other.index > last.index):
			t.group = other
		}
		if t.group == nil {
			t.group = &group{index: len(all)}
			all = append(all, t.group)
			if t.computes() && !t.reduces() {
				open[t.shape] = t.group
			}
		}
		t.group.tasks = append(t.group.tasks, t)
		switch {
		case t.computes():
			ready[t.value] = t.group
		case t.part != nil && (ready[t.part.of] == nil || ready[t.part.of].index < t.group.index):
			ready[t.part.of] = t.group
		}
	}
	return all
}
