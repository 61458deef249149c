package fit

import (
	"context"
	"errors"
	"math"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// fewParams is the most parameters of what is treated as a formula, in which each has units of its own.
const fewParams = 64

// closeEnough is the gain, in mean losses of a row, of a step by a tenth of a standard error.
const closeEnough = 0.01

var errNoSlope = errors.New("a derivative is not finite: start the parameters elsewhere, or leave out rows at which the model has no slope")

// standstill is what an optimizer knows of run.params when none of its steps helps.
type standstill struct {
	objectiveAt func(params []float64) (float64, error)
	gain        float64   // what the best step would take off the objective, by a quadratic model; +Inf if unknown
	stiffness   []float64 // the root of the objective's curvature along each parameter; nil if unknown
	size        float64   // the length of the parameters, each multiplied by its stiffness
	tolerance   float64   // a share of the objective that the gain may come to, if that is more than rounding
	leastShare  float64   // the least of the targets' sums of squares, over their mean
}

// conclude tells a minimum from a place where an optimizer is merely stuck, by measures that do not depend
// on the parameters' units. It returns no reason if it has moved the run and the engine to a better place.
func (r *run) conclude(ctx context.Context, s standstill) (Stop, error) {
	p := r.newProbe(s.objectiveAt)
	stop := Stalled
	if p.atMinimum(ctx, s) {
		stop = Converged
	}
	if p.moved {
		stop = ""
	}
	return stop, p.close()
}

func (p *probe) atMinimum(ctx context.Context, s standstill) bool {
	// In a fit, miss is the length of the residuals and blur that of their rounding errors.
	miss, blur := math.Sqrt(2*math.Abs(p.here)), 4*p.epsilon()*s.size
	var idle []int
	for k, stiffness := range s.stiffness {
		if stiffness*max(1, math.Abs(p.params[k])) < math.Sqrt(p.epsilon())*miss {
			idle = append(idle, k)
		}
	}
	if miss <= blur {
		return true
	}
	for _, k := range p.box.touched(p.params) {
		p.leaveBound(ctx, k)
	}
	if p.moved || len(idle) > 0 && len(p.params) <= fewParams && p.leavePlateau(ctx, idle) || p.moved {
		return false
	}
	// What is nothing beside a large target may be all that matters to a small one.
	negligible := max(math.Sqrt(p.epsilon()), s.tolerance/2)*miss*miss + (miss+blur)*blur
	if s.gain <= min(negligible, max(negligible, closeEnough*p.here/float64(len(p.Train)))*s.leastShare) {
		return true
	}
	for _, k := range p.box.positions() {
		p.reachBound(ctx, k)
	}
	return false
}

func (r *run) objectiveAt(params []float64) (float64, error) {
	if err := r.engine.SetParams(params); err != nil {
		return 0, err
	}
	loss, err := r.engine.Loss(engine.Train)
	return r.objective(loss, params), err
}
