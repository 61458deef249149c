// Package oracle gives the values and derivatives that tests expect of a network. It records the
// lowered graph number by number on a tape, and has its own rules for the first and second derivatives.
// So it shares with the compiler only the lowering, which includes a formula's grad and jacobian.
package oracle

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
)

// Arrays holds row-major data by the name of a tensor, or "x".
type Arrays = map[string][]float64

// Vector is some numbers that a [Point] has worked out.
type Vector []scalar

// Point is a model evaluated at some weights, inputs and targets.
type Point struct {
	Y     Vector // of each step in turn
	Loss  Vector // one number, the sum over the steps
	State Vector // after the last step
	// Margin is how near a comparison came to going the other way, exact ties aside.
	// Where it is tiny, rounding decides the result.
	Margin float64

	tape   tape
	leaves map[string][]scalar
}

// At evaluates m at the start of any state.
func At(m *ir.Model, weights Arrays, x, target []float64) *Point {
	return From(m, weights, nil, x, target)
}

// From evaluates m on each row of xs and targets in turn. A state holds each of m.States; nil is the start.
func From(m *ir.Model, weights Arrays, state, xs, targets []float64) *Point {
	p := &Point{Margin: math.Inf(1), tape: make(tape, 1), leaves: map[string][]scalar{}}
	for _, name := range slices.Sorted(maps.Keys(m.Weights)) {
		p.leaves[name] = p.tape.constants(weights[name])
	}
	p.leaves[m.X.Name] = p.tape.constants(xs)
	if state == nil {
		state = make([]float64, stateSize(m))
	}
	p.State, p.Loss = p.tape.constants(state), Vector{p.tape.constant(0)}
	p.leaves[stateLeaf] = p.State
	for x := range slices.Chunk(p.leaves[m.X.Name], m.X.Shape.Len()) {
		p.step(m, x, p.tape.constants(targets[len(p.Y):][:m.Target.Shape.Len()]))
	}
	return p
}

func stateSize(m *ir.Model) (size int) {
	for _, s := range m.States {
		size += s.Before.Shape.Len()
	}
	return size
}

func (p *Point) step(m *ir.Model, x, target []scalar) {
	w := &walk{p, maps.Clone(p.leaves), map[*graph.Value]*elements{}}
	w.reads[m.X.Name], w.reads[m.Target.Name] = x, target
	for _, s := range m.States {
		size := s.Before.Shape.Len()
		w.reads[s.Before.Name], p.State = p.State[:size], p.State[size:]
	}
	p.State = nil
	p.Y = append(p.Y, w.all(m.Y, m.Target.Shape)...)
	p.Loss[0] = p.tape.apply(graph.Add, p.Loss[0], w.of(m.Loss).at(0))
	for _, s := range m.States {
		p.State = append(p.State, w.all(s.After, s.Before.Shape)...)
	}
}

func (p *Point) noteKink(a, b float64) {
	if gap := math.Abs(a-b) / max(1, math.Abs(a)); gap > 0 {
		p.Margin = min(p.Margin, gap)
	}
}

// Value is the data of the point's Y, Loss or State.
func (p *Point) Value(v Vector) []float64 {
	values := make([]float64, len(v))
	for i, s := range v {
		values[i] = p.tape[s].value
	}
	return values
}

// Pullback is the gradient of seed·v with respect to the input and every tensor, frozen or not.
func (p *Point) Pullback(v Vector, seed []float64) Arrays {
	derivatives := p.seeded(v, seed)
	p.tape.reverse(derivatives, nil)
	return p.byLeaf(derivatives)
}

// Pushforward is the change of v as the input and some tensors move in a direction.
func (p *Point) Pushforward(v Vector, direction Arrays) []float64 {
	return pick(p.changes(direction), v)
}

// Curvature is the change of the Pullback as the input and some tensors move in a direction:
// a Hessian times that direction.
func (p *Point) Curvature(v Vector, seed []float64, direction Arrays) Arrays {
	return p.byLeaf(p.tape.reverse(p.seeded(v, seed), p.changes(direction)))
}

// Jacobian is the Pullback of each output.
func (p *Point) Jacobian() (rows []Arrays) {
	for o := range p.Y {
		rows = append(rows, p.Pullback(p.Y[o:o+1], []float64{1}))
	}
	return rows
}

func (p *Point) seeded(v Vector, seed []float64) []float64 {
	all := make([]float64, len(p.tape))
	for i, s := range v {
		all[s] += seed[i]
	}
	return all
}

func (p *Point) changes(direction Arrays) []float64 {
	all := make([]float64, len(p.tape))
	for name, values := range direction {
		for i, s := range p.leaves[name] {
			all[s] = values[i]
		}
	}
	p.tape.forward(all)
	return all
}

func (p *Point) byLeaf(all []float64) Arrays {
	arrays := Arrays{}
	for name, leaf := range p.leaves {
		arrays[name] = pick(all, leaf)
	}
	return arrays
}

func pick(all []float64, v Vector) []float64 {
	values := make([]float64, len(v))
	for i, s := range v {
		values[i] = all[s]
	}
	return values
}
