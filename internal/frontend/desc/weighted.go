package desc

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Weighted returns d with one more input of so many values, by which its loss is multiplied: a lone weight for the row,
// or in a sum of squares one for each output. So rows of any weights share a batch. With no values it returns d.
func (d *Description) Weighted(values int) *Description {
	if values == 0 {
		return d
	}
	input := &Node{Name: "row_weights", Kind: Input, Size: values, Shape: shapes.Fixed(values)}
	for d.Node(input.Name) != nil {
		input.Name += "_"
	}
	weighted := *d
	weighted.Inputs, weighted.Loss.Weights = append(slices.Clip(d.Inputs), input), input
	return &weighted
}

// IsMultilabel reports whether each output answers a question of its own with yes or no.
func (d *Description) IsMultilabel() bool {
	return d.Loss.Kind == BinaryCrossEntropy && d.NumOutputs() > 1 && len(d.Labels) == 0
}
