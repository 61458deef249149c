// Package score measures a network's outputs against their targets, a row at a time.
package score

import (
	"fmt"
	"math"
	"strings"

	"github.com/nngen-go/nngen/internal/training/table"
)

// Class is the index of the label that outputs stand for: the largest, first on a tie. A lone output splits at ½.
func Class(outputs []float64) int {
	if len(outputs) == 1 {
		if outputs[0] > 0.5 {
			return 1
		}
		return 0
	}
	best := 0
	for i, y := range outputs {
		if y > outputs[best] {
			best = i
		}
	}
	return best
}

// Moments accumulates a mean and a variance, by Welford's method.
type Moments struct {
	Count   int
	Mean    float64
	squares float64 // of the distances from the mean
}

// Add takes in one value.
func (m *Moments) Add(v float64) {
	m.Count++
	before := v - m.Mean
	m.Mean += before / float64(m.Count)
	m.squares += before * (v - m.Mean)
}

// Deviation is the population's standard deviation.
func (m Moments) Deviation() float64 { return math.Sqrt(m.squares / float64(max(m.Count, 1))) }

// Score is how well a network does on some rows: by Confusion if it has labels, and else by Targets.
type Score struct {
	Rows      int
	Labels    []string
	Confusion [][]int // by actual, then predicted label
	Targets   []Target
}

// Target is how well one number is predicted.
type Target struct {
	Name    string
	actual  Moments
	squares float64 // of the errors
}

// ForLabels returns the empty score of a classifier.
func ForLabels(labels []string) *Score {
	s := &Score{Labels: labels}
	for range labels {
		s.Confusion = append(s.Confusion, make([]int, len(labels)))
	}
	return s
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
		s.Confusion[Class(targets)][Class(outputs)]++
	}
	for i := range s.Targets {
		miss := outputs[i] - targets[i]
		s.Targets[i].actual.Add(targets[i])
		s.Targets[i].squares += miss * miss
	}
}

// Correct is the number of rows that got their own label.
func (s *Score) Correct() (n int) {
	for i, row := range s.Confusion {
		n += row[i]
	}
	return n
}

// Accuracy is the share of rows that got their own label.
func (s *Score) Accuracy() float64 { return float64(s.Correct()) / float64(s.Rows) }

// RMSE is the root of the mean squared error over all targets.
func (s *Score) RMSE() float64 {
	sum := 0.0
	for _, t := range s.Targets {
		sum += t.squares
	}
	return math.Sqrt(sum / float64(s.Rows*len(s.Targets)))
}

// R2 is the mean of the targets' R².
func (s *Score) R2() float64 {
	sum := 0.0
	for _, t := range s.Targets {
		sum += t.R2()
	}
	return sum / float64(len(s.Targets))
}

// RMSE is the root of the mean squared error.
func (t Target) RMSE() float64 { return math.Sqrt(t.squares / float64(t.actual.Count)) }

// R2 is the share of the target's variance that is explained. It is NaN for a constant target.
func (t Target) R2() float64 {
	if t.actual.squares == 0 {
		return math.NaN()
	}
	return 1 - t.squares/t.actual.squares
}

// String gives the score in one line.
func (s *Score) String() string {
	if s.Labels != nil {
		return fmt.Sprintf("accuracy %.1f%% (%d of %s)", 100*s.Accuracy(), s.Correct(), table.Count(s.Rows, "row"))
	}
	var parts []string
	for _, t := range s.Targets {
		part := fmt.Sprintf("RMSE %.5g, R² %.4f", t.RMSE(), t.R2())
		if len(s.Targets) > 1 {
			part = fmt.Sprintf("%q %s", t.Name, part)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ") + " (" + table.Count(s.Rows, "row") + ")"
}
