package score

import (
	"math"
	"testing"
)

// The values are those of scikit-learn's roc_auc_score, log_loss, hamming_loss, precision_score and recall_score
// with sample_weight, as means over the labels.
func TestWeightedAnswersAgreeWithScikitLearn(t *testing.T) {
	s := ForAnswers([]string{"a", "b"})
	for _, r := range [][5]float64{{.9, .2, 1, 0, 1}, {.4, .7, 1, 1, 5}, {.6, .6, 0, 0, .5}, {.3, .1, 0, 0, 2}, {.2, .8, 0, 1, 1.5}, {.7, .4, 1, 1, 3}} {
		s.Add(Row{Outputs: r[:2], Targets: r[2:4], Weight: r[4]})
	}
	for key, want := range map[string]float64{
		"auc": 0.9427213868003341, "log_loss": 0.5008469914801936, "accuracy": 0.6538461538461539, "precision": 0.9087301587301587, "recall": 0.564327485380117,
	} {
		if got := float64(s.Figures()[key].(Figure)); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s is %v, want %v", key, got, want)
		}
	}
	s.Add(Row{Outputs: []float64{0.5, 0.5}, Targets: []float64{0.3, 1}, Weight: 1})
	if _, ranked := s.Figures()["auc"]; ranked {
		t.Error("a target of 0.3 counts as a yes or a no")
	}
}
