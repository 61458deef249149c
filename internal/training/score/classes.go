package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Rule chooses a label from a classifier's outputs, as the generated Classify does.
type Rule struct {
	Cut *desc.Cut // nil if the largest output decides
}

// Class is the index of the label that outputs stand for. Of equal outputs the first wins, and a lone one splits at ½.
func (r Rule) Class(outputs []float64) int {
	cut := r.Cut
	if cut == nil && len(outputs) == 1 {
		cut = &desc.Cut{Label: 1, Bound: 0.5}
	}
	switch {
	case cut == nil:
		return floats.MaxIdx(outputs)
	case cut.Below && outputs[cut.Output] < cut.Bound, !cut.Below && outputs[cut.Output] > cut.Bound:
		return cut.Label
	case len(outputs) == 1:
		return 1 - cut.Label
	}
	best := -1
	for i, y := range outputs {
		if i != cut.Label && (best < 0 || y > outputs[best]) {
			best = i
		}
	}
	return best
}

// ForLabels returns the empty score of a classifier.
func ForLabels(labels []string, rule Rule) *Score { return forLabels(labels, rule, rankedValues) }

func forLabels(labels []string, rule Rule, room int) *Score {
	s := &Score{Labels: labels, rule: rule}
	for range labels {
		s.Confusion = append(s.Confusion, make([]int, len(labels)))
		s.masses = append(s.masses, make([]float64, len(labels)))
		s.rankings = append(s.rankings, ranking{room: max(room/len(labels), leastRoom)})
	}
	return s
}

func (s *Score) addLabelled(outputs []float64, actual int, weight float64) {
	predicted := s.rule.Class(outputs)
	s.Confusion[actual][predicted]++
	s.masses[actual][predicted] += weight
	if len(outputs) == 1 {
		outputs = []float64{1 - outputs[0], outputs[0]}
	}
	for label, y := range outputs {
		s.rankings[label].add(y, label == actual, weight)
	}
	const leastProbability = 0x1p-52 // so that one sure mistake does not make the mean infinite
	s.logLoss -= weight * math.Log(max(outputs[actual], leastProbability))
	s.improbable = s.improbable || floats.Min(outputs) < 0 || math.Abs(floats.Sum(outputs)-1) > 1e-3
}

// Correct is the number of rows that got their own label.
func (s *Score) Correct() (n int) {
	for i, row := range s.Confusion {
		n += row[i]
	}
	return n
}

// Accuracy is the share of rows that got their own label.
func (s *Score) Accuracy() float64 {
	right := 0.0
	for i, row := range s.masses {
		right += row[i]
	}
	return right / s.weight
}

// Support is the number of rows that have a label.
func (s *Score) Support(label int) (n int) {
	for _, count := range s.Confusion[label] {
		n += count
	}
	return n
}

func (s *Score) supports() []int {
	supports := make([]int, len(s.Labels))
	for label := range supports {
		supports[label] = s.Support(label)
	}
	return supports
}

// shares gives each label's part of the weight of all rows.
func (s *Score) shares() []float64 {
	shares := make([]float64, len(s.Labels))
	for label, row := range s.masses {
		shares[label] = floats.Sum(row) / s.weight
	}
	return shares
}

// BaselineAccuracy is that of always answering the commonest label.
func (s *Score) BaselineAccuracy() float64 { return slices.Max(s.shares()) }

// HasProbabilities reports whether the outputs of each row lie between 0 and 1 and, unless lone, add up to 1.
func (s *Score) HasProbabilities() bool { return !s.improbable }

// LogLoss is the mean of −log p of the actual labels. It is NaN unless the outputs are probabilities.
func (s *Score) LogLoss() float64 {
	if s.improbable {
		return math.NaN()
	}
	return s.logLoss / s.weight
}

// BaselineLogLoss is that of always giving each label its share of the rows.
func (s *Score) BaselineLogLoss() (entropy float64) {
	for _, p := range s.shares() {
		if p > 0 {
			entropy -= p * math.Log(p)
		}
	}
	return entropy
}

// Precision is the share of the answers of a label that are right. It is NaN if the label is never the answer.
func (s *Score) Precision(label int) float64 {
	answers := 0.0
	for _, row := range s.masses {
		answers += row[label]
	}
	return s.masses[label][label] / answers
}

// Recall is the share of a label's rows that got it. It is NaN if there are none.
func (s *Score) Recall(label int) float64 {
	return s.masses[label][label] / floats.Sum(s.masses[label])
}

// LabelAUC is the chance that a label's output is higher for a row that has the label than for one that has not.
func (s *Score) LabelAUC(label int) float64 { return s.rankings[label].area() }

// AUC is the area under the ROC curve: that of the second of two labels, and else the mean over the labels or the Answers.
func (s *Score) AUC() float64 {
	if s.Answers != nil {
		return s.meanAnswer((*Score).AUC)
	}
	if len(s.Labels) == 2 {
		return s.LabelAUC(1)
	}
	return s.mean(s.LabelAUC)
}

// mean averages a figure over the labels that some row has. The precision of one that is never answered counts as 0.
func (s *Score) mean(figure func(label int) float64) float64 {
	sum, labels := 0.0, 0
	for label, n := range s.supports() {
		if n > 0 {
			if labels++; !math.IsNaN(figure(label)) {
				sum += figure(label)
			} else if n == s.Rows {
				return math.NaN()
			}
		}
	}
	return sum / float64(labels)
}
