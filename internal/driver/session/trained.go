package session

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Trained reads d's weights, and gives d the labels, columns and targets that they remember.
// A description that names no weights file, has none and draws nothing at random has the values that it spells out.
func Trained(d *desc.Description) (weights Weights, notes []string, err error) {
	_, err = os.Stat(WeightsPath(d))
	if d.Weights == "" && errors.Is(err, fs.ErrNotExist) && !slices.ContainsFunc(d.Tensors(), isDrawn) {
		weights = Weights{}
		for _, t := range d.Tensors() {
			if weights[t.Name()] = t.Start.Values; t.Start.Values == nil {
				weights[t.Name()] = slices.Repeat([]float64{t.Start.Center}, t.Len())
			}
			notes = []string{d.Path + ": there is no weights file, so the parameters have their starting values"}
		}
		return weights, notes, nil
	}
	m, err := LoadModel(d)
	if err != nil {
		return nil, nil, err
	}
	d.Labels, d.Train.Target = m.schema.Labels, m.schema.Targets
	if len(d.Columns) == 0 {
		d.Columns = trainedColumns(m.schema, m.trained)
	}
	if len(d.Train.Target) == 0 {
		d.Train.Target = m.trained.Targets
	}
	return m.weights, m.notes, nil
}
