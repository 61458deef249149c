package score

import (
	"fmt"
	"io"
	"math"
	"slices"
)

// ForAnswers returns the empty score of a network whose outputs are each the chance of a yes.
func ForAnswers(names []string) *Score {
	s := ForNumbers(names)
	for range names {
		s.Answers = append(s.Answers, forLabels([]string{"no", "yes"}, Rule{}, rankedValues/len(names)))
	}
	return s
}

func (s *Score) addAnswers(r Row) {
	if s.Answers != nil && slices.ContainsFunc(r.Targets, func(v float64) bool { return v != 0 && v != 1 }) {
		s.Answers = nil
	}
	for i, answer := range s.Answers {
		answer.Add(Row{Outputs: r.Outputs[i : i+1], Targets: r.Targets[i : i+1], Weight: r.Weight})
	}
}

// meanAnswer averages a figure over the Answers for which it is defined.
func (s *Score) meanAnswer(figure func(*Score) float64) float64 {
	sum, count := 0.0, 0.0
	for _, answer := range s.Answers {
		if v := figure(answer); !math.IsNaN(v) {
			sum, count = sum+v, count+1
		}
	}
	return sum / count
}

// answerFigures are the figures of each answer, by their keys in JSON.
var answerFigures = map[string]func(*Score) float64{
	"auc": (*Score).AUC, "accuracy": (*Score).Accuracy, "baseline_accuracy": (*Score).BaselineAccuracy,
	"log_loss": (*Score).LogLoss, "baseline_log_loss": (*Score).BaselineLogLoss,
	"precision": func(s *Score) float64 { return s.Precision(1) }, "recall": func(s *Score) float64 { return s.Recall(1) },
}

func (s *Score) writeAnswers(w io.Writer) {
	fmt.Fprintf(w, "accuracy\t%s\t%s, always giving each label's commoner answer\n",
		percent(s.meanAnswer((*Score).Accuracy)), percent(s.meanAnswer((*Score).BaselineAccuracy)))
	fmt.Fprintf(w, "AUC\t%s\t0.5000\n", decimals(s.AUC()))
	fmt.Fprintf(w, "log loss\t%s\t%s\n", decimals(s.meanAnswer((*Score).LogLoss)), decimals(s.meanAnswer((*Score).BaselineLogLoss)))
	fmt.Fprint(w, labelHeader)
	for i, answer := range s.Answers {
		answer.writeLabel(w, s.Targets[i].Name, 1)
	}
}
