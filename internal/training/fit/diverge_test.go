package fit

import (
	"errors"
	"testing"
)

func TestOnlyRealDivergenceIsReportedFromAMinimum(t *testing.T) {
	for _, unit := range []float64{1e-6, 1, 1e6} {
		truth := []float64{unit, 2 * unit, 3 * unit}
		for o, diverges := range map[*Options]bool{
			{Optimizer: Adam, LearningRate: 0.01 * unit, Epochs: 2}: false,
			{Optimizer: SGD, Lambda: 0.1}:                           false,
			{Optimizer: Adam, LearningRate: 30 * unit, Epochs: 2}:   true,
			{Optimizer: SGD, LearningRate: 3, Epochs: 12}:           true,
			{Optimizer: SGD, LearningRate: 3, Lambda: 0.9}:          true,
		} {
			e, p := points[parabola](t, truth, truth, 0, 1, 1e-3*unit)
			if _, err := Run(t.Context(), e, p, *o); errors.Is(err, ErrDiverged) != diverges {
				t.Errorf("in units of %g with %+v: %v", unit, *o, err)
			}
		}
	}
}
