package session

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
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
	data.standardize(d, weights)
	return weights, nil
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
