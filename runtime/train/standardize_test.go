package train_test

import (
	"math"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/runtime/internal/models/plane"
	"github.com/nngen-go/nngen/runtime/internal/models/positive"
	"github.com/nngen-go/nngen/runtime/train"
)

// tabled is plane as it would be with a number column and a column of one category.
type tabled plane.Weights

type row struct {
	size float64
	shop string
}

func (w *tabled) Trainable() []float64 { return (*plane.Weights)(w).Trainable() }

func (*tabled) Loss(*plane.Input, *plane.Output) float64 { return 0 }

func (*tabled) GradientBatch(*tabled, []plane.Input, []plane.Output) float64 { return 0 }

func (w *tabled) tensor(name string) []float64 {
	t := plane.Tensors[slices.IndexFunc(plane.Tensors, func(t plane.Tensor) bool { return t.Name == name })]
	return []float64{w[t.Offset], w[t.Offset+t.Strides[0]]}
}

func (w *tabled) Encode(x *plane.Input, r *row) {
	*x = (plane.Input{r.size})
	if math.IsNaN(r.size) {
		x[0] = w.tensor("x.mean")[0]
	}
	if r.shop == "north" {
		x[1] = 1
	}
}

func TestEncodeScalesAsTheCommandDoes(t *testing.T) {
	w := (*tabled)(plane.New(1))
	xs, err := train.Encode(w, plane.Tensors, "x", []row{{10, ""}, {math.NaN(), "north"}, {14, ""}, {math.NaN(), ""}})
	if want := []plane.Input{{10, 0}, {12, 1}, {14, 0}, {12, 0}}; err != nil || !slices.Equal(xs, want) {
		t.Errorf("got %v, %v; want %v", xs, err, want)
	}
	if mean, scale := w.tensor("x.mean"), w.tensor("x.scale"); !slices.Equal(mean, []float64{12, 0.25}) || !slices.Equal(scale, []float64{2, 1}) {
		t.Errorf("got the means %v and the scales %v", mean, scale)
	}
}

func TestAPositiveOutputCanGetBelowItsMean(t *testing.T) {
	var xs []positive.Input
	var ys []positive.Output
	for i := range 40 {
		x := float64(i)/10 - 2
		xs, ys = append(xs, positive.Input{x}), append(ys, positive.Output{100 * math.Log1p(math.Exp(2*x))})
	}
	w := positive.New(1)
	if err := train.Standardize(w, positive.Tensors, "y", ys, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := train.Fit(t.Context(), w, positive.Tensors, xs, ys, train.Options{Optimizer: train.LBFGS}); err != nil {
		t.Fatal(err)
	}
	var y positive.Output
	if w.Forward(&y, &xs[0]); !(y[0] > 0 && y[0] < 10) {
		t.Errorf("got %v for %v; the targets' mean is over 100", y, ys[0])
	}
}
