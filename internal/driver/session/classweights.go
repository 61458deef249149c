package session

import (
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

func checkClassWeights(d *desc.Description, labels []string) error {
	var faults diag.List
	line := d.Line("train", "class_weights")
	if d.Train.Weighs() && len(labels) == 0 {
		faults.Addf(d.Path, line, "class_weights needs a classifier; list its labels at the top of the description, or remove class_weights")
		return faults.Err()
	}
	if d.Train.Weighs() && d.Train.Sigma != "" {
		faults.Addf(d.Path, line, "class_weights and sigma both say how much a row counts; remove one of them")
	}
	for _, label := range slices.Sorted(maps.Keys(d.Train.ClassWeights)) {
		if !slices.Contains(labels, label) {
			faults.Addf(d.Path, line, "class_weights: there is no label %s; %s", diag.Quote(label), diag.Suggest(label, labels))
		}
	}
	return faults.Err()
}

// classWeights gives each row the weight of its label. It is nil if all weigh the same.
func (data *Data) classWeights(d *desc.Description) (byRow []float64) {
	if !d.Train.Weighs() {
		return nil
	}
	rows := map[int]int{}
	for _, row := range data.Train {
		rows[data.classes[row]]++
	}
	for _, class := range data.classes {
		weight, given := d.Train.ClassWeights[data.Schema.Labels[class]]
		if d.Train.Balanced && rows[class] > 0 {
			weight = float64(len(data.Train)) / float64(len(rows)*rows[class])
		} else if !given {
			weight = 1
		}
		byRow = append(byRow, weight)
	}
	return byRow
}
