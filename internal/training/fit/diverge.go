package fit

import (
	"errors"
	"fmt"
	"math"
)

// ErrDiverged is wrapped by the error of a run whose steps were too long.
var ErrDiverged = errors.New("training diverged")

// checkGrowth fails if a mean loss has left the starting one far behind.
func (r *run) checkGrowth(loss float64) error {
	const hopeless = 1000
	return r.checkRise(loss, hopeless)
}

// checkEnd fails if a run never beat its starting weights, and ends with a clearly higher mean loss.
// Where activations saturate, steps that are far too long do not make the loss grow without bound.
func (r *run) checkEnd(loss float64) error {
	const clearly = 0.1
	if r.result.BestEpoch > 0 {
		return nil
	}
	return r.checkRise(loss, clearly)
}

func (r *run) checkRise(loss, allowed float64) error {
	// L-BFGS and LM trade loss only for penalty.
	if r.monotone() || finite(loss) && loss <= r.startLoss+allowed*(1+math.Abs(r.startLoss)) {
		return nil
	}
	usual := Options{Optimizer: r.Optimizer, Momentum: r.Momentum}.WithDefaults(len(r.Train), len(r.Free))
	return fmt.Errorf("%w: the loss went from %.4g to %.4g; try a learning rate of %.2g, and standardize the inputs and outputs",
		ErrDiverged, r.startLoss, loss, min(r.LearningRate/10, usual.LearningRate))
}
