package fit

import (
	"math"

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

// statistics describes the fit at run.params, which the engine has too.
func (l *levenbergMarquardt) statistics() (*LeastSquares, error) {
	copy(l.here.x, l.params)
	if err := l.evaluate(&l.here); err != nil {
		return nil, err
	}
	rows, n := l.jacobian.Dims()
	s := &LeastSquares{ResidualSum: l.dataSquares(), DegreesOfFreedom: l.observations - n, Covariance: mat.NewSymDense(n, nil)}
	variance := math.NaN()
	if s.DegreesOfFreedom > 0 {
		variance = s.ResidualSum / float64(s.DegreesOfFreedom)
	}

	clear(l.scale)
	if err := l.linearize(); err != nil {
		return nil, err
	}
	system := newDamped(rows, n, true)
	system.load(l.jacobian)
	least := system.factor(0)
	inverse, _ := lapack64.Potri(system.triangle()) // the damping keeps the diagonal from zero
	for i := range n {
		for k := i; k < n; k++ {
			entry := inverse.Data[i*inverse.Stride+k]
			if i == k && entry > 1e-4/least && s.DegreesOfFreedom > 0 { // only the damping bounds it
				s.Covariance.SetSym(i, k, math.Inf(1))
			} else {
				s.Covariance.SetSym(i, k, variance*entry/l.scale[i]/l.scale[k])
			}
		}
	}
	return s, nil
}
