package train

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/scaling"
)

// Standardize fills the mean and scale of an input or output that has standardize = true, as nngen train does.
// rows are the Inputs or the targets, and first is where the named one's values begin in a row.
// A column that is constant, or holds only zeros and ones as a category does, gets the scale 1.
// An output with a bound, such as a positive one, stays able to reach it; a relu's bias then starts at its targets' mean.
// The pixels of an image, which has three axes or more, share the mean and scale of their channel.
// A NaN is a missing value: it is left out here, and must be replaced before [Fit], as [Encode] does.
// Call it once before the first [Fit], and not when training goes on.
func Standardize[M Model[W, X, Y, T], N Tensor, Row, W, X, Y any, T float32 | float64](
	w M, tensors []N, name string, rows []Row, first int,
) error {
	means, scales := indicesOf(tensors, name+".mean", true), indicesOf(tensors, name+".scale", true)
	if means == nil || scales == nil {
		return fmt.Errorf("no input or output named %q has standardize = true", name)
	}
	if len(rows) == 0 {
		return fmt.Errorf("there are no rows to standardize %s by", name)
	}
	if width := len(engine.Values[T](&rows[0])); first < 0 || first+len(means) > width {
		return fmt.Errorf("the %d values of %s cannot begin at %d in a row of %d", len(means), name, first, width)
	}
	columns := scaling.ForShape(find(tensors, name+".mean", true).Shape, unsafe.Sizeof(T(0)) == 4)
	for i := range rows {
		for k, v := range engine.Values[T](&rows[i])[first:][:len(means)] {
			if math.IsInf(float64(v), 0) {
				return fmt.Errorf("value %d of some row is not finite", first+k)
			}
			columns[k].Add(float64(v))
		}
	}
	weights, biases := engine.Values[T]((*W)(w)), indicesOf(tensors, name+".bias", false)
	low, high, ramp := reachOf(w, name)
	bounded := !math.IsInf(low, -1) || !math.IsInf(high, 1)
	ramp = ramp && len(biases) == len(means) // a bias can lead it far from its bound
	for k := range columns {
		mean, scale := columns[k].Mean, columns[k].Scale()
		if bounded {
			mean, scale = columns[k].Within(low, high, ramp)
		}
		weights[means[k]], weights[scales[k]] = T(mean), T(scale)
		if ramp {
			weights[biases[k]] = T((columns[k].Mean - mean) / scale)
		}
	}
	return nil
}

// reachOf asks a package for the range of an output. Only one with a bounded, standardised output has the method.
func reachOf(w any, output string) (low, high float64, ramp bool) {
	if model, ok := w.(interface {
		Reach(string) (float64, float64, bool)
	}); ok {
		return model.Reach(output)
	}
	return math.Inf(-1), math.Inf(1), false
}

// Encode turns the Rows of a package with columns into its Inputs, and standardizes the input of that name by them,
// as nngen train does. The columns must fill that one input, as they do in a description from nngen init.
// Unlike a loop over the package's own Encode, it needs no means beforehand for the numbers that are missing.
func Encode[M interface {
	Model[W, X, Y, T]
	Encode(x *X, r *Row)
}, N Tensor, Row, W, X, Y any, T float32 | float64](w M, tensors []N, name string, rows []Row) ([]X, error) {
	xs, meanless := make([]X, len(rows)), M(new(W))
	means := indicesOf(tensors, name+".mean", true)
	if means != nil && len(means) != len(engine.Values[T](new(X))) {
		return nil, fmt.Errorf("%s is not the whole input; fill the Inputs yourself, with NaN for a missing number, and call Standardize for each part", name)
	}
	for _, i := range means {
		engine.Values[T]((*W)(meanless))[i] = T(math.NaN())
	}
	for i := range rows {
		meanless.Encode(&xs[i], &rows[i])
	}
	if err := Standardize[M, N, X, W, X, Y, T](w, tensors, name, xs, 0); err != nil {
		return nil, err
	}
	for i := range rows {
		w.Encode(&xs[i], &rows[i])
	}
	return xs, nil
}

func find[N Tensor](tensors []N, name string, frozen bool) *fit.Tensor {
	for _, t := range tensors {
		if t := fit.Tensor(t); t.Name == name && t.Frozen == frozen {
			return &t
		}
	}
	return nil
}

func indicesOf[N Tensor](tensors []N, name string, frozen bool) []int {
	if t := find(tensors, name, frozen); t != nil {
		return t.Indices()
	}
	return nil
}
