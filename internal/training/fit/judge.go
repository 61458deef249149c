package fit

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// judge keeps the parameters if they are the best so far, and says whether to stop.
func (r *run) judge(now Progress) (Stop, error) {
	goalReached := r.Goal != 0 && now.Loss <= r.Goal
	if goalReached { // a loss gathered during the epoch is not quite that of its final weights
		loss, err := r.meanLoss(engine.Train)
		if err != nil {
			return "", err
		}
		goalReached = loss <= r.Goal
	}
	// The last steps of L-BFGS and LM gain less than the objective's rounding shows.
	monotone := len(r.Held) == 0 && r.monotone()
	// Weights that were trained with less of a penalty must unlearn, which no held row that they have seen would allow.
	objective := r.meanObjective(now.Loss, r.params)
	unlearning := now.Loss > r.startLoss && objective < r.leastObjective
	r.lastLoss, r.leastObjective = now.Loss, min(r.leastObjective, objective)
	score, err := r.score(now.Loss, now.ValidationLoss)
	if err != nil {
		return "", err
	}
	if score < r.bestScore || monotone || unlearning || goalReached {
		r.bestScore, r.result.BestEpoch = score, now.Epoch
		r.result.Loss, r.result.ValidationLoss = now.Loss, now.ValidationLoss // until they are measured
		copy(r.best, r.params)
	}
	switch {
	case goalReached:
		return GoalReached, nil
	case len(r.Held) > 0 && r.stalled() >= r.Patience:
		return NoImprovement, nil
	case now.Epoch == r.Epochs:
		return EpochLimit, nil
	}
	return "", nil
}

// preferLast keeps the last parameters of Adam or SGD if they measure better than the best. A loss that is
// gathered during an epoch can be low by luck, and then outshines those of the finer steps that follow.
func (r *run) preferLast() error {
	if r.monotone() || len(r.Held) > 0 || r.stalled() == 0 {
		return nil
	}
	best, errBest := r.objectiveAt(r.best)
	last, errLast := r.objectiveAt(r.params)
	if err := cmp.Or(errBest, errLast); err != nil || !(last < best) {
		return err
	}
	r.result.BestEpoch = r.result.Epochs
	copy(r.best, r.params)
	return nil
}

// endWithDropout keeps the last parameters, unless held rows have chosen. The losses of the epochs are noisy,
// and the loss without dropout would prefer weights that it has not restrained.
func (r *run) endWithDropout() error {
	if len(r.Held) == 0 {
		r.result.BestEpoch = r.result.Epochs
		copy(r.best, r.params)
	}
	loss, err := r.meanLoss(engine.Train)
	if err != nil {
		return err
	}
	return r.checkEnd(loss)
}

// stalled is the number of epochs since the best.
func (r *run) stalled() int { return r.result.Epochs - r.result.BestEpoch }

// score is what the best parameters minimise, given the mean losses of the current ones.
func (r *run) score(loss, validationLoss float64) (float64, error) {
	switch {
	case len(r.Held) == 0:
		return r.meanObjective(loss, r.params), nil
	case len(r.Among) == 0 || validationLoss <= 0: // as a formula's may be
		return validationLoss, nil
	}
	among, err := r.engine.Loss(engine.Among)
	return validationLoss * math.Abs(among), err
}

// meanObjective is a training row's share of the objective, given the mean loss.
func (r *run) meanObjective(loss float64, params []float64) float64 {
	rows := float64(len(r.Train))
	return r.objective(loss*rows, params) / rows
}

func (r *run) objective(summedLoss float64, params []float64) float64 {
	if r.Lambda == 1 {
		return summedLoss
	}
	return r.Lambda*summedLoss + (1-r.Lambda)*floats.Dot(params, params)
}
