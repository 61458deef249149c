package fit

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// mostSurveyed is the most parameters whose Hessian is measured, at a few gradients each.
const mostSurveyed = 256

// balance scales the axes if a few parameters start out with very different units.
// Else the first steps, which suit only the stiffest of them, could lead into a wrong valley.
func (l *lbfgs) balance(ctx context.Context) error {
	const mostParams, unlike = 16, 1e3
	n := len(l.params)
	if n > mostParams {
		return nil
	}
	axes, least, most := mat.NewDense(n, n, nil), math.Inf(1), 0.0
	for k := range n {
		column, err := l.hessianColumn(ctx, k)
		if err != nil {
			return err
		}
		// So far along it, the curvature alone would change the objective by a hundredth.
		reach := math.Sqrt(math.Abs(l.here.objective/column[k]) / 50)
		if !(finite(reach) && reach > 0) {
			return nil
		}
		axes.Set(k, k, reach)
		least, most = min(least, reach), max(most, reach)
	}
	if most > unlike*least || most < 1/unlike || least > unlike {
		l.axes = axes
	}
	return nil
}

// survey measures the Hessian here. It gives the search the axes along which that is the identity,
// at such a scale that its first step is Newton's.
func (l *lbfgs) survey(ctx context.Context) error {
	n := len(l.params)
	s := &standstill{objectiveAt: l.objectiveAt, gain: math.Inf(1)}
	l.surveyed = s
	if n > mostSurveyed || !finite(l.here.objective) {
		return nil
	}
	s.stiffness = make([]float64, n)
	if err := l.measureRounding(s); err != nil {
		return err
	}
	columns, reach := make([][]float64, n), make([]float64, n)
	for k, x := range l.here.x {
		var err error
		columns[k], err = l.hessianColumn(ctx, k)
		if err != nil {
			return err
		}
		s.stiffness[k] = math.Sqrt(math.Abs(columns[k][k]))
		if finite(1/s.stiffness[k]) && !l.box.holds(k, x, -l.here.gradient[k]) {
			reach[k] = 1 / s.stiffness[k]
		}
	}
	scaled := mat.NewSymDense(n, nil)
	for i := range n {
		for k := range i + 1 {
			scaled.SetSym(i, k, (columns[i][k]+columns[k][i])/2*reach[i]*reach[k])
		}
		if reach[i] == 0 {
			scaled.SetSym(i, i, 1)
		}
	}
	var eigen mat.EigenSym
	if !finite(mat.Sum(scaled)) || !eigen.Factorize(scaled, true) {
		return nil
	}
	curvatures, axes := eigen.Values(nil), new(mat.Dense)
	eigen.VectorsTo(axes)
	axes.Apply(func(k, axis int, v float64) float64 {
		return v * reach[k] / math.Sqrt(max(math.Abs(curvatures[axis]), 100*l.epsilon()))
	}, axes)
	var newton mat.VecDense
	newton.MulVec(axes.T(), mat.NewVecDense(n, l.here.gradient))
	length := newton.Norm(2)
	axes.Scale(length, axes)
	l.axes = axes
	// Less curvature than this is a saddle, or a valley too flat to tell where it leads.
	if curvatures[0] > max(100*l.epsilon(), 1e-10) {
		s.gain = length * length / 2
	}
	return nil
}

// measureRounding fills in what tells how much rounding may hide. It takes curvatures close by, since
// hessianColumn goes as far as it must to change the objective, where an exponential is much steeper.
func (l *lbfgs) measureRounding(s *standstill) error {
	const nearby = 1e-3
	for k, x := range l.here.x {
		copy(l.trial.x, l.here.x)
		l.trial.x[k] = l.box.clamp(k, l.round(x+cmp.Or(l.box.inward(k, x), 1)*nearby*math.Abs(x)))
		if err := l.evaluate(&l.trial); err != nil {
			return err
		}
		if curvature := (l.trial.gradient[k] - l.here.gradient[k]) / (l.trial.x[k] - x); finite(curvature) {
			s.size = math.Hypot(s.size, x*math.Sqrt(math.Abs(curvature)))
		}
	}
	s.leastShare = 1
	if len(l.Scales) <= 1 {
		return nil
	}
	residuals := make([]float64, len(l.Train)*len(l.Scales))
	err := cmp.Or(l.engine.SetParams(l.here.x), l.engine.Residuals(residuals))
	s.leastShare = leastShare(residuals, len(l.Scales))
	return err
}

// hessianColumn is the change of the gradient along parameter k. The parameter's units are not known,
// so it looks for the distance over which the curvature changes the objective by a small share.
func (l *lbfgs) hessianColumn(ctx context.Context, k int) ([]float64, error) {
	const rounds, mostChange = 16, 1e4
	x, column := l.here.x[k], make([]float64, len(l.params))
	wanted, shortest := math.Cbrt(l.epsilon())*math.Abs(l.here.objective), 256*l.epsilon()*math.Abs(x)
	distance := 1e-3
	if x != 0 {
		distance *= math.Abs(x)
	}
	sign := cmp.Or(l.box.inward(k, x), -math.Copysign(1, l.here.gradient[k]))
	for range rounds {
		copy(l.trial.x, l.here.x)
		l.trial.x[k] = l.box.clamp(k, l.round(x+sign*distance))
		if err := l.evaluate(&l.trial); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		moved, factor := l.trial.x[k]-x, 1/mostChange
		if finite(l.trial.objective) && moved != 0 {
			floats.Scale(1/moved, floats.SubTo(column, l.trial.gradient, l.here.gradient))
			// On a plateau the slopes at both ends are nil, and only the objective shows that the move was far.
			change := max(math.Abs(column[k])*moved*moved, math.Abs(l.trial.objective-l.here.objective-l.here.gradient[k]*moved))
			factor = min(max(math.Sqrt(wanted/change), 1/mostChange), mostChange)
		}
		if !(factor < 0.3 && distance > shortest || factor > 3) {
			break
		}
		distance = max(distance*factor, shortest)
	}
	return column, nil
}
