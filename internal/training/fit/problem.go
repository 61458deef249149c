package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// Problem is what to train, and on which of an engine's rows.
type Problem struct {
	Weights     []float64 // the whole Weights array: where to start, and then the best weights
	Free        []int     // the ascending indices of the weights that learn
	Train, Held []int     // row numbers; Held, which may be empty, decides when to stop
	Bounds      []engine.Bound
	Paces       map[int]float64 // by index, what multiplies the steps of some weights under Adam and SGD
	RowWeights  []float64       // by row number, what multiplies a row's loss; nil for ones
	// Scales is nil unless the loss is ½ Σ ((output − target) / scale)², with a scale for each output.
	Scales []float64
	Floor  engine.Floor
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

// Split holds out a share of the rows at random, but never all. If classes gives each row's class,
// each class is held out in proportion, and keeps at least one training row.
func Split(rows int, share float64, seed uint64, classes []int) (train, held []int) {
	order := rand.New(rand.NewPCG(seed, 2)).Perm(rows)
	class := func(row int) int {
		if classes == nil {
			return 0
		}
		return classes[row]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(class(a), class(b)) })
	for i, row := range order {
		firstOfClass := i == 0 || class(order[i-1]) != class(row)
		if !firstOfClass && float64(len(held)) < math.Round(share*float64(i+1)) {
			held = append(held, row)
		} else {
			train = append(train, row)
		}
	}
	slices.Sort(train)
	slices.Sort(held)
	return train, held
}
