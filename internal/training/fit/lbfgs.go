package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// maxLineSearch bounds the evaluations along one direction.
const maxLineSearch = 60

// lbfgs drives gonum's L-BFGS one iteration at a time.
type lbfgs struct {
	*run
	search    optimize.LinesearchMethod
	at        optimize.Location
	loss      float64 // at at.X, without the penalty
	restarted bool    // the search has no history: its next direction is straight downhill
}

func newLBFGS(r *run) *lbfgs {
	n := len(r.params)
	return &lbfgs{
		run: r,
		search: optimize.LinesearchMethod{
			NextDirectioner: &optimize.LBFGS{Store: 15},
			Linesearcher:    &optimize.Bisection{},
		},
		at:        optimize.Location{X: make([]float64, n), Gradient: make([]float64, n)},
		restarted: true,
	}
}

func (l *lbfgs) epoch(ctx context.Context) (float64, Stop, error) {
	for {
		found, err := l.lineSearch(ctx)
		switch {
		case err != nil:
			return 0, "", err
		case found:
			l.restarted = false
			return l.loss, "", l.engine.Params(l.params)
		case ctx.Err() != nil:
			return 0, Cancelled, nil
		case l.restarted:
			return 0, Converged, nil
		}
		l.restarted = true // a kink or rounding may have spoilt the history
	}
}

// lineSearch reports whether it found a better point, at which it leaves the engine.
func (l *lbfgs) lineSearch(ctx context.Context) (found bool, err error) {
	if l.restarted {
		copy(l.at.X, l.params)
		if err := l.evaluate(); err != nil {
			return false, err
		}
	}
	before := l.at.F
	for i := range maxLineSearch {
		advance := (*optimize.LinesearchMethod).Iterate
		if i == 0 && l.restarted {
			advance = (*optimize.LinesearchMethod).Init
		}
		op, stuck := advance(&l.search, &l.at)
		if stuck != nil || ctx.Err() != nil {
			break
		}
		if op == optimize.MajorIteration {
			return l.at.F < before, nil
		}
		if op&optimize.FuncEvaluation != 0 { // which gives the gradient too, should the search ask for it next
			if err := l.evaluate(); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}

func (l *lbfgs) evaluate() (err error) {
	if err := l.engine.SetParams(l.at.X); err != nil {
		return err
	}
	if l.loss, err = l.engine.Gradient(l.at.Gradient); err != nil {
		return err
	}
	floats.Scale(l.Lambda, l.at.Gradient)
	floats.AddScaled(l.at.Gradient, 2*(1-l.Lambda), l.at.X)
	l.at.F = l.objective(l.loss, l.at.X)
	if !finite(l.at.F + floats.Sum(l.at.Gradient)) {
		l.at.F = math.Inf(1) // the search backs away from this, but not from NaN
	}
	return nil
}
