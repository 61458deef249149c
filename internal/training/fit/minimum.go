package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// fewParams is the most parameters of what is treated as a formula, in which each has units of its own.
const fewParams = 64

var errNoSlope = errors.New("a derivative is not finite: start the parameters elsewhere, or leave out rows at which the model has no slope")

// standstill is what an optimizer knows of run.params when none of its steps helps.
type standstill struct {
	objective float64
	gain      float64   // what the best step would take off the objective, by a quadratic model
	stiffness []float64 // the root of the objective's curvature along each parameter
}

// conclude tells a minimum from a place where an optimizer is merely stuck, by measures that do not depend
// on the parameters' units. It returns no reason if it has moved the run and the engine to a better place.
func (r *run) conclude(ctx context.Context, s standstill) (Stop, error) {
	// In a fit, miss is the length of the residuals and blur that of their rounding errors.
	miss, size := math.Sqrt(2*math.Abs(s.objective)), 0.0
	var idle []int
	for k, x := range r.params {
		size = math.Hypot(size, s.stiffness[k]*x)
		if s.stiffness[k]*max(1, math.Abs(x)) < math.Sqrt(r.epsilon())*miss {
			idle = append(idle, k)
		}
	}
	blur := 4 * r.epsilon() * size
	if miss <= blur {
		return Converged, nil
	}
	if len(idle) > 0 && len(r.params) <= fewParams {
		if stop, err := r.leavePlateau(ctx, idle); stop != Converged || err != nil {
			return stop, err
		}
	}
	if s.gain <= math.Sqrt(r.epsilon())*miss*miss+(miss+blur)*blur {
		return Converged, nil
	}
	return Stalled, nil
}

// leavePlateau tries parameters that have next to no effect at other orders of magnitude, singly and together:
// exp(-k*x) is flat in a k that is a million times too large. Only if they matter nowhere is this a minimum.
func (r *run) leavePlateau(ctx context.Context, idle []int) (Stop, error) {
	const orders, mostSingly = 15, 8
	groups := [][]int{idle}
	if len(idle) > 1 && len(idle) <= mostSingly {
		groups = slices.AppendSeq(groups, slices.Chunk(idle, 1))
	}
	here, err := r.objectiveAt(r.params)
	if err != nil {
		return "", err
	}
	noticeable := math.Sqrt(r.epsilon()) * math.Abs(here)
	stop, best, least := Converged, r.params, here-noticeable
	for _, group := range groups {
		for i := range 2 * (2*orders + 1) {
			factor, trial := math.Pow10(i/2-orders)*float64(1-i%2*2), slices.Clone(r.params)
			for _, k := range group {
				if trial[k] == 0 {
					trial[k] = 1
				}
				trial[k] = r.box.clamp(k, r.round(trial[k]*factor))
			}
			there, err := r.objectiveAt(trial)
			switch {
			case err != nil || ctx.Err() != nil:
				return "", errors.Join(err, ctx.Err())
			case there < least:
				stop, best, least = "", trial, there
			case stop == Converged && finite(there) && math.Abs(there-here) > noticeable:
				stop = Stalled
			}
		}
	}
	copy(r.params, best)
	return stop, r.engine.SetParams(r.params)
}

func (r *run) objectiveAt(params []float64) (float64, error) {
	if err := r.engine.SetParams(params); err != nil {
		return 0, err
	}
	loss, err := r.engine.Loss(engine.Train)
	return r.objective(loss, params), err
}
