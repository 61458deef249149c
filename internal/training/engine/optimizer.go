package engine

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"slices"
)

//go:generate go tool nngen gen adam.toml -o adam32
//go:generate go tool nngen gen adam.toml -o adam64 --precision float64

const (
	// Adam's decays, as in its kernels.
	adamMeanDecay   = 0.9
	adamSquareDecay = 0.999
	adamEpsilon     = 1e-8
	adamBlock       = 128 // the weights of adam.toml
	// Where a gradient stays zero, as behind a dead relu, running means and penalised weights decay
	// into the denormal numbers, on which arithmetic is many times slower. Values below negligible are
	// cleared so often that a decay of a half in each step cannot get there, nor can their squares
	// at Adam's rate.
	negligible = 1e-15
	flushEvery = 32
)

// adamKernel updates the first adamBlock weights.
type adamKernel[T Float] func(w, mean, square, g, free []T, by *[4]T)

// adamKernels has one for each precision whose file is compiled. A worker leaves out those that it does not need.
var adamKernels []any

// Optimizer is a first-order rule with its running means.
type Optimizer[T Float] struct {
	rule         Rule
	momentum     T
	adam         adamKernel[T]
	free         []T // 1 for a weight that learns, and else 0
	mean, square []T // of the gradient, indexed as the weights are
	steps        int
	by           [4]T
	last         struct{ w, g [adamBlock]T } // a last block that w or g is too short for

	bounds  []Bound
	reach   []Bound   // the same, as they hold for the next step
	steep   []int     // the indices of the weights that have a bound without a finite slope
	steepAt map[int]T // and that bound
}

// NewOptimizer prepares to move the weights at some ascending indices. Only the delta rule has a momentum.
func NewOptimizer[T Float](rule Rule, free []int, bounds []Bound, momentum float64) *Optimizer[T] {
	size := 0
	if len(free) > 0 {
		size = (free[len(free)-1]/adamBlock + 1) * adamBlock
	}
	o := &Optimizer[T]{
		rule: rule, momentum: T(momentum), free: make([]T, size), mean: make([]T, size), square: make([]T, size),
		bounds: bounds, reach: slices.Clone(bounds), steepAt: map[int]T{},
	}
	for _, i := range free {
		o.free[i] = 1
	}
	for _, kernel := range adamKernels {
		if adam, ok := kernel.(adamKernel[T]); ok {
			o.adam = adam
		}
	}
	return o
}

// Step moves w down the slope ofGradient·g + ofWeight·w, and keeps it within its bounds. It may change g.
func (o *Optimizer[T]) Step(w, g []T, ofGradient, ofWeight, rate float64) {
	o.steps++
	w = w[:min(len(w), len(o.free))]
	o.tether(w, g)
	if o.rule == Adam {
		o.stepAdam(w, g, T(ofGradient), T(ofWeight), rate)
	} else {
		o.stepDelta(w, g, T(ofGradient), T(ofWeight), T(rate))
	}
	if o.steps%flushEvery == 0 {
		o.flush(o.mean, negligible)
		o.flush(o.square, negligible*negligible)
		if ofWeight > 0 {
			o.flush(w, negligible)
		}
	}
	for _, b := range o.reach {
		w[b.Index] = min(max(w[b.Index], T(b.Min)), T(b.Max))
	}
}

func (o *Optimizer[T]) stepAdam(w, g []T, ofGradient, ofWeight T, rate float64) {
	// The correction for starting the means at zero is folded into the rate and epsilon.
	t := float64(o.steps)
	correction := math.Sqrt(1 - math.Pow(adamSquareDecay, t))
	o.by = [...]T{ofGradient, ofWeight, T(rate * correction / (1 - math.Pow(adamMeanDecay, t))), T(adamEpsilon * correction)}
	i := 0
	for ; i+adamBlock <= len(w); i += adamBlock {
		o.adam(w[i:], o.mean[i:], o.square[i:], g[i:], o.free[i:], &o.by)
	}
	if i < len(w) {
		copy(o.last.w[:], w[i:])
		copy(o.last.g[:], g[i:])
		o.adam(o.last.w[:], o.mean[i:], o.square[i:], o.last.g[:], o.free[i:], &o.by)
		copy(w[i:], o.last.w[:])
	}
}

func (o *Optimizer[T]) stepDelta(w, g []T, ofGradient, ofWeight, rate T) {
	g, velocity, free := g[:len(w)], o.mean[:len(w)], o.free[:len(w)]
	for i := range w {
		if free[i] != 0 {
			velocity[i] = o.momentum*velocity[i] + ofGradient*g[i] + ofWeight*w[i]
			w[i] -= rate * velocity[i]
		}
	}
}

func (o *Optimizer[T]) flush(values []T, below float64) {
	for i, v := range values {
		if math.Abs(float64(v)) < below && o.free[i] != 0 {
			values[i] = 0
		}
	}
}

// Steps is how many o has taken.
func (o *Optimizer[T]) Steps() int { return o.steps }

// moments is what an Optimizer has learnt from its steps.
type moments[T Float] struct {
	Rule         Rule
	Steps        int
	Mean, Square []T
	Steep        []int
	SteepAt      map[int]T
}

// MarshalBinary gives what o has learnt from its steps.
func (o *Optimizer[T]) MarshalBinary() ([]byte, error) {
	return encode(moments[T]{o.rule, o.steps, o.mean, o.square, o.steep, o.steepAt})
}

// UnmarshalBinary takes over what another optimizer of the same rule and weights has learnt.
func (o *Optimizer[T]) UnmarshalBinary(data []byte) error {
	m := moments[T]{SteepAt: map[int]T{}}
	if err := decode(data, &m); err != nil {
		return fmt.Errorf("this is not an optimizer's state: %w", err)
	}
	if m.Rule != o.rule || len(m.Mean) != len(o.mean) || len(m.Square) != len(o.square) || m.Steps < 0 {
		return errors.New("this is the state of another optimizer, or of one for other weights")
	}
	o.steps, o.mean, o.square, o.steep, o.steepAt = m.Steps, m.Mean, m.Square, m.Steep, m.SteepAt
	return nil
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode(data []byte, value any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(value) }
