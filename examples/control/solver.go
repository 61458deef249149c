package main

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nngen-go/nngen/examples/control/horizon"
)

const (
	defects = horizon.NumOutputs - 1 // the last output is the cost
	known   = 2                      // the present angle and speed are not the solver's to choose
	free    = horizon.NumInputs - known
	reach   = 2*stageSize - 1 // a defect joins two stages, so the matrix is a band and a solve is linear in the horizon
	penalty = 1e3
)

// solver finds the plan of least cost whose defects are zero, by Newton's method on the augmented Lagrangian:
// cost + Σ multiplier·defect + penalty/2 · Σ defect².
type solver struct {
	w           *horizon.Weights
	multipliers [defects]float64

	jacobian, hessian struct{ rows, cols []int32 }
}

func newSolver(w *horizon.Weights) *solver {
	s := &solver{w: w}
	s.jacobian.rows, s.jacobian.cols = horizon.JacobianXPattern()
	s.hessian.rows, s.hessian.cols = horizon.HessianXPattern()
	return s
}

// solve improves a plan, and returns its largest defect.
func (s *solver) solve(plan *horizon.Input) (worst float64) {
	const rounds, newtonSteps, tolerance = 20, 30, 1e-6
	for range rounds {
		for range newtonSteps {
			if s.descend(plan) <= tolerance {
				break
			}
		}
		var y horizon.Output
		s.w.Forward(&y, plan)
		worst = 0
		for i := range s.multipliers {
			s.multipliers[i] += penalty * y[i]
			worst = max(worst, math.Abs(y[i]))
		}
		if worst < tolerance {
			break
		}
	}
	return worst
}

func (s *solver) lagrangian(plan *horizon.Input) float64 {
	var y horizon.Output
	s.w.Forward(&y, plan)
	sum := y[defects]
	for i, multiplier := range s.multipliers {
		sum += (multiplier + penalty/2*y[i]) * y[i]
	}
	return sum
}

// descend takes one Newton step, damped until it gains, and returns the gain.
func (s *solver) descend(plan *horizon.Input) float64 {
	gradient, curvature := s.derivatives(plan)
	before := s.lagrangian(plan)
	for damping := 1e-6; damping < 1e9; damping *= 10 {
		for i := range free {
			curvature.SetSymBand(i, i, curvature.At(i, i)+damping)
		}
		var factors mat.BandCholesky
		var step mat.VecDense
		if !factors.Factorize(curvature) || factors.SolveVecTo(&step, gradient) != nil {
			continue
		}
		trial := *plan
		for i := range free {
			trial[known+i] -= step.AtVec(i)
		}
		if gain := before - s.lagrangian(&trial); gain >= 0 {
			*plan = trial
			return gain
		}
	}
	return 0
}

// derivatives gives the gradient and the Hessian of the augmented Lagrangian, by the values that are free.
func (s *solver) derivatives(plan *horizon.Input) (*mat.VecDense, *mat.SymBandDense) {
	var jacobian [horizon.JacobianXNonzeros]float64
	var y, weights horizon.Output
	s.w.JacobianXSparse(&jacobian, &y, plan)
	for i, multiplier := range s.multipliers {
		weights[i] = multiplier + penalty*y[i]
	}
	weights[defects] = 1

	curvature := mat.NewSymBandDense(free, reach, nil)
	add := func(row, col int32, value float64) {
		if i, k := int(row)-known, int(col)-known; k >= 0 {
			curvature.SetSymBand(i, k, curvature.At(i, k)+value)
		}
	}
	var hessian [horizon.HessianXNonzeros]float64
	s.w.HessianXSparse(&hessian, plan, &weights)
	for i, value := range hessian {
		add(s.hessian.rows[i], s.hessian.cols[i], value)
	}

	var gradient horizon.Input
	rows, cols := s.jacobian.rows, s.jacobian.cols
	for i, value := range jacobian {
		gradient[cols[i]] += weights[rows[i]] * value
		for k := i; k >= 0 && rows[k] == rows[i] && rows[i] < defects; k-- { // penalty·JᵀJ, row by row
			add(cols[i], cols[k], penalty*value*jacobian[k])
		}
	}
	return mat.NewVecDense(free, gradient[known:]), curvature
}
