package engine

import (
	"errors"
	"math"
	"testing"
)

// tank drains by the root of its level, which is its output: level ← level + w[0]·inflow − w[1]·√level.
type tank [2]float64

func (w *tank) Trainable() []float64 { return w[:] }

func (w *tank) Step(y *step, level *float64, x *step) {
	*level += w[0]*x[0] - w[1]*math.Sqrt(*level)
	y[0] = *level
}

func (w *tank) Process(ys []step, level *float64, xs []step) {
	for i := range xs {
		w.Step(&ys[i], level, &xs[i])
	}
}

func (*tank) GradientWindow(*tank, *float64, *[2]step, *[2]step) float64 {
	panic("a window is not exact")
}

func (w *tank) StepJacobianW(jw []tank, js []step, y *step, level *float64, x *step) {
	for i := range jw {
		jw[i], js[i] = tank{x[0], -math.Sqrt(*level)}, step{1 - w[1]/2/math.Sqrt(*level)}
	}
	w.Step(y, level, x)
}

func (w *tank) StepGradient(g *tank, gs *step, level *float64, x, target, gnext *step) float64 {
	var y step
	jw, js, fork := make([]tank, 1), make([]step, 1), *level
	w.StepJacobianW(jw, js, &y, &fork, x)
	miss := y[0] - target[0]
	d := miss + gnext[0]
	*g, gs[0] = tank{d * jw[0][0], d * jw[0][1]}, d*js[0][0]
	return miss * miss / 2
}

func TestSequencesHaveTheDerivativesOfTheirLoss(t *testing.T) {
	s := BindSequences(new(tank))
	var train []int
	for _, steps := range []int{2*tileRows + 5, 9} {
		for i := range steps {
			target := 2 + math.Cos(float64(i))
			if i%3 == 1 {
				target = math.NaN()
			}
			if i%50 != 4 { // some rows only lead up to others
				train = append(train, len(s.xs))
			}
			must(s, s.AddRows([]float64{1.5 + math.Sin(float64(i))}, []float64{target}))
		}
		must(s, s.Rewind())
	}
	params, g, r, j := []float64{0.1, 0.05}, make([]float64, 2), make([]float64, len(train)), make([]float64, 2*len(train))
	must(s, errors.Join(s.Begin(Setup{Free: []int{0, 1}, Train: train, Scales: []float64{1}}), s.SetParams(params)))
	loss := must(s.Gradient(g))
	must(s, errors.Join(s.Residuals(r), s.Jacobian(j[:2*100], 0), s.Jacobian(j[2*100:], 100)))
	expect := func(what string, got, want float64) {
		if !(math.Abs(got-want) <= 1e-6*math.Abs(want)) {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	squares, product := 0.0, make([]float64, 2)
	for i, miss := range r {
		squares += miss * miss
		addScaled(product, miss, j[2*i:])
	}
	expect("the loss", loss, squares/2)
	for k := range params {
		lossAt := func(change float64) float64 {
			moved := tank(params)
			moved[k] += change
			return must(must(s, s.SetParams(moved[:])).Loss(Train))
		}
		want := (lossAt(1e-7) - lossAt(-1e-7)) / 2e-7
		expect("the gradient", g[k], want)
		expect("the residuals times their Jacobian", product[k], want)
	}
}
