package graph

import (
	"fmt"

	"github.com/nngen-go/nngen/internal/shapes"
)

// A recurrence is a cycle in the graph. Every value on it has the axis of time, and a Carry is
// another value one step late. So what does not depend on a carry is done for all steps at once,
// before the loop, and what no carry depends on is done after it.

// Scan runs step along an axis of time, from the given starts, and returns the state that follows each step.
// Each state has the axes of shape, and that of time. step may use any value, with that axis or
// without, but must treat all steps alike and apart.
func (g *Graph) Scan(time Dim, backwards bool, shape Shape, starts []*Value, step func(before []*Value) []*Value) []*Value {
	carries := make([]*Value, len(starts))
	for i, start := range starts {
		carries[i] = g.Carry(time, backwards, shape, start)
	}
	if time.Size.Is(1) {
		return step(carries)
	}
	after := step(carries)
	for i, carry := range carries {
		carry.Tie(after[i])
	}
	return after
}

// Carry is start at the first step. At each other it is what the value given to Tie was at the one before.
// A single step needs no carry, and so gets start itself, which must not be tied.
func (g *Graph) Carry(time Dim, backwards bool, shape Shape, start *Value) *Value {
	if time.Size.Is(1) {
		return start
	}
	shape = shape.Union(start.Shape).Union([]Dim{time})
	return g.intern(Carry, shape, Attr{Along: time, Backwards: backwards, serial: len(g.values)}, start)
}

// SingularIf marks a new carry as Singular, which cannot follow from what it carries, as that is made later.
func (v *Value) SingularIf(singular bool) *Value {
	v.Singular = v.Singular || singular && v.Op == Carry && v.Next == nil
	return v
}

// Tie closes the cycle of a carry.
func (v *Value) Tie(next *Value) {
	if v.Op != Carry || !v.Shape.Covers(next.Shape) {
		panic(fmt.Sprintf("graph: %v %v cannot carry %v", v.Op, v.Shape, next.Shape))
	}
	v.Next = next
}

// Ends gives the positions of a carry's first and last steps.
func (v *Value) Ends() (first, last shapes.Extent) {
	if v.Backwards {
		return v.Along.Size.Shifted(-1), shapes.Of(0)
	}
	return shapes.Of(0), v.Along.Size.Shifted(-1)
}
