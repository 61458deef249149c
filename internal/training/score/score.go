// Package score measures a network's outputs against their targets, a row at a time and in bounded memory.
package score

import (
	"math"

	"github.com/nngen-go/nngen/internal/training/scaling"
)

// Row is a network's outputs for one row, with what they are judged by.
type Row struct {
	Outputs, Targets []float64
	Weight           float64   // how much it counts
	Sigmas           []float64 // nil, or the error bar of all targets, or of each; NaN where it is not known
	Ahead            *Ahead
}

// Score is how well a network does on some rows: by Confusion if it has labels, and else by Targets.
// Counts are of rows, and all other figures go by their weights.
type Score struct {
	Rows    int
	Targets []Target

	Labels    []string
	Confusion [][]int // by actual, then predicted label

	// Answers has a score of the labels no and yes for each target, for as long as those have all been 0 or 1.
	Answers []*Score

	ahead      *forecasts
	weight     float64     // of all rows
	weighted   bool        // some weight is not 1
	masses     [][]float64 // Confusion, in weights
	rule       Rule
	rankings   []ranking // by label
	logLoss    float64   // summed over the rows
	improbable bool      // some row's outputs were no probabilities
}

// Target is how well one number is predicted.
type Target struct {
	Name string
	// ChiSquared is the sum of the squared errors over those of their error bars. It is NaN unless each row has one.
	ChiSquared float64

	actual         scaling.Summary
	weight, mean   float64
	spread, errors scaling.Squares
}

// ForNumbers returns the empty score of a network that predicts the named numbers.
func ForNumbers(names []string) *Score {
	s := &Score{}
	for _, name := range names {
		s.Targets = append(s.Targets, Target{Name: name})
	}
	return s
}

// Add takes in one row, unless it has no weight.
func (s *Score) Add(r Row) {
	if r.Weight == 0 {
		return
	}
	s.Rows++
	s.weight, s.weighted = s.weight+r.Weight, s.weighted || r.Weight != 1
	if s.Labels != nil {
		s.addLabelled(r.Outputs, Rule{}.Class(r.Targets), r.Weight)
	}
	for i := range s.Targets {
		sigma := math.NaN()
		if len(r.Sigmas) > 0 {
			sigma = r.Sigmas[i%len(r.Sigmas)]
		}
		s.Targets[i].add(r.Outputs[i], r.Targets[i], r.Weight, sigma)
	}
	s.addAnswers(r)
	if s.ahead != nil {
		s.ahead.add(r)
	}
}

func (t *Target) add(output, target, weight, sigma float64) {
	t.actual.Add(target)
	t.errors.AddWeighted(output-target, weight)
	t.ChiSquared += (output - target) / sigma * (output - target) / sigma

	t.weight += weight
	half, share := target/2-t.mean/2, weight/t.weight // the whole distance may overflow
	t.mean += half * share * 2
	t.spread.AddWeighted(half, 4*weight*(1-share)) // West's method
}

// ChiSquared is the sum of that of the targets.
func (s *Score) ChiSquared() (sum float64) {
	for i := range s.Targets {
		sum += s.Targets[i].ChiSquared
	}
	return sum
}

// RMSE is the root of the mean squared error over all targets.
func (s *Score) RMSE() float64 { return s.rootMean((*Target).RMSE) }

// BaselineRMSE is the RMSE of always answering each target's mean or, for a forecast, of repeating the past.
func (s *Score) BaselineRMSE() float64 {
	if s.ahead != nil {
		rmse, _ := s.naive()
		return rmse
	}
	return s.rootMean((*Target).BaselineRMSE)
}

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
func (t *Target) RMSE() float64 { return t.errors.RootOver(t.weight) }

// BaselineRMSE is the RMSE of always answering the mean.
func (t *Target) BaselineRMSE() float64 { return t.spread.RootOver(t.weight) }

// R2 is the share of the target's variance that is explained. It is NaN for a constant target.
func (t *Target) R2() float64 {
	if t.actual.IsConstant() {
		return math.NaN()
	}
	unexplained := t.RMSE() / t.BaselineRMSE()
	return 1 - unexplained*unexplained
}
