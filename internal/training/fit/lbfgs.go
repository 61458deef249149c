package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
)

// maxLineSearch bounds the evaluations along one direction.
const maxLineSearch = 60

// lbfgs drives gonum's L-BFGS one iteration at a time.
//
// The search moves away from an origin, at first along the parameters' own axes. Where these differ
// much in scale it gets stuck; then the curvature is surveyed, and it goes on along axes that even that out.
// Bounds cut its points off, and a parameter that presses against one at the origin stays there.
type lbfgs struct {
	*run
	search    optimize.LinesearchMethod
	at        optimize.Location // from the origin, along the axes
	origin    []float64
	pinned    []bool
	axes      *mat.Dense // in columns; nil for the parameters' own
	restarted bool       // the search has no history: its next direction is straight downhill

	here, trial, best sample
	surveyed          *standstill // of here, or nil
}

// sample is parameters with the objective there, which is +Inf where it or its gradient is undefined.
type sample struct {
	x, gradient     []float64
	loss, objective float64
}

func (s *sample) set(from *sample) {
	s.x, s.gradient = append(s.x[:0], from.x...), append(s.gradient[:0], from.gradient...)
	s.loss, s.objective = from.loss, from.objective
}

func newLBFGS(r *run) *lbfgs {
	params := func() []float64 { return make([]float64, len(r.params)) }
	return &lbfgs{
		run: r,
		search: optimize.LinesearchMethod{
			NextDirectioner: &optimize.LBFGS{Store: 15},
			Linesearcher:    &optimize.Bisection{},
		},
		at:     optimize.Location{X: params(), Gradient: params()},
		origin: params(), pinned: make([]bool, len(r.params)),
		here: sample{x: params(), gradient: params()}, trial: sample{x: params(), gradient: params()},
	}
}

// restart goes on from run.params, without a history.
func (l *lbfgs) restart(ctx context.Context) error {
	copy(l.here.x, l.params)
	l.restarted, l.axes, l.surveyed = true, nil, nil
	if err := l.evaluate(&l.here); err != nil {
		return err
	}
	if !finite(l.here.objective) {
		return errNoSlope
	}
	if err := l.balance(ctx); err != nil {
		return err
	}
	return l.engine.SetParams(l.params)
}

func (l *lbfgs) epoch(ctx context.Context) (float64, Stop, error) {
	for {
		fresh := l.restarted
		err := l.lineSearch(ctx)
		switch {
		case err != nil:
			return 0, "", err
		case l.best.objective < l.here.objective:
			l.here.set(&l.best)
			l.surveyed = nil
			copy(l.params, l.here.x)
			return l.here.loss, "", l.engine.SetParams(l.params)
		case !fresh: // a kink or rounding may have spoilt the history
			l.restarted = true
		case l.surveyed == nil:
			if err := l.survey(ctx); err != nil {
				return 0, "", err
			}
			l.restarted = true
		default:
			stop, err := l.conclude(ctx, *l.surveyed)
			if err == nil && stop == "" {
				err = l.restart(ctx)
			}
			return l.here.loss, stop, err
		}
	}
}

// lineSearch leaves in l.best the point at which the search ends or, if it fails, the lowest that it met.
func (l *lbfgs) lineSearch(ctx context.Context) error {
	l.best.set(&l.here)
	advance := (*optimize.LinesearchMethod).Iterate
	if l.restarted {
		copy(l.origin, l.here.x)
		for k, x := range l.origin {
			l.pinned[k] = l.box.holds(k, x, -l.here.gradient[k])
		}
		clear(l.at.X)
		l.trial.set(&l.here)
		l.report()
		advance = (*optimize.LinesearchMethod).Init
	}
	l.restarted = true // unless the search succeeds
	if length := floats.Norm(l.at.Gradient, 2); !finite(length) || !finite(1/length) {
		return nil
	}
	for range maxLineSearch {
		op, stuck := advance(&l.search, &l.at)
		switch advance = (*optimize.LinesearchMethod).Iterate; {
		case stuck != nil || ctx.Err() != nil:
			return ctx.Err()
		case op == optimize.MajorIteration:
			l.best.set(&l.trial)
			l.restarted = false
			return nil
		case op&optimize.FuncEvaluation != 0: // which gives the gradient too, should the search ask for it next
			if err := l.visit(); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit evaluates the point that the search asks for.
func (l *lbfgs) visit() error {
	x := l.trial.x
	if copy(x, l.at.X); l.axes != nil {
		mat.NewVecDense(len(x), x).MulVec(l.axes, mat.NewVecDense(len(x), l.at.X))
	}
	for k, from := range l.origin {
		if l.pinned[k] {
			x[k] = 0
		}
		x[k] = l.box.clamp(k, l.round(from+x[k]))
	}
	if err := l.evaluate(&l.trial); err != nil {
		return err
	}
	if l.trial.objective < l.best.objective {
		l.best.set(&l.trial)
	}
	l.report()
	return nil
}

// report tells the search of l.trial.
func (l *lbfgs) report() {
	l.at.F = l.trial.objective
	for k, slope := range l.trial.gradient {
		l.at.Gradient[k] = slope
		if l.pinned[k] || l.box.holds(k, l.trial.x[k], -slope) {
			l.at.Gradient[k] = 0
		}
	}
	if l.axes != nil {
		gradient := mat.NewVecDense(len(l.origin), l.at.Gradient)
		gradient.MulVec(l.axes.T(), gradient)
	}
}

func (l *lbfgs) evaluate(s *sample) (err error) {
	if err := l.engine.SetParams(s.x); err != nil {
		return err
	}
	s.loss, err = l.engine.Gradient(s.gradient)
	if err != nil {
		return err
	}
	for k := range l.box {
		if !finite(s.gradient[k]) && l.box.touches(k, s.x[k]) {
			s.gradient[k] = 0 // which holds it there, until conclude looks inside
		}
	}
	floats.Scale(l.Lambda, s.gradient)
	floats.AddScaled(s.gradient, 2*(1-l.Lambda), s.x)
	s.objective = l.objective(s.loss, s.x)
	if !finite(s.objective + floats.Sum(s.gradient)) {
		s.objective = math.Inf(1) // the search backs away from this, but not from NaN
	}
	return nil
}
