package draft

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// A quantised model rounds at every step, and often what is round already.

// LessWhole is v - zero for whole numbers, where subtracting undoes an addition exactly.
func (v Value) LessWhole(zero Value) Value {
	switch t := v.term; {
	case v.IsConstant() || !zero.IsLone():
	case t.op == transpose || t.op == slice:
		return t.redo(t.args[0].LessWhole(zero.Reshape())).Reshape(Joint(v.Shape, zero.Shape)...)
	case t.op == call && t.function == "+" && !t.integer.exists() && t.args[0].Count() == v.Count():
		if added, ok := t.args[1].term.number(); t.args[1].Same(zero) || ok && zero.Is(added) {
			return t.args[0].Reshape(Joint(v.Shape, zero.Shape)...)
		}
	}
	return Call("-", v, zero)
}

// grid is the multiples of step by the whole numbers from low to high.
type grid struct{ step, low, high float64 }

// literals gives the operands after the first of a call of the given function, if they are literals.
func (t *term) literals(function string) (numbers []float64) {
	if t.op != call || t.function != function || t.elements != nil {
		return nil
	}
	for _, arg := range t.args[1:] {
		x, ok := arg.term.number()
		if !ok {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

// rounding reads t as clip(round(x), low, high) * step.
func (t *term) rounding() (g grid, x *term) {
	step := t.literals("*")
	if step == nil {
		return g, nil
	}
	clip := t.args[0].term
	bounds := clip.literals("clip")
	if bounds == nil || clip.args[0].term.function != "round" || bounds[0] != math.Round(bounds[0]) || bounds[1] != math.Round(bounds[1]) {
		return g, nil
	}
	return grid{step[0], bounds[0], bounds[1]}, clip.args[0].term.args[0].term
}

// alreadyRounded gives the value that t rounds to a grid, if that lies on the grid as it is.
func (t *term) alreadyRounded() Value {
	to, steps := t.rounding()
	if steps == nil || steps.literals("/") == nil || steps.literals("/")[0] != to.step {
		return Value{}
	}
	x := steps.args[0].term
	for x.elements == nil && (x.op == transpose || x.op == slice || x.op == layered && x.layer.Sliding.By == desc.MaxPool) {
		x = x.args[0].term
	}
	if from, rounded := x.rounding(); rounded == nil || from.step != to.step || from.low < to.low || from.high > to.high {
		return Value{}
	}
	return steps.args[0].Reshape(t.shape...)
}
