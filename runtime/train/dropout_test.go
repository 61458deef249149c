package train_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/runtime/internal/models/dropping"
	"github.com/nngen-go/nngen/runtime/internal/models/echo"
	"github.com/nngen-go/nngen/runtime/train"
)

// corners repeats those of a cube, whose coordinates are orthogonal, with the targets x₀ + 2x₁ − 3x₂.
func corners(rows int) (xs []dropping.Input, ys []dropping.Output) {
	for i := range rows {
		x := dropping.Input{float32(i&1*2 - 1), float32(i&2 - 1), float32(i&4/2 - 1)}
		xs, ys = append(xs, x), append(ys, dropping.Output{x[0] + 2*x[1] - 3*x[2]})
	}
	return xs, ys
}

// Srivastava and others (2014, section 9.1) show that dropout makes this a ridge regression.
// With orthogonal inputs, that shrinks each weight by the share that is dropped.
func TestDropoutOnInputsIsRidgeRegression(t *testing.T) {
	xs, ys := corners(512)
	w := dropping.New(1)
	result := must(train.Fit(t.Context(), w, dropping.Tensors, xs, ys, train.Options{Epochs: 300}))
	expectNear(t, w[:3], []float32{0.75, 1.5, -2.25}, 0.05)
	if want := 0.25 * 0.25 * 14 / 2; math.Abs(result.Loss-want) > 0.06 {
		t.Errorf("the loss is %v; want that without dropout, %v", result.Loss, want)
	}

	w = dropping.New(1)
	trainer := must(train.NewTrainer(w, dropping.Tensors, train.TrainerOptions{}))
	for range 1000 {
		must(train.Learn(trainer, xs, ys))
	}
	expectNear(t, w[:3], []float32{0.75, 1.5, -2.25}, 0.05)

	if _, err := train.Fit(t.Context(), w, dropping.Tensors, xs, ys, train.Options{Optimizer: train.LBFGS}); err == nil || !strings.Contains(err.Error(), "dropout") {
		t.Errorf("L-BFGS gives %v", err)
	}
}

func TestDropoutGoesByTheSeedAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	xs, ys := corners(1 << 15) // enough to be shared out
	trained := func(cores int, seed uint64) dropping.Weights {
		runtime.GOMAXPROCS(cores)
		w := dropping.New(1)
		must(train.Fit(t.Context(), w, dropping.Tensors, xs, ys, train.Options{Epochs: 3, Batch: len(xs), Seed: seed}))
		return *w
	}
	if one := trained(1, 7); one != trained(4, 7) || one == trained(1, 8) {
		t.Error("the weights depend on the cores, or not on the seed")
	}
}

// signal is white noise, and what a filter with the taps 1 and −2 makes of it.
func signal(steps int) (xs []echo.Input, ys []echo.Output) {
	random, last := rand.New(rand.NewPCG(1, 3)), 0.0
	for range steps {
		x := random.NormFloat64()
		xs, ys, last = append(xs, echo.Input{x}), append(ys, echo.Output{x - 2*last}), x
	}
	return xs, ys
}

func TestLearningWindowByWindow(t *testing.T) {
	xs, ys := signal(40_000)
	w := echo.New(1)
	trainer := must(train.NewTrainer(w, echo.Tensors, train.TrainerOptions{LearningRate: 0.002}))
	var s echo.State
	for i := 0; i < len(xs); i += echo.Window {
		must(train.LearnWindow(trainer, &s, (*[echo.Window]echo.Input)(xs[i:]), (*[echo.Window]echo.Output)(ys[i:])))
	}
	expectNear(t, w[:2], []float64{0.8, -1.6}, 0.1)
	before := s
	if _, err := train.LearnWindow(trainer, &s, &[echo.Window]echo.Input{3: {math.NaN()}}, new([echo.Window]echo.Output)); !errors.Is(err, train.ErrNotFinite) || s != before {
		t.Errorf("a window with NaN gives %v and the state %v", err, s)
	}
}

// Were such a step to learn the output without dropout, that would shrink the weights further.
func TestStepsWithoutATargetLearnNothingFromDropout(t *testing.T) {
	xs, ys := signal(8000)
	p := fit.Problem{Weights: make([]float64, len(echo.Weights{})), Free: []int{0, 1}}
	for i := range ys {
		p.Train = append(p.Train, i)
		if i%4 > 0 {
			ys[i][0] = math.NaN()
		}
	}
	e := engine.BindStream[*echo.Weights, echo.Weights, echo.State, echo.Input, echo.Output, [echo.Window]echo.Input, [echo.Window]echo.Output, float64](new(echo.Weights))
	defer e.Close()
	e.UseRows(xs, ys)
	must(fit.Run(t.Context(), e, p, fit.Options{Epochs: 40}))
	expectNear(t, p.Weights[:2], []float64{0.8, -1.6}, 0.1)
}
