package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// MostParameters is the most weights of a fit that are worth their last digits, a line each and a covariance.
const MostParameters = 100

// LeastSquares is the statistics of a least-squares fit to the training rows. Parameters are in the order of Problem.Free.
type LeastSquares struct {
	Targets          []Residuals
	DegreesOfFreedom int  // residuals less parameters
	Weighted         bool // each target counted inversely to its variance
	// StdErrs has +Inf for a parameter that the data do not determine. It has NaN for one that
	// acts on a target without degrees of freedom, or lies on a bound where its slope is infinite or nil.
	StdErrs []float64
	// Factor is F of the covariance FFᵀ. That product has lost the digits of a band, ‖jF‖, where parameters nearly cancel.
	Factor *mat.Dense
	// SlopesAt is nil, or the parameters at which j must be taken: just inside such a bound.
	SlopesAt []float64
}

// Residuals sums up those of one target, in its own units.
type Residuals struct {
	SumOfSquares     float64 // each multiplied by its row's weight
	DegreesOfFreedom float64 // the rows, less the target's share of the parameters
}

// Variance estimates that of the target's noise in a row of weight 1. It is NaN without degrees of freedom.
func (r Residuals) Variance() float64 {
	if r.DegreesOfFreedom <= 0 {
		return math.NaN()
	}
	return r.SumOfSquares / r.DegreesOfFreedom
}

// Correlation is that of two parameters. It is NaN if either has no standard error.
func (s *LeastSquares) Correlation(i, k int) float64 {
	if !finite(s.StdErrs[i] + s.StdErrs[k]) {
		return math.NaN()
	}
	return floats.Dot(s.Factor.RawRowView(i), s.Factor.RawRowView(k)) / s.StdErrs[i] / s.StdErrs[k]
}

// Covariance is FFᵀ, with the variance +Inf for a parameter that is not determined, and NaN wherever StdErrs has it.
func (s *LeastSquares) Covariance() *mat.SymDense {
	var product mat.Dense
	product.Mul(s.Factor, s.Factor.T())
	c := mat.NewSymDense(len(s.StdErrs), product.RawMatrix().Data)
	for i, stdErr := range s.StdErrs {
		c.SetSym(i, i, stdErr*stdErr)
		for k := range i {
			if math.IsNaN(stdErr + s.StdErrs[k]) {
				c.SetSym(i, k, math.NaN())
			}
		}
	}
	return c
}

// statistics describes the fit at run.params, and leaves the engine there.
func (l *levenbergMarquardt) statistics(ctx context.Context) (*LeastSquares, error) {
	a, err := l.analyze(ctx)
	if err != nil {
		return nil, err
	}
	s := &LeastSquares{DegreesOfFreedom: l.DegreesOfFreedom(len(l.weights)), Weighted: slices.Max(l.weights) > slices.Min(l.weights)}
	s.Factor, err = l.spread(ctx, a)
	if err != nil {
		return nil, err
	}
	for k, t := range a.targets {
		s.Targets = append(s.Targets, Residuals{t.SumOfSquares * l.Scales[k] * l.Scales[k], t.DegreesOfFreedom})
	}
	if !slices.Equal(l.here.x, l.params) {
		s.SlopesAt = slices.Clone(l.here.x)
	}
	for i, x := range l.params {
		stdErr := floats.Norm(s.Factor.RawRowView(i), 2)
		switch noiseKnown := s.DegreesOfFreedom > 0 && !math.IsNaN(a.varianceAround(i)); {
		case noiseKnown && a.undetermined[i]:
			stdErr = math.Inf(1)
		case !noiseKnown || l.here.x[i] != x:
			stdErr = math.NaN()
		}
		s.StdErrs = append(s.StdErrs, stdErr)
	}
	return s, l.engine.SetParams(l.params)
}

// analysis is a fit linearised at a standstill. J is the Jacobian of its weighted residuals and the penalty's terms.
type analysis struct {
	inverse      *mat.Dense // W, with WWᵀ = (JᵀJ)⁻¹
	undetermined []bool
	targets      []Residuals // on the scale that the loss sees
	weights      []float64   // of the targets
	oneNoise     bool        // they have one variance
	effects      *mat.Dense  // by target and parameter, the sum of the squares in J; nil for one target
}

// analyze leaves in l.here.x the parameters at which it took the Jacobian.
func (l *levenbergMarquardt) analyze(ctx context.Context) (*analysis, error) {
	if err := cmp.Or(l.restart(l.params), l.load(ctx)); err != nil {
		return nil, err
	}
	a := &analysis{weights: l.weights, oneNoise: l.WeightInputs > 1}
	for _, sum := range l.squares() {
		a.targets = append(a.targets, Residuals{SumOfSquares: sum})
	}
	if slopeless := slices.DeleteFunc(l.box.touched(l.params), func(k int) bool { return l.lengths[k] > 0 }); len(slopeless) > 0 {
		for _, k := range slopeless {
			l.here.x[k] = l.justInside(k, l.params[k])
		}
		if err := l.load(ctx); err != nil {
			return nil, err
		}
	}
	if err := await(ctx, func() { a.inverse, a.undetermined = l.invert() }); err != nil {
		return nil, err
	}
	return a, l.shareFreedom(ctx, a)
}

// invert gives the inverse of the triangular factor of the loaded system, and the parameters that it leaves free.
func (l *levenbergMarquardt) invert() (inverse *mat.Dense, undetermined []bool) {
	lengths := l.system.normalize()
	// With columns of length 1, a row of the inverse is longer than limit only by damping or rounding.
	try := func(limit float64) {
		u := l.system.upper()
		regular := lapack64.Trtri(u.RawTriangular())
		inverse, undetermined = mat.DenseCopyOf(u), nil
		for k, length := range lengths {
			row := inverse.RawRowView(k)
			undetermined = append(undetermined, !regular || !(floats.Norm(row, 2) <= min(limit, 1/l.resolution())))
			floats.Scale(reciprocal(length), row)
		}
	}
	// Even the least damping would narrow the errors of a polynomial in Unix times.
	if l.system.byQR {
		l.system.factorQR(0)
		try(math.Inf(1))
		if !slices.Contains(undetermined, true) {
			return inverse, undetermined
		}
	}
	try(1e-2 / math.Sqrt(l.system.factor(0)))
	return inverse, undetermined
}
