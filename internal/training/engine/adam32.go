package engine

import adam "github.com/nngen-go/nngen/internal/training/engine/adam32"

func init() {
	adamKernels = append(adamKernels, adamKernel[float32](func(w, mean, square, g, free []float32, by *[4]float32) {
		(*adam.Weights)(w).Adam((*adam.Weights)(mean), (*adam.Weights)(square), (*adam.Weights)(g), (*adam.Weights)(free), by)
	}))
}
