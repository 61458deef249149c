package session

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/schedule"
)

// Weights holds the row-major values of each tensor by name.
type Weights = map[string][]float64

// WeightsPath is d's weights file: the one that it names, or else NET.safetensors beside NET.toml.
func WeightsPath(d *desc.Description) string {
	if d.Weights != "" {
		return d.Resolve(d.Weights)
	}
	return strings.TrimSuffix(d.Path, filepath.Ext(d.Path)) + ".safetensors"
}

// StartingWeights reads the start file of d's [train]. Without one, it draws the weights from the seed,
// and takes means and scales from the data.
func StartingWeights(d *desc.Description, data *Data) (Weights, error) {
	if d.Train.Start != "" {
		return weightfile.Read(d.Resolve(d.Train.Start), d)
	}
	weights := Weights{}
	random := rand.New(rand.NewPCG(or(d.Train.Seed, DefaultSeed), 0))
	for _, t := range d.Tensors() {
		values := slices.Clone(t.Start.Values)
		for len(values) < t.Len() {
			values = append(values, t.Start.Center+t.Start.Spread*(2*random.Float64()-1))
		}
		weights[t.Name()] = values
	}
	standardize(weights, d.Inputs, data.inputs, oneHot(data.Schema.Columns))
	standardize(weights, d.Outputs, data.targets, nil)
	return weights, nil
}

// oneHot marks the input values that stand for categories.
func oneHot(columns []desc.Column) (marks []bool) {
	for _, c := range columns {
		marks = append(marks, slices.Repeat([]bool{len(c.Categories) > 0}, c.Width())...)
	}
	return marks
}

// standardize fills the nodes' means and scales. A category keeps the scale 1: by its deviation,
// a rare one would outweigh every other input.
func standardize(weights Weights, nodes []*desc.Node, moments []score.Moments, categories []bool) {
	const leastScale = 1e-30 // its reciprocal is still a float32
	at := 0
	for _, n := range nodes {
		mean, scale := meanOf(n, weights), weights[desc.Tensor{Node: n.Name, Param: "scale"}.Name()]
		for i := range mean {
			mean[i] = moments[at+i].Mean
			if deviation := moments[at+i].Deviation(); n.Standardize {
				scale[i] = 1
				isCategory := at+i < len(categories) && categories[at+i]
				if deviation > leastScale && !isCategory {
					scale[i] = deviation
				}
			}
		}
		at += n.Size
	}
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
	for i, m := range data.inputs {
		means[i] = m.Mean
	}
	return means
}

// layOut puts weights in the order of the generated Weights array.
func layOut(d *desc.Description, weights Weights) (tensors []fit.Tensor, array []float64, err error) {
	bare := *d
	bare.Generate = nil // the layout does not depend on the functions
	plan, err := schedule.Build(&bare, nil)
	if err != nil {
		return nil, nil, err
	}
	array = make([]float64, plan.Layout.Length)
	for _, p := range plan.Layout.Tensors {
		t := fit.Tensor{
			Name: p.Name(), Shape: p.Shape, Strides: p.Strides, Offset: p.Offset,
			Frozen: p.Frozen, Sparse: p.Param == "weight" && d.Node(p.Node).Sparse,
		}
		values := weights[t.Name]
		for k, i := range t.Indices() {
			array[i] = values[k]
		}
		tensors = append(tensors, t)
	}
	return tensors, array, nil
}
