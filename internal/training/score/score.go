// Package score measures a network's outputs against their targets, a row at a time and in bounded memory.
package score

import (
	"math"

	"github.com/nngen-go/nngen/internal/training/scaling"
)

// Score is how well a network does on some rows: by Confusion if it has labels, and else by Targets.
type Score struct {
	Rows    int
	Targets []Target

	Labels    []string
	Confusion [][]int // by actual, then predicted label

	rule       Rule
	rankings   []ranking // by label
	logLoss    float64   // summed over the rows
	improbable bool      // some row's outputs were no probabilities
}

// Target is how well one number is predicted.
type Target struct {
	Name   string
	actual scaling.Summary
	errors scaling.Squares
}

// ForNumbers returns the empty score of a network that predicts the named numbers.
func ForNumbers(names []string) *Score {
	s := &Score{}
	for _, name := range names {
		s.Targets = append(s.Targets, Target{Name: name})
	}
	return s
}

// Add takes in one row.
func (s *Score) Add(outputs, targets []float64) {
	s.Rows++
	if s.Labels != nil {
		s.addLabelled(outputs, Rule{}.Class(targets))
	}
	for i := range s.Targets {
		s.Targets[i].actual.Add(targets[i])
		s.Targets[i].errors.Add(outputs[i] - targets[i])
	}
}

// RMSE is the root of the mean squared error over all targets.
func (s *Score) RMSE() float64 { return s.rootMean((*Target).RMSE) }

// BaselineRMSE is the RMSE of always answering each target's mean.
func (s *Score) BaselineRMSE() float64 { return s.rootMean((*Target).BaselineRMSE) }

func (s *Score) rootMean(figure func(*Target) float64) float64 {
	var squares scaling.Squares
	for i := range s.Targets {
		squares.Add(figure(&s.Targets[i]))
	}
	return squares.RootMean(len(s.Targets))
}

// R2 is the mean of the targets' R².
func (s *Score) R2() float64 {
	sum := 0.0
	for i := range s.Targets {
		sum += s.Targets[i].R2()
	}
	return sum / float64(len(s.Targets))
}

// RMSE is the root of the mean squared error.
func (t *Target) RMSE() float64 { return t.errors.RootMean(t.actual.Count) }

// BaselineRMSE is the RMSE of always answering the mean.
func (t *Target) BaselineRMSE() float64 { return t.actual.Deviation() }

// R2 is the share of the target's variance that is explained. It is NaN for a constant target.
func (t *Target) R2() float64 {
	if t.actual.IsConstant() {
		return math.NaN()
	}
	unexplained := t.RMSE() / t.BaselineRMSE()
	return 1 - unexplained*unexplained
}
