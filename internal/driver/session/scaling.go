package session

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/scaling"
)

// summaries sum up each input or each target value.
type summaries []*scaling.Summary

func newSummaries(nodes []*desc.Node, p desc.Precision) (s summaries) {
	for _, n := range nodes {
		s = append(s, scaling.ForShape(n.Shape.Ints(), p == desc.Float32)...)
	}
	return s
}

func (s summaries) add(values []float64) {
	for i, v := range values {
		s[i].Add(v)
	}
}

// standardize fills the means and scales of d's inputs and outputs from the table.
func (data *Data) standardize(d *desc.Description, weights Weights) {
	data.inputs.fill(d.Inputs, weights)
	data.targets.fill(d.Outputs, weights)
}

func (s summaries) fill(nodes []*desc.Node, weights Weights) {
	for _, n := range nodes {
		mean, scale := meanOf(n, weights), weights[desc.Tensor{Node: n.Name, Param: "scale"}.Name()]
		for i := range mean {
			mean[i] = s[i].Mean
			if n.Standardize {
				scale[i] = s[i].Scale()
			}
		}
		s = s[n.Size:]
	}
}

// blurred tells of the number columns that float32 cannot resolve.
func (data *Data) blurred(d *desc.Description) (notes []string) {
	check := func(name string, s *scaling.Summary) {
		if s.Single && s.NeedsFloat64() {
			notes = append(notes, fmt.Sprintf(`%s: %s runs from %v to %v, which float32 cannot resolve; set precision = "float64" in %s`,
				data.Path, diag.Quote(name), s.Least, s.Most, d.Path))
		}
	}
	at := 0
	for _, c := range data.Schema.Columns {
		if c.HoldsNumbers() {
			check(c.Name, data.inputs[at])
		}
		at += c.Width()
	}
	for i, name := range data.Schema.Targets {
		check(name, data.targets[i])
	}
	return notes
}

// unscaled tells of the inputs whose large numbers a layer with new weights reads as they stand.
func (data *Data) unscaled(d *desc.Description) (notes []string) {
	const large = 10
	starts := inputStarts(d)
	for _, n := range d.Nodes {
		if n.Kind == desc.Formula || n.Kind == desc.Embedding || n.NumTrainable() == 0 || data.origin.whole || data.origin.kept[n.Tensors[0].Name()] != nil {
			continue
		}
		for _, from := range n.From {
			isLarge := func(s *scaling.Summary) bool { return math.Hypot(s.Mean, s.Deviation()) > large }
			if from.IsRaw() && slices.ContainsFunc(data.inputs[starts[from.Node]:][from.Start:from.End], isLarge) {
				notes = append(notes, fmt.Sprintf("%s: new weights suit inputs of about 1, and those of %s are far larger; give it standardize = true", d.Path, from.Node.Name))
			}
		}
	}
	return slices.Compact(notes)
}

// meanOf is the stored mean of an input or an output, or nil.
func meanOf(n *desc.Node, weights Weights) []float64 {
	if n.Kind != desc.Input && !n.Standardize { // a formula may have a parameter of that name
		return nil
	}
	return weights[desc.Tensor{Node: n.Name, Param: "mean"}.Name()]
}

// standIns gives what a missing input becomes: its stored mean, or NaN if the weights hold none.
func standIns(d *desc.Description, weights Weights) (means []float64) {
	for _, n := range d.Inputs {
		mean := meanOf(n, weights)
		if mean == nil {
			mean = slices.Repeat([]float64{math.NaN()}, n.Size)
		}
		means = append(means, mean...)
	}
	return means
}

// fillGaps replaces each NaN in x by its stand-in, and reports whether none is left.
func fillGaps(x, standIns []float64) bool {
	whole := true
	for i, v := range x {
		if math.IsNaN(v) {
			x[i] = standIns[i]
			whole = whole && !math.IsNaN(x[i])
		}
	}
	return whole
}

func (data *Data) means() []float64 {
	means := make([]float64, len(data.inputs))
	for i := range means {
		means[i] = data.inputs[i].Mean
	}
	return means
}
