package fit

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// Each is u(a)·√x + b·x, with another u.
type (
	drift     struct{} // u is a
	diffusion struct{} // u has an infinite slope at 0
	remainder struct{} // and at 1
	flat      struct{} // u has no slope at 0
	open      struct{} // u is undefined at 0
)

func (drift) at(a, b, _, x complex128) complex128 { return a*cmplx.Sqrt(x) + b*x }

func (diffusion) at(a, b, _, x complex128) complex128 {
	if real(a) == 0 && imag(a) != 0 {
		return complex(0, math.Inf(1))
	}
	return drift{}.at(cmplx.Sqrt(a), b, 0, x)
}

func (remainder) at(a, b, _, x complex128) complex128 { return diffusion{}.at(1-a, b, 0, x) }
func (flat) at(a, b, _, x complex128) complex128      { return drift{}.at(a*a, b, 0, x) }

func (open) at(a, b, _, x complex128) complex128 {
	if real(a) == 0 {
		return cmplx.NaN()
	}
	return drift{}.at(a, b, 0, x)
}

// checkRoot fits a law within 0 ≤ a ≤ 1 to data whose least squares have u > 0, and then u < 0. inverse gives a from u.
func checkRoot[L law](t *testing.T, start float64, inverse func(u float64) float64) {
	for _, u := range []float64{0.5, -0.1} {
		e, plain := points[drift](t, []float64{u, 0.3}, []float64{0, 0}, 0.1, 2, 0.01)
		if u < 0 {
			plain.Free = plain.Free[1:]
		}
		mustRun(t, e, plain, Options{Optimizer: LM})
		want := []float64{inverse(plain.Weights[0]), plain.Weights[1]}
		for o, within := range map[Optimizer]float64{LM: 1e-8, LBFGS: 1e-6, Adam: 1e-3, SGD: 1e-3} {
			e, p := pointsOf[L, drift](t, []float64{u, 0.3}, []float64{start, 0.1}, 0.1, 2, 0.01)
			p.Bounds = []engine.Bound{{Max: 1}}
			result := mustRun(t, e, p, Options{Optimizer: o, Epochs: 4000, LearningRate: 0.03, Momentum: 0.9})
			near := func(got, want float64) bool { return math.Abs(got-want) < within }
			if !slices.EqualFunc(p.Weights[:2], want, near) || (Options{Optimizer: o}).monotone() && result.Stop != Converged {
				t.Errorf("%s for u = %v: %v at %v, want %v", o, u, result.Stop, p.Weights, want)
			}
			if s := result.LeastSquares; s != nil && (!finite(s.StdErrs[1]) || len(result.OnBound) == 1 != (u < 0)) {
				t.Errorf("u = %v: the errors are %v, and on a bound are %v", u, s.StdErrs, result.OnBound)
			}
		}
	}
}

func TestBoundsWithoutAUsableSlope(t *testing.T) {
	square := func(u float64) float64 { return u * u }
	t.Run("infinite", func(t *testing.T) { checkRoot[diffusion](t, 0.1, square) })
	t.Run("infinite at the start", func(t *testing.T) { checkRoot[diffusion](t, 0, square) })
	t.Run("infinite above", func(t *testing.T) { checkRoot[remainder](t, 0.5, func(u float64) float64 { return 1 - u*u }) })
	t.Run("nil", func(t *testing.T) { checkRoot[flat](t, 0.5, math.Sqrt) })
	t.Run("undefined", func(t *testing.T) { checkRoot[open](t, 0, math.Abs) })
}
