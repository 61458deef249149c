package fit

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/training/engine"
)

func bothOptimizers(t *testing.T, test func(*testing.T, Optimizer)) {
	for _, o := range []Optimizer{LM, LBFGS} {
		t.Run(string(o), func(t *testing.T) { test(t, o) })
	}
}

func mustRun(t *testing.T, e engine.Engine, p Problem, o Options) Result {
	t.Helper()
	result, err := Run(t.Context(), e, p, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A change of the units of x and y must only rescale the parameters.
func TestTheMinimumIsFoundInAnyUnits(t *testing.T) {
	e, plain := points[decay](t, []float64{2, 3, 1}, []float64{1, 1, 0}, 0, 1, 0.02)
	mustRun(t, e, plain, Options{Optimizer: LM})
	bothOptimizers(t, func(t *testing.T, o Optimizer) {
		random := rand.New(rand.NewPCG(1, 1))
		for range 100 {
			x, y := math.Pow10(random.IntN(25)-12), math.Pow10(random.IntN(25)-12)
			e, p := points[decay](t, []float64{2 * y, 3 / x, y}, []float64{y, 1 / x, 0}, 0, x, 0.02*y)
			result := mustRun(t, e, p, Options{Optimizer: o, Epochs: 2000})
			if got := []float64{p.Weights[0] / y, p.Weights[1] * x, p.Weights[2] / y}; result.Stop != Converged || !(digits(got, plain.Weights) > 6) {
				t.Errorf("x in %g, y in %g: %v with %v, want %v", x, y, result.Stop, got, plain.Weights)
			}
		}
	})
}

func TestHardPlaces(t *testing.T) {
	bothOptimizers(t, func(t *testing.T, o Optimizer) {
		for name, fit := range map[string]func() (float64, error){
			"a rate a million times too large": func() (float64, error) {
				return fitCurve[decay](t, o, []float64{5, 3e-7, 1}, []float64{1, 1, 0}, 1e6, 1e7)
			},
			"a saddle": func() (float64, error) {
				return fitCurve[saturation](t, o, []float64{200, 0.5}, []float64{0, 0}, 1, 10)
			},
			"a parabola in years": func() (float64, error) {
				return fitCurve[parabola](t, o, []float64{4e4, -40, 0.01}, []float64{1, 1, 1}, 2000, 2020)
			},
		} {
			if digits, err := fit(); err != nil || !(digits >= 6) {
				t.Errorf("%s: %.1f digits, %v", name, digits, err)
			}
		}
	})
}

func TestAPlateauIsNoMinimum(t *testing.T) {
	bothOptimizers(t, func(t *testing.T, o Optimizer) {
		truth := []float64{1.5, 0.01, 450}
		e, p := points[peak](t, truth, []float64{1, 0.01, 200}, 449.97, 450.03, 0)
		if result := mustRun(t, e, p, Options{Optimizer: o}); result.Stop == Converged && !(digits(p.Weights, truth) > 6) {
			t.Errorf("it claims to have converged at %v", p.Weights)
		}
	})
}

func TestAnInfiniteSlopeAtTheStart(t *testing.T) {
	bothOptimizers(t, func(t *testing.T, o Optimizer) {
		if _, err := fitCurve[root](t, o, []float64{3, 0.5}, []float64{1, 1}, 1, 2); !errors.Is(err, errNoSlope) {
			t.Error(err)
		}
	})
}

func TestEarlierWeightsAreNotCalledConverged(t *testing.T) {
	bothOptimizers(t, func(t *testing.T, o Optimizer) {
		e, p := points[decay](t, []float64{2, 3, 1}, []float64{2, 3, 1}, 0, 1, 0.3)
		p.Train, p.Held = p.Train[1:], p.Train[:1] // the first row is exact, so nothing beats the start
		if result := mustRun(t, e, p, Options{Optimizer: o, Patience: 400}); result.Stop != NoImprovement || result.BestEpoch != 0 {
			t.Errorf("%+v", result)
		}
	})
}

// With a parameter on its bound, the others are as if it were fixed there.
func TestAnOptimumOnABound(t *testing.T) {
	truth := []float64{2, 3, 1}
	for _, b := range []engine.Bound{{Index: 1, Max: 2.5}, {Index: 2, Min: 1.1, Max: math.Inf(1)}, {Index: 0, Min: math.Inf(-1), Max: 1.5}} {
		e, fixed := points[decay](t, truth, []float64{1, 1, 1.5}, 0, 1, 0.02)
		fixed.Weights[b.Index], fixed.Free = min(max(truth[b.Index], b.Min), b.Max), slices.Delete(fixed.Free, b.Index, b.Index+1)
		mustRun(t, e, fixed, Options{Optimizer: LM})
		for o, want := range map[Optimizer]float64{LM: 7, LBFGS: 6, Adam: 2} {
			e, p := points[decay](t, truth, []float64{1, 1, 1.5}, 0, 1, 0.02)
			p.Bounds = []engine.Bound{b}
			result := mustRun(t, e, p, Options{Optimizer: o, Epochs: 3000})
			if !(digits(p.Weights, fixed.Weights) > want) || p.Weights[b.Index] != fixed.Weights[b.Index] || o != Adam && result.Stop != Converged {
				t.Errorf("%s within %v: %v at %v, want %v", o, b, result.Stop, p.Weights, fixed.Weights)
			}
		}
	}
}

func TestABoundOnTheEdgeOfTheDomain(t *testing.T) {
	bothOptimizers(t, func(t *testing.T, o Optimizer) {
		truth := []float64{3, 0.99}
		e, p := points[root](t, truth, []float64{1, -20}, 1, 2, 0)
		p.Bounds = []engine.Bound{{Index: 1, Min: math.Inf(-1), Max: 1}}
		if result := mustRun(t, e, p, Options{Optimizer: o}); result.Stop != Converged || !(digits(p.Weights, truth) > 8) {
			t.Errorf("%v at %v", result.Stop, p.Weights)
		}
	})
}

func TestBlocksOfRowsGiveTheSameFit(t *testing.T) {
	var fits [][]float64
	for _, entries := range []int{blockEntries, 3 * 5, 1} {
		e, p := points[arrhenius](t, []float64{0.005, 6000, 350}, []float64{2, 4e5, 25000}, 50, 125, 1)
		s := mustRun(t, e, p, Options{Optimizer: LM, Epochs: 5000, blockEntries: entries}).LeastSquares
		if fits = append(fits, append(p.Weights, s.StdErrs[0], s.Correlation(1, 2))); !(digits(fits[len(fits)-1], fits[0]) > 8) {
			t.Errorf("blocks of %d entries: %v", entries, fits)
		}
	}
}

func TestAdamConvergesOnlyAtAMinimum(t *testing.T) {
	truth := []float64{2, 3, 1}
	e, p := points[decay](t, truth, []float64{1, 1, 0}, 0, 1, 0.02)
	if result := mustRun(t, e, p, Options{Epochs: 1e5, Patience: 30}); result.Stop != Converged {
		t.Errorf("%+v at %v", result, p.Weights)
	}
	// Steps of one size cannot follow the narrow valley of a parabola in years.
	e, p = points[parabola](t, []float64{4e4, -40, 0.01}, []float64{0, 0, 0}, 2000, 2020, 0.02)
	if result := mustRun(t, e, p, Options{Epochs: 1e5, Patience: 3, LearningRate: 1e-7}); result.Stop != Stalled {
		t.Errorf("%+v at %v", result, p.Weights)
	}
}

func TestRoundingThatHidesATermIsNoMinimum(t *testing.T) {
	e, p := points[parabola](t, []float64{0, 0, 0}, []float64{0, 0, 0}, 1.7e9, 1.7e9+30, 1)
	result := mustRun(t, e, p, Options{Optimizer: LM})
	if result.Stop != Stalled || !slices.Contains(result.LeastSquares.StdErrs, math.Inf(1)) {
		t.Errorf("%v with the errors %v", result.Stop, result.LeastSquares.StdErrs)
	}
}
