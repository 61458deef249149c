package score

import (
	"encoding/json"
	"math"
	"strconv"
)

// Figure is a number whose JSON is null where it is not finite.
type Figure float64

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) {
	if v := float64(f); !math.IsNaN(v) && !math.IsInf(v, 0) {
		return json.Marshal(v)
	}
	return []byte("null"), nil
}

func (f Figure) String() string {
	if math.IsNaN(float64(f)) {
		return undefined
	}
	return strconv.FormatFloat(float64(f), 'g', 4, 64)
}

// Headline is a figure that sums a score up.
type Headline struct {
	Name, Key string // in text and in JSON
	Value     float64
	IsError   bool // less is better
}

// Headlines lists the figures by which scores are compared, the most telling first.
func (s *Score) Headlines() []Headline {
	if s.Answers != nil {
		return []Headline{
			{"log loss", "log_loss", s.meanAnswer((*Score).LogLoss), true},
			{"accuracy", "accuracy", s.meanAnswer((*Score).Accuracy), false},
			{"AUC", "auc", s.AUC(), false},
		}
	}
	if s.Labels == nil {
		return []Headline{{"RMSE", "rmse", s.RMSE(), true}, {"R²", "r2", s.R2(), false}}
	}
	all := []Headline{{"log loss", "log_loss", s.LogLoss(), true}, {"accuracy", "accuracy", s.Accuracy(), false}, {"AUC", "auc", s.AUC(), false}}
	if s.improbable {
		return all[1:]
	}
	return all
}

// Figures gives the score by its keys in JSON.
func (s *Score) Figures() map[string]any {
	if s.Labels == nil {
		return s.targetFigures()
	}
	var classes []map[string]any
	for i, label := range s.Labels {
		classes = append(classes, map[string]any{
			"label": label, "rows": s.Support(i), "precision": Figure(s.Precision(i)), "recall": Figure(s.Recall(i)), "auc": Figure(s.LabelAUC(i)),
		})
	}
	return map[string]any{
		"rows": s.Rows, "accuracy": Figure(s.Accuracy()), "baseline": Figure(s.BaselineAccuracy()), "auc": Figure(s.AUC()),
		"log_loss": Figure(s.LogLoss()), "baseline_log_loss": Figure(s.BaselineLogLoss()),
		"precision": Figure(s.mean(s.Precision)), "recall": Figure(s.mean(s.Recall)),
		"labels": s.Labels, "classes": classes, "confusion": s.Confusion,
	}
}

func (s *Score) targetFigures() map[string]any {
	all := map[string]any{"rows": s.Rows, "rmse": Figure(s.RMSE()), "baseline": Figure(s.BaselineRMSE()), "r2": Figure(s.R2())}
	var targets []map[string]any
	for i := range s.Targets {
		t := &s.Targets[i]
		targets = append(targets, map[string]any{"name": t.Name, "rmse": Figure(t.RMSE()), "baseline": Figure(t.BaselineRMSE()), "r2": Figure(t.R2())})
		if !math.IsNaN(t.ChiSquared) {
			targets[i]["chi2"], all["chi2"] = Figure(t.ChiSquared), Figure(s.ChiSquared())
		}
	}
	if s.Answers != nil {
		for key, figure := range answerFigures {
			all[key] = Figure(s.meanAnswer(figure))
			for i, answer := range s.Answers {
				targets[i][key] = Figure(figure(answer))
			}
		}
	}
	if s.ahead != nil {
		all["coverage"], all["rmse_by_step"], targets[0]["baseline"] = Figure(s.Coverage()), s.ahead.byStep(), all["baseline"]
	}
	all["targets"] = targets
	return all
}
