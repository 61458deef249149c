package fit

import (
	"context"
	"math"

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
		return 0, Converged, nil
	}
	for steps := (engine.Descent{}); !steps.EpochEnd; loss += steps.Loss {
		if ctx.Err() != nil {
			return 0, Cancelled, nil
		}
		if steps, err = f.engine.Descend(f.rate); err != nil {
			return 0, "", err
		}
	}
	if err := f.engine.Params(f.params); err != nil {
		return 0, "", err
	}
	if !finite(floats.Sum(f.params)) {
		loss = math.NaN()
	} else if len(f.Held) == 0 && len(f.Train) < fewSteps*f.Batch {
		if loss, err = f.engine.Loss(engine.Train); err != nil {
			return 0, "", err
		}
	}
	return loss, "", f.checkGrowth(loss / float64(len(f.Train)))
}
