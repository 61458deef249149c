package fit

import (
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// law is a curve of up to three parameters. It is complex so that its derivatives can be taken
// exactly, by a step along the imaginary axis.
type law interface {
	at(a, b, c, x complex128) complex128
}

// curve has the methods of a generated package's Weights.
type curve[L law] [3]float64

type scalar = [1]float64

const imaginaryStep = 1e-100

func (w *curve[L]) at(x float64, along int) complex128 {
	var step [4]float64
	step[along] = imaginaryStep
	var l L
	return l.at(complex(w[0], step[0]), complex(w[1], step[1]), complex(w[2], step[2]), complex(x, 0))
}

func (w *curve[L]) value(x float64) float64 { return real(w.at(x, len(w))) }

func (w *curve[L]) Trainable() []float64 { return w[:] }

func (w *curve[L]) Loss(x, target *scalar) float64 { return math.Pow(w.value(x[0])-target[0], 2) / 2 }

func (w *curve[L]) ForwardBatch(ys, xs []scalar) {
	for i, x := range xs {
		ys[i][0] = w.value(x[0])
	}
}

func (w *curve[L]) JacobianW(j []curve[L], y, x *scalar) {
	y[0] = w.value(x[0])
	for k := range w {
		j[0][k] = imag(w.at(x[0], k)) / imaginaryStep
	}
}

func (w *curve[L]) GradientBatch(g *curve[L], xs, targets []scalar) (loss float64) {
	clear(g[:])
	for i := range xs {
		var j [1]curve[L]
		var y scalar
		w.JacobianW(j[:], &y, &xs[i])
		for k := range g {
			g[k] += j[0][k] * (y[0] - targets[i][0])
		}
		loss += w.Loss(&xs[i], &targets[i])
	}
	return loss
}

type (
	saturation struct{}
	arrhenius  struct{}
	peak       struct{}
	root       struct{}
	decay      struct{}
	parabola   struct{}
)

func (saturation) at(a, b, _, x complex128) complex128 { return a * (1 - cmplx.Exp(-b*x)) }
func (arrhenius) at(a, b, c, x complex128) complex128  { return a * cmplx.Exp(b/(x+c)) }
func (peak) at(a, b, c, x complex128) complex128       { return a / b * cmplx.Exp(-(x-c)*(x-c)/(2*b*b)) }

func (decay) at(a, b, c, x complex128) complex128    { return a*cmplx.Exp(-b*x) + c }
func (parabola) at(a, b, c, x complex128) complex128 { return a + b*x + c*x*x }

func (root) at(a, b, _, x complex128) complex128 {
	if real(x-b) < 0 {
		return cmplx.NaN()
	}
	if real(x-b) == 0 && imag(b) != 0 {
		return complex(0, math.Inf(-1))
	}
	return a * cmplx.Sqrt(x-b)
}

// points binds a curve to 16 of its points between two ends, with a wobble added, and poses their fit from a start.
func points[L law](t *testing.T, truth, start []float64, from, to, wobble float64) (engine.Engine, Problem) {
	return pointsOf[L, L](t, truth, start, from, to, wobble)
}

// pointsOf is points for data that follow another law.
func pointsOf[L, Other law](t *testing.T, truth, start []float64, from, to, wobble float64) (engine.Engine, Problem) {
	var exact curve[Other]
	copy(exact[:], truth)
	var xs, ys []scalar
	p := Problem{Weights: make([]float64, len(exact)), Free: []int{0, 1, 2}[:len(truth)], Scales: []float64{1}}
	for i := range 16 {
		x := from + (to-from)*float64(i)/15
		xs, ys, p.Train = append(xs, scalar{x}), append(ys, scalar{exact.value(x) + wobble*math.Sin(float64(i*i))}), append(p.Train, i)
	}
	copy(p.Weights, start)
	e := engine.Bind(new(curve[L]))
	t.Cleanup(e.Close)
	e.UseRows(xs, ys)
	return e, p
}

// fitCurve fits exact points of a curve, and returns the digits that it got right.
func fitCurve[L law](t *testing.T, o Optimizer, truth, start []float64, from, to float64) (float64, error) {
	t.Helper()
	e, p := points[L](t, truth, start, from, to, 0)
	result, err := Run(t.Context(), e, p, Options{Optimizer: o, Epochs: 5000})
	if err == nil && result.Stop != Converged {
		t.Errorf("%+v", result)
	}
	return digits(p.Weights, truth), err
}

func digits(got, want []float64) float64 {
	worst := 0.0
	for k := range want {
		worst = max(worst, math.Abs(got[k]/want[k]-1))
	}
	return -math.Log10(worst)
}

func TestHardStarts(t *testing.T) {
	for name, fit := range map[string]func(*testing.T) (float64, error){
		"a rate that could leap onto a plateau": func(t *testing.T) (float64, error) {
			return fitCurve[saturation](t, LM, []float64{200, 0.5}, []float64{1, 1}, 1, 10)
		},
		"a start at which a parameter has no effect": func(t *testing.T) (float64, error) {
			return fitCurve[saturation](t, LM, []float64{200, 0.5}, []float64{0, 1}, 1, 10)
		},
		"tiny units": func(t *testing.T) (float64, error) {
			return fitCurve[saturation](t, LM, []float64{2e-18, 5e8}, []float64{1e-19, 1e9}, 1e-9, 1e-8)
		},
		"a long bent valley": func(t *testing.T) (float64, error) {
			return fitCurve[arrhenius](t, LM, []float64{0.005, 6000, 350}, []float64{2, 4e5, 25000}, 50, 125)
		},
		"a peak far from the data": func(t *testing.T) (float64, error) {
			return fitCurve[peak](t, LM, []float64{1.5, 8, 450}, []float64{1, 15, 500}, 400, 500)
		},
		"steps that leave the domain": func(t *testing.T) (float64, error) {
			return fitCurve[root](t, LM, []float64{3, 0.999}, []float64{1, -20}, 1, 2)
		},
		"steps of L-BFGS that leave the domain": func(t *testing.T) (float64, error) {
			return fitCurve[root](t, LBFGS, []float64{3, 0.9}, []float64{1, -20}, 1, 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			if digits, err := fit(t); err != nil || !(digits >= 9) {
				t.Errorf("%.1f digits, %v", digits, err)
			}
		})
	}
}

func TestUndefinedStart(t *testing.T) {
	_, err := fitCurve[root](t, LM, []float64{3, 0}, []float64{1, 1.5}, 1, 2)
	if err == nil || !strings.Contains(err.Error(), "not finite at the starting weights") {
		t.Error(err)
	}
}
