package train

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Standardize fills the mean and scale of an input or output that has standardize = true.
// rows are the Inputs or the targets, and first is where the named one's values begin in a row.
// A constant column gets the scale 1. Call it once before the first [Fit], and not when training goes on.
func Standardize[M Model[W, X, Y, T], N Tensor, Row, W, X, Y any, T float32 | float64](
	w M, tensors []N, name string, rows []Row, first int,
) error {
	indices := func(param string) []int {
		i := slices.IndexFunc(tensors, func(t N) bool { return fit.Tensor(t).Name == name+"."+param && fit.Tensor(t).Frozen })
		if i < 0 {
			return nil
		}
		return fit.Tensor(tensors[i]).Indices()
	}
	means, scales := indices("mean"), indices("scale")
	if means == nil || scales == nil {
		return fmt.Errorf("no input or output named %q has standardize = true", name)
	}
	if len(rows) == 0 {
		return fmt.Errorf("there are no rows to standardize %s by", name)
	}
	if width := len(engine.Values[T](&rows[0])); first < 0 || first+len(means) > width {
		return fmt.Errorf("the %d values of %s cannot begin at %d in a row of %d", len(means), name, first, width)
	}
	standardized := *w
	weights, column := engine.Values[T](&standardized), make([]float64, len(rows))
	for k := range means {
		for i := range rows {
			column[i] = float64(engine.Values[T](&rows[i])[first+k])
		}
		mean, scale := stat.PopMeanStdDev(column, nil)
		if math.IsNaN(mean) || math.IsInf(mean, 0) {
			return fmt.Errorf("value %d of some row is not finite", first+k)
		}
		if floats.Min(column) == floats.Max(column) {
			mean, scale = column[0], 1
		}
		weights[means[k]], weights[scales[k]] = T(mean), T(scale)
	}
	*w = standardized
	return nil
}
