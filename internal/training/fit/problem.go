package fit

import (
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// Problem is what to train, and on which of an engine's rows.
type Problem struct {
	Weights     []float64 // the whole Weights array: where to start, and then the best weights
	Free        []int     // the ascending indices of the weights that learn
	Train, Held []int     // row numbers; Held, which may be empty, decides when to stop
	// Among are further rows that are not trained on, from among the training rows, where Held lie beyond those.
	// An extrapolation's loss may dip by luck while a network is half trained, so the product of both losses decides.
	Among      []int
	Bounds     []engine.Bound
	RowWeights []float64 // by row number, what multiplies a row's loss; nil for ones
	// WeightInputs is as in [engine.Setup]. More than one put all targets on one scale, so that they share their noise.
	WeightInputs int
	// Scales is nil unless the loss is ½ Σ ((output − target) / scale)², with a scale for each output.
	Scales []float64
	Floor  engine.Floor
	// Unknown counts, for each output, the training rows that lack its target, as steps may. It is nil if none does.
	Unknown []int
}

// Observations is the number of training rows that have the target of an output.
func (p Problem) Observations(output int) int {
	if p.Unknown == nil {
		return len(p.Train)
	}
	return len(p.Train) - p.Unknown[output]
}

// DegreesOfFreedom is the observations of so many outputs, less the parameters.
func (p Problem) DegreesOfFreedom(outputs int) int {
	freedom := -len(p.Free)
	for k := range outputs {
		freedom += p.Observations(k)
	}
	return freedom
}

// Tensor is the Tensor of a generated package.
type Tensor = engine.Tensor

// Free lists the weights that learn: neither padding, nor frozen, nor the absent links of a sparse node.
func Free(tensors []Tensor, w []float64) (free []int) {
	for _, t := range tensors {
		if !t.Frozen {
			free = append(free, slices.DeleteFunc(t.Indices(), func(i int) bool { return t.Sparse && i < len(w) && w[i] == 0 })...)
		}
	}
	slices.Sort(free)
	return free
}
