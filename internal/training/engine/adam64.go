package engine

import adam "github.com/nngen-go/nngen/internal/training/engine/adam64"

func init() {
	adamKernels = append(adamKernels, adamKernel[float64](func(w, mean, square, g, free []float64, by *[4]float64) {
		(*adam.Weights)(w).Adam((*adam.Weights)(mean), (*adam.Weights)(square), (*adam.Weights)(g), (*adam.Weights)(free), by)
	}))
}
