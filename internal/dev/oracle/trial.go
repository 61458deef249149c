package oracle

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule"
)

// trial draws the arguments of a plan's functions, and says what each must leave in them.
type trial struct {
	*rand.Rand
	plan    *schedule.Plan
	layout  *schedule.Layout
	model   *ir.Model
	weights Arrays
	w       Arg
	samples []*sample
}

// sample is one row, or some steps from a state.
type sample struct {
	*Point
	state, x, target []float64
}

var one = []float64{1}

func newTrial(plan *schedule.Plan, weights Arrays, seed uint64) *trial {
	t := &trial{Rand: rand.New(rand.NewPCG(seed, 3)), plan: plan, layout: &plan.Layout, model: ir.Lower(plan.Description), weights: weights}
	t.w = source(t.laidOut(weights, math.NaN(), true)) // padding must not count
	t.w.Name = "w"
	return t
}

func (t *trial) uniform(n int, low float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(float32(low + (1-low)*t.Float64()))
	}
	return values
}

// draw looks for rows that keep clear of every kink, on which float32 could fall to the other side.
func (t *trial) draw(rows int) (best *sample) {
	const wideEnough, effort = 1e-4, 1 << 19
	for spent := 0; best == nil || best.Margin < wideEnough && spent < effort; {
		s := &sample{
			state:  t.uniform(stateSize(t.model), -1),
			x:      t.uniform(rows*t.model.X.Shape.Len(), -1),
			target: t.uniform(rows*t.model.Target.Shape.Len(), 0),
		}
		s.Point = From(t.model, t.weights, s.state, s.x, s.target)
		if spent += max(len(s.tape), effort/32); best == nil || s.Margin > best.Margin {
			best = s
		}
	}
	return best
}

// sample is the i-th of the rows that the functions share.
func (t *trial) sample(i int) *sample {
	for len(t.samples) <= i {
		t.samples = append(t.samples, t.draw(1))
	}
	return t.samples[i]
}

func (t *trial) laidOut(tensors Arrays, padding float64, withFrozen bool) []float64 {
	flat := make([]float64, t.layout.Length)
	for i := range flat {
		flat[i] = padding
	}
	for _, p := range t.layout.Tensors {
		if withFrozen || !p.Frozen {
			for i, v := range tensors[p.Name()] {
				flat[p.Index(i)] = v
			}
		}
	}
	return flat
}

func (t *trial) derivative(tensors Arrays) []float64 { return t.laidOut(tensors, 0, false) }

// advanced is the state, laid out, before and after the sample's steps.
func (t *trial) advanced(s *sample) Arg {
	arg, after := Arg{Before: make([]float64, t.layout.StateLength), After: unset(t.layout.StateLength)}, s.Value(s.State)
	for i, at := range t.layout.StatePlaces() {
		arg.Before[at], arg.After[at] = s.state[i], after[i]
	}
	return arg
}

func (s *sample) y() Arg { return result(s.Value(s.Y)) }

func (t *trial) forward(s *sample) []Arg { return []Arg{s.y(), source(s.x)} }

func (t *trial) loss(s *sample) []Arg {
	return []Arg{source(s.x), source(s.target), result(s.Value(s.Loss))}
}

func (t *trial) lossGradient(s *sample) Arg { return result(t.derivative(s.Pullback(s.Loss, one))) }

func (t *trial) gradient(s *sample) []Arg { return append([]Arg{t.lossGradient(s)}, t.loss(s)...) }

func (t *trial) jacobianX(s *sample) []Arg {
	var j []float64
	for _, row := range s.Jacobian() {
		j = append(j, row["x"]...)
	}
	return []Arg{result(j), s.y(), source(s.x)}
}

func (t *trial) jacobianW(s *sample) []Arg {
	var j []float64
	for _, row := range s.Jacobian() {
		j = append(j, t.derivative(row)...)
	}
	return []Arg{result(j), s.y(), source(s.x)}
}

func (t *trial) jvp(s *sample) []Arg {
	dx := t.uniform(len(s.x), -1)
	return []Arg{result(s.Pushforward(s.Y, Arrays{"x": dx})), s.y(), source(s.x), source(dx)}
}

func (t *trial) vjp(s *sample) []Arg {
	gy := t.uniform(len(s.Y), -1)
	back := s.Pullback(s.Y, gy)
	return []Arg{result(back["x"]), result(t.derivative(back)), source(s.x), source(gy)}
}

func (t *trial) hessianX(s *sample) []Arg {
	var h []float64
	gy := t.uniform(len(s.Y), -1)
	for i := range s.x {
		direction := make([]float64, len(s.x))
		direction[i] = 1
		h = append(h, s.Curvature(s.Y, gy, Arrays{"x": direction})["x"]...)
	}
	return []Arg{result(h), source(s.x), source(gy)}
}

func (t *trial) jacobianXSparse(s *sample) []Arg {
	return t.byPattern("JacobianXSparse", t.jacobianX(s))
}

func (t *trial) hessianXSparse(s *sample) []Arg {
	args, n := t.hessianX(s), len(s.x)
	for i := range n {
		clear(args[0].After[i*n:][i+1 : n])
	}
	return t.byPattern("HessianXSparse", args)
}

// byPattern keeps the places of a function's pattern in its first argument. Every other must be 0, but for rounding.
func (t *trial) byPattern(function string, args []Arg) []Arg {
	pattern, dense, values := t.plan.Function(function).Sweeps.Pattern, args[0].After, []float64{}
	for i, k := range pattern.All() {
		at := int(i)*pattern.Width + int(k)
		values, dense[at] = append(values, dense[at]), 0
	}
	for at, left := range dense {
		if math.Abs(left) > 1e-12 {
			panic(fmt.Sprintf("oracle: the pattern of %s lacks (%d, %d), which is %g", function, at/pattern.Width, at%pattern.Width, left))
		}
	}
	args[0] = result(values)
	return args
}

func (t *trial) hvp(s *sample) []Arg {
	v := Arrays{}
	for _, p := range t.layout.Tensors {
		if !p.Frozen {
			v[p.Name()] = t.uniform(p.Len(), -1)
		}
	}
	hv := t.derivative(s.Curvature(s.Loss, one, v))
	return []Arg{result(hv), source(t.laidOut(v, math.NaN(), false)), source(s.x), source(s.target)}
}

func (t *trial) step(s *sample) []Arg { return []Arg{s.y(), t.advanced(s), source(s.x)} }

func (t *trial) gradientWindow(s *sample) []Arg {
	return append([]Arg{t.lossGradient(s), t.advanced(s)}, t.loss(s)...)
}
