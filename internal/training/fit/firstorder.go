package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/training/engine"
)

const (
	// Adam's rate is halved this many times in the course of the patience, if nothing improves.
	cutsPerPatience = 3
	// leastRate is the share of the starting rate at which steps no longer change anything.
	leastRate = 1e-4
	// The loss gathered in an epoch of fewer steps lags too far behind to choose the best weights by.
	fewSteps = 16
)

// firstOrder drives Adam or the delta rule, whose steps the engine takes.
type firstOrder struct {
	*run
	rate float64
}

func (f *firstOrder) epoch(ctx context.Context) (loss float64, stop Stop, err error) {
	if stalled := f.stalled(); f.Optimizer == Adam && stalled > 0 && stalled%max(1, f.Patience/cutsPerPatience) == 0 {
		f.rate /= 2
	}
	if f.rate < leastRate*f.LearningRate {
		return 0, Stalled, nil
	}
	var steps engine.Descent
	for !steps.EpochEnd {
		if ctx.Err() != nil {
			return 0, Cancelled, nil
		}
		steps, err = f.engine.Descend(f.rate)
		if err != nil {
			return 0, "", err
		}
	}
	loss = steps.Loss
	if err := f.engine.Params(f.params); err != nil {
		return 0, "", err
	}
	if !finite(floats.Sum(f.params)) {
		return 0, "", f.checkGrowth(math.NaN())
	}
	if err := f.release(ctx, steps.Steep); err != nil {
		return 0, "", err
	}
	if len(f.Held) == 0 && len(f.Train) < fewSteps*f.Batch && !f.engine.Traits().Dropout {
		if loss, err = f.engine.Loss(engine.Train); err != nil {
			return 0, "", err
		}
	}
	return loss, "", f.checkGrowth(loss / float64(len(f.Train)))
}

// release tries inside their bounds the weights that an infinite slope has held there.
func (f *firstOrder) release(ctx context.Context, steep []int) error {
	if len(steep) == 0 {
		return nil
	}
	p := f.newProbe(f.objectiveAt)
	for _, i := range steep {
		if k, _ := slices.BinarySearch(f.Free, i); f.box.touches(k, f.params[k]) {
			p.leaveBound(ctx, k)
		}
	}
	return p.close()
}

// confirm tells whether Adam, whose rate has died away, has left the best parameters at a minimum.
// Noisy steps cannot find its last digits, so it is enough to be within a tenth of a standard error.
func (r *run) confirm(ctx context.Context) (Stop, error) {
	if traits := r.engine.Traits(); traits.Truncated || traits.Dropout {
		return Stalled, nil
	}
	l := newLBFGS(r)
	copy(l.here.x, r.params)
	if err := cmp.Or(l.evaluate(&l.here), l.survey(ctx)); err != nil {
		return "", cmp.Or(r.restoreBest(), err)
	}
	l.surveyed.tolerance = min(1e-4, closeEnough/float64(len(r.Train)))
	stop, err := r.conclude(ctx, *l.surveyed)
	return cmp.Or(stop, Stalled), cmp.Or(r.restoreBest(), err)
}
