package session

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

func checkRowWeights(d *desc.Description, labels []string) error {
	var faults diag.List
	line := d.Line("train", "class_weights")
	if d.Train.Weighs() && len(labels) == 0 {
		faults.Addf(d.Path, line, "class_weights needs a classifier; list its labels at the top of the description, or remove class_weights")
		return faults.Err()
	}
	if (d.Train.Weighs() || d.Train.RowWeights != "") && len(d.Train.Sigma) > 0 {
		faults.Addf(d.Path, d.Line("train", "sigma"), "sigma says how much a row counts, and so does class_weights or row_weights; remove one of them")
	}
	for _, label := range slices.Sorted(maps.Keys(d.Train.ClassWeights)) {
		if !slices.Contains(labels, label) {
			faults.Addf(d.Path, line, "class_weights: there is no label %s; %s", diag.Quote(label), diag.Suggest(label, labels))
		}
	}
	return faults.Err()
}

// weightInputs is how many weights a row has: none if all count alike, or one, or one for each output.
func weightInputs(d *desc.Description) int {
	if d.Train.Weighs() || d.Train.RowWeights != "" || d.Forecast != nil && d.Forecast.Relative {
		return 1
	}
	return len(d.Train.Sigma)
}

// rowWeights gives the weightInputs of one row after another. Their mean is about 1,
// so that the loss keeps the size that learning rates and penalties are chosen for.
func (s *Session) rowWeights() []float64 {
	data := s.Data
	if data.Sigmas != nil {
		weights, _ := s.errorBarWeights()
		return weights
	}
	weights := data.classWeights(s.Description)
	if data.weights == nil {
		return weights
	}
	given := slices.Clone(data.weights)
	floats.Scale(1/slices.Max(given), given)
	floats.Scale(float64(len(given))/floats.Sum(given), given)
	if weights != nil {
		floats.Mul(given, weights)
	}
	return given
}

// classWeights gives each row the weight of its label. It is nil if all weigh the same.
func (data *Data) classWeights(d *desc.Description) (byRow []float64) {
	if !d.Train.Weighs() {
		return nil
	}
	masses, all := map[int]float64{}, 0.0
	for _, row := range data.Train {
		if class := data.classes[row]; class != table.NoClass {
			masses[class], all = masses[class]+data.weightOf(row), all+data.weightOf(row)
		}
	}
	for _, class := range data.classes {
		weight := 1.0
		if d.Train.Balanced && masses[class] > 0 {
			weight = all / (float64(len(masses)) * masses[class])
		} else if class != table.NoClass {
			weight = cmp.Or(d.Train.ClassWeights[data.Schema.Labels[class]], 1)
		}
		byRow = append(byRow, weight)
	}
	return byRow
}

func (data *Data) weightOf(row int) float64 {
	if data.weights == nil {
		return 1
	}
	return data.weights[row]
}

// errorBarWeights gives each error bar the weight (typical/σ)², by the typical one of its column. Where each target has
// its own, the typical ones go as the outputs' scales, so that the loss is a multiple of χ² even if those are standardised.
func (s *Session) errorBarWeights() (weights, typical []float64) {
	sigmas, typical := s.Data.Sigmas, []float64{1}
	if len(s.Data.Schema.Sigma) > 1 {
		typical = s.scales()
	}
	least, known := math.Inf(1), 0.0
	for i, sigma := range sigmas {
		if !math.IsNaN(sigma) { // as at a step without a target
			least, known = min(least, sigma/typical[i%len(typical)]), known+1
		}
	}
	weights = make([]float64, len(sigmas))
	for i, sigma := range sigmas {
		if ratio := least * typical[i%len(typical)] / sigma; !math.IsNaN(ratio) {
			weights[i] = ratio * ratio
		}
	}
	mean := floats.Sum(weights) / known
	floats.Scale(1/mean, weights)
	floats.Scale(least/math.Sqrt(mean), typical)
	return weights, typical
}

// withWeights puts behind the inputs of each of so many rows its weights, of which the next lie first.
func withWeights(xs, weights []float64, rows, each int) []float64 {
	if each == 0 {
		return xs
	}
	joined := make([]float64, 0, len(xs)+rows*each)
	for x := range slices.Chunk(xs, len(xs)/rows) {
		joined, weights = append(append(joined, x...), weights[:each]...), weights[each:]
	}
	return joined
}
