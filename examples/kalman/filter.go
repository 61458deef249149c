package main

import "github.com/nngen-go/nngen/examples/kalman/pendulum"

// modelNoise is the variance of the model's error in one step.
var modelNoise = state{1e-6, 1e-4}

// filter is an extended Kalman filter that reads the angle only.
type filter struct {
	model      *pendulum.Weights
	estimate   state
	covariance [2]state
}

// newFilter starts with no idea where the pendulum is.
func newFilter(model *pendulum.Weights) *filter {
	return &filter{model: model, covariance: [2]state{{10, 0}, {0, 10}}}
}

// predict advances the estimate by the model, and its covariance P to J·P·Jᵀ plus the model's noise.
func (f *filter) predict(torque float64) {
	var s pendulum.State
	var step [pendulum.NumOutputs + pendulum.NumStates]pendulum.StepRow
	s.Set(&f.estimate)
	f.model.StepJacobian(&step, new(pendulum.Output), &s, &pendulum.Input{torque})
	s.Get(&f.estimate)

	var j [2]state // the next states by the states
	for row := range j {
		j[row] = state(step[pendulum.NumOutputs+row][pendulum.NumInputs:])
	}
	p := f.covariance
	for row := range 2 {
		jp := state{j[row][0]*p[0][0] + j[row][1]*p[1][0], j[row][0]*p[0][1] + j[row][1]*p[1][1]}
		for column := range 2 {
			f.covariance[row][column] = jp[0]*j[column][0] + jp[1]*j[column][1]
		}
		f.covariance[row][row] += modelNoise[row]
	}
}

// correct weighs a reading of the angle against the estimate.
func (f *filter) correct(angle float64) {
	surprise, p := angle-f.estimate[0], f.covariance
	for row := range 2 {
		gain := p[row][0] / (p[0][0] + readingNoise*readingNoise)
		f.estimate[row] += gain * surprise
		for column := range 2 {
			f.covariance[row][column] -= gain * p[0][column]
		}
	}
}
