package session

import (
	"context"
	"errors"

	"io/fs"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Model is a trained network, to be run on tables of any length in constant memory.
type Model struct {
	d       *desc.Description
	weights Weights
	schema  table.Schema
	means   []float64
}

// LoadModel reads d's weights.
func LoadModel(d *desc.Description) (*Model, error) {
	path := WeightsPath(d)
	weights, err := weightfile.Read(path, d)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(d.Path, d.Line("weights"), "the weights file %s does not exist; run \"nngen train\" first", path)
	} else if err != nil {
		return nil, err
	}
	m := &Model{d: d, weights: weights, schema: schemaOf(d), means: standIns(d, weights)}
	labels, columns, err := weightfile.Pins(path)
	if err != nil {
		return nil, err
	}
	if len(d.Labels) == 0 && fitsOutputs(labels, d.NumOutputs()) {
		m.schema.Labels = labels
	}
	if len(d.Columns) == 0 && len(oneHot(columns)) == d.NumInputs() {
		m.schema.Columns = columns
	}
	// The training table only helps to place the columns of other tables, and is often left behind.
	if info, err := os.Stat(d.Resolve(d.Train.Data)); err == nil && info.Mode().IsRegular() {
		if complete, err := m.schema.WithHeaderOf(d.Resolve(d.Train.Data)); err == nil {
			m.schema = complete
		}
	}
	return m, nil
}

// Eval scores the network on a table. It also returns the notes on that table.
func (m *Model) Eval(ctx context.Context, path string) (*score.Score, []string, error) {
	schema := m.schema
	if len(schema.Targets) == 0 {
		return nil, nil, diag.Errorf(m.d.Path, m.d.Line("train"), noTarget)
	}
	if len(schema.Labels) == 0 && len(schema.Targets) == 1 && schema.NumOutputs > 1 {
		schema.Labels = numberedLabels(schema.NumOutputs)
	}
	rows, err := schema.Examples(path)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	result := newScore(m.d, rows.Schema())
	err = m.run(ctx, rows, func(outputs, targets []float64) error {
		result.Add(outputs, targets)
		return nil
	})
	return result, rows.Notes(), err
}

func newScore(d *desc.Description, s table.Schema) *score.Score {
	switch {
	case len(s.Labels) > 0:
		return score.ForLabels(s.Labels)
	case d.Loss.Kind == desc.BinaryCrossEntropy && s.NumOutputs == 1:
		return score.ForLabels(numberedLabels(1))
	}
	return score.ForNumbers(s.Targets)
}

// run calls visit with the outputs of each row, and its targets if rows reads them.
func (m *Model) run(ctx context.Context, rows *table.Rows, visit func(outputs, targets []float64) error) error {
	_, array, err := layOut(m.d, m.weights)
	if err != nil {
		return err
	}
	w, err := startWorker(ctx, m.d)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := w.SetWeights(array); err != nil {
		return err
	}
	complete := func(rows *table.Rows) error { return m.complete(ctx, rows) }
	for c := newChunk(m.d, rows); ctx.Err() == nil; {
		if err := c.read(complete); err != nil || len(c.lines) == 0 {
			return err
		}
		outputs, err := w.Forward(c.xs)
		if err != nil {
			return err
		}
		for i, line := range c.lines {
			y := outputs[i*m.d.NumOutputs():][:m.d.NumOutputs()]
			if floats.HasNaN(y) {
				return diag.Errorf(rows.Path(), line, "the network gives NaN for this row; look for a value that is huge, or outside a formula's domain")
			}
			if err := visit(y, c.targets[i*len(rows.Target):][:len(rows.Target)]); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// complete fills the gaps of the current row. Means that the weights lack come from the training table.
func (m *Model) complete(ctx context.Context, rows *table.Rows) error {
	if fillGaps(rows.X, m.means) {
		return nil
	}
	data, err := Load(ctx, m.d)
	if err != nil {
		return diag.Errorf(rows.Path(), rows.Line(), "an input is missing, and its training mean is not known; "+
			"fill the cell, or train with standardize = true on the input")
	}
	fillGaps(m.means, data.means())
	fillGaps(rows.X, m.means)
	return nil
}
