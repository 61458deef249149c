package fit

import (
	"context"
	"slices"
)

// recency sets how fast the average forgets: it spans about the last 1/recency of the epochs so far.
const recency = 8

// averaged offers the running average of another method's parameters in place of the latest ones,
// from which that method still goes on. Steps on small batches circle a minimum, and their average
// lies nearer to it. Its validation loss is smooth too, so the best epoch is not merely the luckiest.
type averaged struct {
	*run
	steps        method
	latest, mean []float64
}

func newAveraged(r *run, steps method) *averaged {
	return &averaged{run: r, steps: steps, latest: slices.Clone(r.params), mean: make([]float64, len(r.params))}
}

func (a *averaged) epoch(ctx context.Context) (loss float64, stop Stop, err error) {
	if err := a.engine.SetParams(a.latest); err != nil {
		return 0, "", err
	}
	if loss, stop, err = a.steps.epoch(ctx); err != nil || stop != "" {
		return loss, stop, err
	}
	copy(a.latest, a.params)
	share := recency / float64(recency+a.result.Epochs)
	for i, p := range a.latest {
		a.mean[i] += share * (p - a.mean[i])
		if p == 0 { // the engine has cleared it, to keep clear of the slow denormal numbers
			a.mean[i] = 0
		}
	}
	copy(a.params, a.mean)
	return loss, "", a.engine.SetParams(a.mean)
}
