package graph

import (
	"cmp"
	"slices"
)

// Sources lists what v is made from: its arguments, and what it carries.
func Sources(v *Value) []*Value {
	if v.Next != nil {
		return []*Value{v.Args[0], v.Next}
	}
	return v.Args
}

// Order lists the roots and all that they depend on, each value after its arguments.
func Order(roots ...*Value) []*Value { return OrderBy(Sources, roots...) }

// OrderBy is Order along the given edges only.
func OrderBy(edges func(*Value) []*Value, roots ...*Value) []*Value {
	var order []*Value
	seen := map[*Value]bool{}
	for todo := slices.Clone(roots); len(todo) > 0; {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if !seen[v] {
			seen[v] = true
			order = append(order, v)
			todo = append(todo, edges(v)...)
		}
	}
	slices.SortFunc(order, byID)
	return order
}

func byID(a, b *Value) int { return cmp.Compare(a.ID, b.ID) }

// Dependents marks the values of order that lead along the given edges to one that isSource accepts, and those too.
func Dependents(order []*Value, edges func(*Value) []*Value, isSource func(*Value) bool) map[*Value]bool {
	users := map[*Value][]*Value{}
	var sources []*Value
	for _, v := range order {
		for _, from := range edges(v) {
			users[from] = append(users[from], v)
		}
		if isSource(v) {
			sources = append(sources, v)
		}
	}
	marked := map[*Value]bool{}
	for _, v := range OrderBy(func(v *Value) []*Value { return users[v] }, sources...) {
		marked[v] = true
	}
	return marked
}

// Stage is one value, or a loop.
type Stage struct {
	Value *Value
	Loop  *Loop
}

// Loop is a cycle of values, which must be worked out one step of time after the other.
type Loop struct {
	Time      Dim
	Backwards bool
	Carries   []*Value
	Body      []Stage // with the carries
}

// Stages puts values, as Order lists them, into loops. Each stage comes after those that it needs.
func Stages(order []*Value) []Stage {
	if !slices.ContainsFunc(order, func(v *Value) bool { return v.Op == Carry }) {
		stages := make([]Stage, len(order))
		for i, v := range order {
			stages[i].Value = v
		}
		return stages
	}
	return stagesWithin(order, nil)
}

// stagesWithin takes the carries of the enclosing loops as given.
func stagesWithin(values []*Value, enclosing Shape) (stages []Stage) {
	isOpen := func(v *Value) bool { return v.Op == Carry && !enclosing.Has(v.Along.Axis) }
	for _, cycle := range components(values, func(v *Value) []*Value {
		if isOpen(v) {
			return Sources(v)
		}
		return v.Args
	}) {
		// The outermost of nested loops is that whose axis all their carries have.
		carries := slices.DeleteFunc(slices.Clone(cycle), func(v *Value) bool { return !isOpen(v) })
		if len(carries) == 0 {
			stages = append(stages, Stage{Value: cycle[0]})
			continue
		}
		outer := carries[slices.IndexFunc(carries, func(v *Value) bool {
			return !slices.ContainsFunc(carries, func(w *Value) bool { return !w.Shape.Has(v.Along.Axis) })
		})]
		stages = append(stages, Stage{Loop: &Loop{
			Time: outer.Along, Backwards: outer.Backwards,
			Carries: slices.DeleteFunc(carries, func(v *Value) bool { return v.Along != outer.Along }),
			Body:    stagesWithin(cycle, enclosing.Union([]Dim{outer.Along})),
		}})
	}
	return stages
}

// components lists the strongly connected components among values, each after those that it leads to, by Tarjan's method.
func components(values []*Value, edges func(*Value) []*Value) (found [][]*Value) {
	const unseen, done = -1, 1 << 30
	low := make(map[*Value]int, len(values))
	for _, v := range values {
		low[v] = unseen
	}
	var stack []*Value
	var visit func(v *Value)
	visit = func(v *Value) {
		depth := len(stack)
		low[v], stack = depth, append(stack, v)
		for _, w := range edges(v) {
			if _, among := low[w]; among {
				if low[w] == unseen {
					visit(w)
				}
				low[v] = min(low[v], low[w])
			}
		}
		if low[v] == depth {
			component := slices.SortedFunc(slices.Values(stack[depth:]), byID)
			for _, w := range component {
				low[w] = done
			}
			found, stack = append(found, component), stack[:depth]
		}
	}
	for _, v := range values {
		if low[v] == unseen {
			visit(v)
		}
	}
	return found
}
