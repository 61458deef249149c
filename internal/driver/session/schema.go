package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

// schemaOf says how tables are read for d. What d leaves open comes from the training of its weights, if it has any.
func schemaOf(d *desc.Description, trained weightfile.Training) table.Schema {
	s := table.Schema{
		NumInputs: d.NumInputs(), NumOutputs: d.NumOutputs(), Precision: d.Precision,
		Columns: d.Columns, Labels: d.Labels, Targets: d.Train.Target, Ignore: d.Train.Ignore, Sigma: d.Train.Sigma,
		Group: d.Train.Group, Weight: d.Train.RowWeights, YesOrNo: d.IsMultilabel(),
		Placeholder: d.Train.Placeholder, Decimal: cmp.Or(d.Train.Decimal, trained.Decimal), WholeRows: isCurve(d) && !d.HasState(), Steps: d.HasState(),
	}
	for _, n := range d.Inputs {
		s.Ports = append(s.Ports, table.Port{Name: n.Name, Size: n.Size})
	}
	if len(s.Labels) == 0 && fitsOutputs(trained.Labels, s.NumOutputs) {
		s.Labels = trained.Labels
	}
	return s
}

// isCurve reports whether d is fitted to measured points, among which a made-up one would bend the result.
func isCurve(d *desc.Description) bool {
	learns := func(formula bool) bool {
		return slices.ContainsFunc(d.Nodes, func(n *desc.Node) bool { return n.NumTrainable() > 0 && formula == (n.Kind == desc.Formula) })
	}
	return d.NumInputs() == 1 || len(d.Train.Sigma) > 0 || learns(true) && !learns(false) ||
		len(d.Columns) == 0 && fit.Optimizer(d.Train.Optimizer) == fit.LM
}

// trainedColumns gives the columns that weights remember, if they fill the input. Each port that
// goes by name gets its own, wherever the file has it.
func trainedColumns(s table.Schema, trained weightfile.Training) []desc.Column {
	width := 0
	for _, c := range trained.Columns {
		width += c.Width()
	}
	switch {
	case width != s.NumInputs:
		return nil
	case width != len(trained.Columns):
		return trained.Columns
	}
	names := table.Names(trained.Columns)
	var columns []desc.Column
	for _, name := range s.InPortOrder(names) {
		columns = append(columns, trained.Columns[slices.Index(names, name)])
	}
	return columns
}

// change tells how the names of some columns differ from those that the weights at path were trained with.
func change(path, what string, trained, now []string) []string {
	if len(trained) == 0 || table.SameNames(trained, now) {
		return nil
	}
	return []string{fmt.Sprintf("%s: the weights were trained with the %s %s, not %s; train again unless they mean the same",
		path, what, diag.Join(trained, "and"), diag.Join(now, "and"))}
}

// findLabels gives a classifier that has no labels yet those of its target column.
// It gives none to a network that predicts a number.
func findLabels(ctx context.Context, d *desc.Description, path string, s table.Schema) ([]string, error) {
	if s.NumOutputs == 1 && d.Loss.Kind != desc.BinaryCrossEntropy && d.Outputs[0].Activation != desc.Sigmoid {
		return nil, nil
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
