package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// forwarder is a package generated with "forward".
type forwarder[X, Y any] interface{ ForwardBatch(ys []Y, xs []X) }

// lossScales finds the scales by which the loss is ½ Σ ((output − target) / scale)², or nil if it is not.
//
// The command reads them from the description, but a generated package does not state its loss, and those
// already in users' hands never will. So this asks the loss itself what a miss in each output costs.
func lossScales[M Model[W, X, Y, T], W, X, Y any, T float32 | float64](w M, model forwarder[X, Y], xs []X) []float64 {
	ys := make([]Y, 1)
	model.ForwardBatch(ys, xs[:1])
	y := engine.Values[T](&ys[0])
	scales := make([]float64, len(y))
	for k := range scales {
		scale := func(miss float64) float64 {
			target := ys[0]
			moved := &engine.Values[T](&target)[k]
			*moved += T(miss)
			return math.Abs(float64(*moved)-float64(y[k])) / math.Sqrt(2*float64(w.Loss(&xs[0], &target)))
		}
		// The miss must dwarf the rounding of the output, and that of the others on the loss's scale.
		miss := 16 * (1 + math.Abs(float64(y[k])))
		miss = max(miss, 16*scale(miss))
		scales[k] = scale(miss)
		if !(math.Abs(scale(-1000*miss)/scales[k]-1) < 1e-3) {
			return nil
		}
	}
	return scales
}

// errorBarWeights gives each of so many rows the weight 1/σ².
func errorBarWeights(sigmas []float64, rows int) (weights []float64, err error) {
	if sigmas != nil && len(sigmas) != rows {
		return nil, fmt.Errorf("there are %d inputs but %d error bars", rows, len(sigmas))
	}
	for row, sigma := range sigmas {
		if !(sigma > 0) || math.IsInf(sigma, 0) {
			return nil, fmt.Errorf("the error bar of row %d is %v; it must be a positive number", row, sigma)
		}
		weights = append(weights, 1/(sigma*sigma))
	}
	return weights, nil
}

// boundsOf asks a package for the bounds of its parameters. Only one whose description sets some has the method.
func boundsOf(w any, layout []fit.Tensor) (bounds []engine.Bound) {
	bounded, ok := w.(interface{ Bounds() map[string][2]float64 })
	if !ok {
		return nil
	}
	for name, ends := range bounded.Bounds() {
		if at := slices.IndexFunc(layout, func(t fit.Tensor) bool { return t.Name == name }); at >= 0 {
			for _, i := range layout[at].Indices() {
				bounds = append(bounds, engine.Bound{Index: i, Min: ends[0], Max: ends[1]})
			}
		}
	}
	return bounds
}
