package fit

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// LeastSquares is the statistics of a least-squares fit, on the scale that the loss sees.
type LeastSquares struct {
	ResidualSum      float64 // of squares, over the training rows
	DegreesOfFreedom int     // residuals less parameters
	// Covariance is ResidualSum/DegreesOfFreedom · (JᵀJ)⁻¹, in the order of Problem.Free, with the
	// penalty's curvature added to JᵀJ. A parameter that the data do not determine has the variance
	// +Inf. Without degrees of freedom every entry is NaN.
	Covariance *mat.SymDense
}

// StdErr is the standard error of the parameter at position k of Problem.Free.
func (s *LeastSquares) StdErr(k int) float64 { return math.Sqrt(s.Covariance.At(k, k)) }

// Correlation is that of the parameters at two positions. It is NaN if either is not determined.
func (s *LeastSquares) Correlation(i, k int) float64 {
	if !finite(s.StdErr(i) + s.StdErr(k)) {
		return math.NaN()
	}
	return s.Covariance.At(i, k) / s.StdErr(i) / s.StdErr(k)
}

// statistics describes the fit at run.params, and leaves the engine there.
func (l *levenbergMarquardt) statistics(ctx context.Context) (*LeastSquares, error) {
	if err := cmp.Or(l.restart(l.params), l.load(ctx)); err != nil {
		return nil, err
	}
	n := len(l.params)
	s := &LeastSquares{ResidualSum: l.dataSquares(), DegreesOfFreedom: l.observations - n, Covariance: mat.NewSymDense(n, nil)}
	variance := math.NaN()
	if s.DegreesOfFreedom > 0 {
		variance = s.ResidualSum / float64(s.DegreesOfFreedom)
	}
	for k, length := range l.lengths {
		if l.reach[k] = 1 / length; !finite(l.reach[k]) {
			l.reach[k] = 1
		}
	}
	l.system.scale(l.reach)
	var least float64
	var inverse blas64.Symmetric
	if err := await(ctx, func() {
		least = l.system.factor(0)
		inverse, _ = lapack64.Potri(l.system.triangle()) // the damping keeps the diagonal from zero
	}); err != nil {
		return nil, err
	}
	// Beyond this, only the damping or the rounding of the Jacobian bounds an entry.
	unbounded := min(1e-4/least, 1e-2/(l.epsilon()*l.epsilon()))
	for i := range n {
		for k := i; k < n; k++ {
			if entry := inverse.Data[i*inverse.Stride+k]; i == k && entry > unbounded && s.DegreesOfFreedom > 0 {
				s.Covariance.SetSym(i, k, math.Inf(1))
			} else {
				s.Covariance.SetSym(i, k, variance*entry*l.reach[i]*l.reach[k])
			}
		}
	}
	return s, nil
}
