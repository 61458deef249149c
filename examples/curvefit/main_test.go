package main

import (
	"math"
	"testing"

	"github.com/nngen-go/nngen/runtime/train"
)

// Over many experiments, a parameter's error divided by its standard error has a spread of 1.
func TestStandardErrorsMatchTheScatter(t *testing.T) {
	const experiments = 400
	truth := map[string]float64{
		"position.rest": rest, "position.amplitude": amplitude, "position.decay": decay, "position.frequency": frequency,
	}
	squares := map[string]float64{}
	for seed := range uint64(experiments) {
		result, err := fit(measure(seed))
		if err != nil || result.Stop != train.Converged {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
		for _, p := range result.LeastSquares.Params {
			miss := (p.Value - truth[p.Name]) / p.StdErr
			squares[p.Name] += miss * miss
		}
	}
	for name := range truth {
		if spread := math.Sqrt(squares[name] / experiments); !(math.Abs(spread-1) < 0.12) {
			t.Errorf("%s: the errors are %.2f standard errors on average, want 1", name, spread)
		}
	}
}
