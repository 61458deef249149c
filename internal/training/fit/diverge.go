package fit

import (
	"errors"
	"fmt"
	"math"
)

// ErrDiverged is wrapped by the error of a run whose steps were too long.
var ErrDiverged = errors.New("training diverged")

// hopeless is the factor by which the objective must grow for a run to be beyond recovery.
const hopeless = 1000

// checkGrowth fails if the mean loss at run.params has left the start far behind.
// A rise that is small in itself may pass as Adam's rate falls, and is left to checkEnd.
func (r *run) checkGrowth(loss float64) error {
	if r.meanObjective(loss, r.params) <= hopeless {
		return nil
	}
	return r.checkRise(loss, hopeless, hopeless)
}

// checkEnd fails if a run ends far above its start, or has never beaten it and ends clearly above.
// Where activations saturate, steps that are far too long do not make the loss grow without bound.
func (r *run) checkEnd(loss float64) error {
	const clearly, halfUnlearnt = 0.25, 0.5
	if r.result.BestEpoch > 0 {
		return r.checkRise(loss, hopeless, hopeless)
	}
	return r.checkRise(loss, clearly, halfUnlearnt)
}

// checkRise fails if the objective has risen by a share of its start, and exceeds a share of its untrained value.
// The loss alone may rise to pay off a penalty, and any step shakes weights that start at a minimum.
func (r *run) checkRise(loss, ofStart, ofUntrained float64) error {
	objective := r.meanObjective(loss, r.params)
	if r.monotone() || objective <= r.startObjective+ofStart*math.Abs(r.startObjective) {
		return nil
	}
	untrained, err := r.untrained()
	if err != nil || objective <= ofUntrained*untrained {
		return err
	}
	usual := Options{Optimizer: r.Optimizer, Momentum: r.Momentum}.WithDefaults(len(r.Train), len(r.Free))
	return fmt.Errorf("%w: the loss went from %.4g to %.4g; try a learning rate of %.2g, and standardize the inputs and outputs",
		ErrDiverged, r.startLoss, loss, min(r.LearningRate/10, usual.LearningRate))
}

// untrained is the mean objective of parameters that know nothing: zeros or, since a formula may be
// undefined there, the best ones halved.
func (r *run) untrained() (mean float64, err error) {
	for _, share := range []float64{0, 0.5} {
		params := make([]float64, len(r.best))
		for k, x := range r.best {
			params[k] = r.box.clamp(k, share*x)
		}
		objective, err := r.objectiveAt(params)
		if err != nil {
			return 0, err
		}
		if finite(objective) {
			mean = max(mean, objective/float64(len(r.Train)))
		}
	}
	return mean, r.engine.SetParams(r.params)
}
