package verbatim

import (
	"math/rand/v2"
)

// nnStart is a tensor's starting weights: the values, in row-major order, if there are any,
// else uniform in center ± spread.
type nnStart struct {
	values         []float64
	center, spread float64
}

func nnStartingWeights(seed uint64) *Weights {
	w, random := new(Weights), rand.New(rand.NewPCG(seed, 0))
	for _, t := range Tensors {
		start := nnStarts[t.Name]
		for i := range nnLen(t) {
			if start.values != nil {
				w[nnIndex(t, i)] = nnScalar(start.values[i])
				continue
			}
			// The conversion forbids a fused multiply-add, which only some machines would use.
			w[nnIndex(t, i)] = nnScalar(start.center + float64(start.spread*(2*random.Float64()-1)))
		}
	}
	return w
}

// nnLen is the number of elements in t.
func nnLen(t Tensor) int {
	n := 1
	for _, size := range t.Shape {
		n *= size
	}
	return n
}

// nnIndex is the place in Weights of the element of t that is i-th in row-major order.
func nnIndex(t Tensor, i int) int {
	index := t.Offset
	for axis := len(t.Shape) - 1; axis >= 0; axis-- {
		index, i = index+i%t.Shape[axis]*t.Strides[axis], i/t.Shape[axis]
	}
	return index
}
