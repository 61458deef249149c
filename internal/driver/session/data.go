package session

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// The defaults of [train] keys.
const (
	DefaultValidation = 0.1
	DefaultSeed       = 1
)

// Data is a training table that has been read and found sound. The inputs stay in the file.
type Data struct {
	Path        string
	Schema      table.Schema
	Rows        int
	Train, Held []int // row numbers
	Notes       []string

	inputs, targets []score.Moments
	classes         []int     // by row, if the schema has labels
	numbers         []float64 // the targets row after row, if it has none
}

// Load reads the table of d's [train], and holds out its validation share.
func Load(ctx context.Context, d *desc.Description) (*Data, error) {
	if err := checkTrain(d); err != nil {
		return nil, err
	}
	data := &Data{Path: d.Resolve(d.Train.Data)}
	var err error
	if data.Schema, err = schemaOf(d).WithHeaderOf(data.Path); err != nil {
		return nil, err
	}
	if len(d.Labels) == 0 && len(d.Train.Target) == 1 {
		if data.Schema.Labels, err = findLabels(ctx, d, data.Path, data.Schema); err != nil {
			return nil, err
		}
	}
	if err := data.read(ctx); err != nil {
		return nil, err
	}
	data.Train, data.Held = fit.Split(data.Rows, or(d.Train.Validation, DefaultValidation), or(d.Train.Seed, DefaultSeed), data.classes)
	return data, nil
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

func checkTrain(d *desc.Description) error {
	var faults diag.List
	if d.Train.Data == "" {
		faults.Addf(d.Path, d.Line("train"), `there is no table to train on; write data = "FILE.csv" under [train], or pass --data`)
	} else if info, err := os.Stat(d.Resolve(d.Train.Data)); os.IsNotExist(err) {
		faults.Addf(d.Path, d.Line("train", "data"), "the table %s does not exist; data in [train] is relative to the description", d.Resolve(d.Train.Data))
	} else if err == nil && !info.Mode().IsRegular() {
		faults.Addf(d.Path, d.Line("train", "data"), "%s is not a regular file, which training reads more than once", d.Train.Data)
	}
	if len(d.Train.Target) == 0 {
		faults.Addf(d.Path, d.Line("train"), noTarget)
	}
	return faults.Err()
}

const noTarget = `there is no target column; write target = "NAME" under [train], or pass --target`

func schemaOf(d *desc.Description) table.Schema {
	return table.Schema{
		NumInputs: d.NumInputs(), NumOutputs: d.NumOutputs(), Precision: d.Precision,
		Columns: d.Columns, Labels: d.Labels, Targets: d.Train.Target, Ignore: d.Train.Ignore,
	}
}

// findLabels gives a classifier that pins no labels those that it started with, or else those of its target column.
// It gives none to a network that predicts a number.
func findLabels(ctx context.Context, d *desc.Description, path string, s table.Schema) ([]string, error) {
	if s.NumOutputs == 1 && d.Loss.Kind != desc.BinaryCrossEntropy && d.Outputs[0].Activation != desc.Sigmoid {
		return nil, nil
	}
	if d.Train.Start != "" {
		if labels, _, err := weightfile.Pins(d.Resolve(d.Train.Start)); err != nil || labels != nil && fitsOutputs(labels, s.NumOutputs) {
			return labels, err
		}
	}
	labels, err := s.LabelsIn(ctx, path, s.NumOutputs > 1)
	switch numbered := numberedLabels(s.NumOutputs); {
	case err != nil || labels == nil || fitsOutputs(labels, s.NumOutputs):
		return labels, err
	case !slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(numbered, label) }):
		return numbered, nil
	}
	return nil, diag.Errorf(d.Path, d.Line("train", "target"),
		"the network has %s, but the target has the %d labels %s; give it an output for each label, or a target column for each output",
		table.Count(s.NumOutputs, "output"), len(labels), diag.Join(labels, "and"))
}

func fitsOutputs(labels []string, outputs int) bool { return len(labels) == max(outputs, 2) }

// numberedLabels are the indices of the outputs, as other frameworks' classifiers take their targets.
func numberedLabels(outputs int) []string {
	labels := make([]string, max(outputs, 2))
	for i := range labels {
		labels[i] = strconv.Itoa(i)
	}
	return labels
}

func (data *Data) read(ctx context.Context) error {
	rows, err := data.Schema.Examples(data.Path)
	if err != nil {
		return err
	}
	defer rows.Close()
	data.inputs, data.targets = make([]score.Moments, len(rows.X)), make([]score.Moments, len(rows.Target))
	for ctx.Err() == nil && rows.Next() {
		data.Rows++
		accumulate(data.inputs, rows.X)
		accumulate(data.targets, rows.Target)
		if len(data.Schema.Labels) > 0 {
			data.classes = append(data.classes, rows.Class)
		} else {
			data.numbers = append(data.numbers, rows.Target...)
		}
	}
	data.Notes = rows.Notes()
	return cmp.Or(context.Cause(ctx), rows.Err())
}

func accumulate(moments []score.Moments, values []float64) {
	for i, v := range values {
		if !math.IsNaN(v) {
			moments[i].Add(v)
		}
	}
}

// target puts the targets of a row in dst.
func (data *Data) target(dst []float64, row int) {
	if data.classes != nil {
		table.EncodeClass(dst, data.classes[row])
	} else {
		copy(dst, data.numbers[row*len(dst):])
	}
}
