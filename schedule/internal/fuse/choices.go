package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Where the sizes of a call choose between two values, the nests of the other one need not run. The nest that has the choice
// is made once for each side, so that it can merge with that side's product. A second choice in it stays elementwise:
// it reads whatever the other side's buffer holds, and passes it over.

// side is that of a choice which some nests take. It is zero if they take none.
type side struct {
	when  shapes.Extent
	first bool
}

// firstChoices has the condition of the first choice that is worked out together with each value, if there is one.
func firstChoices(order []*graph.Value, stored map[*graph.Value]bool) map[*graph.Value]shapes.Extent {
	conditions := map[*graph.Value]shapes.Extent{}
	for _, v := range order {
		if when, _, _, ok := v.Choice(); ok {
			conditions[v] = when
		} else if i := slices.IndexFunc(v.Args, func(arg *graph.Value) bool { return !stored[arg] && conditions[arg].Varies() }); i >= 0 {
			conditions[v] = conditions[v.Args[i]]
		}
	}
	return conditions
}

// onEachSide emits some nests for the calls in which a condition holds, and again for the others.
func (l *lowering) onEachSide(when shapes.Extent, emit func()) {
	unless := l.unless
	l.side, l.unless = side{when, true}, unless.Or(when.Not())
	emit()
	l.side, l.unless = side{when, false}, unless.Or(when)
	emit()
	l.side, l.unless = side{}, unless
}

// of is the value that v is on this side, or nil if it makes no such choice.
func (s side) of(v *graph.Value) *graph.Value {
	switch when, first, second, ok := v.Choice(); {
	case !ok || when != s.when:
		return nil
	case s.first:
		return first
	default:
		return second
	}
}

// needless has a condition for each value that only one side of such a choice needs. It is 1 in the calls that take the other.
func needless(order, roots []*graph.Value) map[*graph.Value]shapes.Extent {
	unless := map[*graph.Value]shapes.Extent{}
	use := func(v *graph.Value, condition shapes.Extent) {
		if before, isUsed := unless[v]; isUsed && before != condition {
			condition = shapes.Of(0)
		}
		unless[v] = condition
	}
	for _, v := range order {
		if v.Op == graph.Carry {
			unless[v.Next] = shapes.Of(0)
		}
	}
	for _, v := range roots {
		unless[v] = shapes.Of(0)
	}
	for _, v := range slices.Backward(order) {
		if when, first, second, ok := v.Choice(); ok {
			use(v.Args[1], unless[v])
			use(first, when.Not())
			use(second, when)
			continue
		}
		for _, arg := range v.Args {
			use(arg, unless[v])
		}
	}
	return unless
}

// except is a copy of n that need not run where a condition holds either.
func (n *nest) except(condition shapes.Extent) *nest {
	other := *n
	other.reads, other.writes, other.unless = slices.Clone(n.reads), slices.Clone(n.writes), n.unless.Or(condition)
	return &other
}

// isSpare reports whether the largest call does without n.
func (n *nest) isSpare() bool { return n.unless.At(shapes.Scaled(1)) == 1 }

// share is about the most of its results that n has in a call that needs it.
func (n *nest) share() float64 {
	if !n.unless.Varies() {
		return 1
	}
	return float64(n.over.Count().MaxUnless(n.unless)) / float64(n.over.Len())
}

// neededRounds is how many a loop has, or 0 in the calls that need nothing within it.
func (b *block) neededRounds() shapes.Extent {
	var unless shapes.Extent
	for n := range b.nests() {
		if b.isGuard || !n.unless.Varies() || unless.Varies() && unless != n.unless {
			return b.time.Size
		}
		unless = n.unless
	}
	return b.time.Size.Times(unless.Not())
}

func (n *nest) isNeverNeeded() bool { return n.unless.Min() == 1 }

// guardIn puts each run of nests that the same calls do not need into a loop of one round or none.
// Those that no call needs are dropped, though a choice may still pass over their buffers.
func guardIn(b *block) {
	b.steps = slices.DeleteFunc(b.steps, func(s step) bool { return s.nest != nil && s.isNeverNeeded() })
	for i := 0; i < len(b.steps); i++ {
		first := b.steps[i]
		if first.loop != nil {
			guardIn(first.loop)
			continue
		}
		end := i + 1
		for end < len(b.steps) && b.steps[end].nest != nil && b.steps[end].unless == first.unless {
			end++
		}
		if first.unless.Varies() {
			guard := &block{parent: b, time: graph.Dim{Axis: b.nextStrips(), Size: first.unless.Not()}, steps: slices.Clone(b.steps[i:end]), isGuard: true}
			b.steps = slices.Replace(b.steps, i, end, step{loop: guard})
		} else {
			i = end - 1
		}
	}
}
