package train_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/runtime/internal/models/mixed"
	"github.com/nngen-go/nngen/runtime/internal/models/plane"
	"github.com/nngen-go/nngen/runtime/train"
)

var optimizers = []train.Optimizer{train.Adam, train.SGD, train.LBFGS, train.LM}

func eachOptimizer(t *testing.T, test func(*testing.T, train.Optimizer)) {
	t.Helper()
	for _, o := range optimizers {
		t.Run(string(o), func(t *testing.T) { test(t, o) })
	}
}

// wave samples a smooth function.
func wave(rows int, noise float64) ([]mixed.Input, []mixed.Output) {
	random := rand.New(rand.NewPCG(1, 2))
	xs, ys := make([]mixed.Input, rows), make([]mixed.Output, rows)
	for i := range xs {
		a, b, c := 2*random.Float64()-1, 2*random.Float64()-1, 2*random.Float64()-1
		xs[i] = mixed.Input{float32(a), float32(b), float32(c)}
		ys[i][0] = float32(math.Sin(2*a) + b*c + noise*random.NormFloat64())
	}
	return xs, ys
}

func fitMixed(t *testing.T, w *mixed.Weights, xs []mixed.Input, ys []mixed.Output, o train.Options) train.Result {
	t.Helper()
	result, err := train.Fit(t.Context(), w, mixed.Tensors, xs, ys, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLearnsOnlyWhatIsFree(t *testing.T) {
	xs, ys := wave(200, 0)
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		w := mixed.New(1)
		learns := map[int]bool{}
		for _, tensor := range mixed.Tensors {
			for k, i := range fit.Tensor(tensor).Indices() {
				learns[i] = !tensor.Frozen
				if tensor.Sparse && k%3 == 0 {
					w[i], learns[i] = 0, false
				}
			}
		}
		before := *w
		result := fitMixed(t, w, xs, ys, train.Options{Optimizer: o, Epochs: 200, Momentum: 0.9, LearningRate: 0.02, Lambda: 0.9999})
		var g mixed.Weights
		if loss := float64(w.GradientBatch(&g, xs, ys)) / 200; loss > 0.002 || math.Abs(loss/result.Loss-1) > 0.01 {
			t.Errorf("the loss is %g, and is reported as %g", loss, result.Loss)
		}
		for i := range w {
			if changed := w[i] != before[i]; changed != learns[i] {
				t.Errorf("weight %d: changed = %v", i, changed)
			}
		}
	})
}

func TestDeltaRuleStepByStep(t *testing.T) {
	const rate, momentum, lambda, epochs = 0.1, 0.5, 0.99, 3
	xs, ys := wave(1, 0)
	got, want := mixed.New(1), mixed.New(1)
	var last mixed.Weights
	fitMixed(t, got, xs, ys, train.Options{
		Optimizer: train.SGD, LearningRate: rate, Momentum: momentum, Lambda: lambda, Epochs: epochs,
		Progress: func(train.Progress) { last = *got },
	})
	var g, change mixed.Weights
	for range epochs {
		want.Gradient(&g, &xs[0], &ys[0])
		for i, v := range want.Trainable() {
			change[i] = momentum*change[i] - rate*(lambda*g[i]+2*(1-lambda)*v)
			want[i] += change[i]
		}
	}
	for i := range want {
		if math.Abs(float64(last[i]-want[i])) > 1e-6 {
			t.Errorf("weight %d is %v, want %v", i, last[i], want[i])
		}
	}
}

func TestSameWeightsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		xs, ys := wave(30_000, 0.1)
		if o == train.LM {
			xs, ys = xs[:1000], ys[:1000]
		}
		var all []mixed.Weights
		for _, cores := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(cores)
			w := mixed.New(1)
			fitMixed(t, w, xs, ys, train.Options{Optimizer: o, Epochs: 2, Batch: 15_000, Seed: 5})
			all = append(all, *w)
		}
		if len(slices.Compact(all)) != 1 || all[0] == *mixed.New(1) {
			t.Error("the weights depend on the number of cores, or did not change")
		}
	})
}

func TestEarlyStoppingKeepsTheBest(t *testing.T) {
	xs, ys := wave(60, 0.5)
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		w := mixed.New(1)
		best, least := *w, math.Inf(1)
		result := fitMixed(t, w, xs, ys, train.Options{
			Optimizer: o, Validation: 0.3, Patience: 10, Epochs: 5000,
			Progress: func(p train.Progress) {
				if p.ValidationLoss < least {
					best, least = *w, p.ValidationLoss
				}
			},
		})
		if result.Stop != train.NoImprovement || result.Epochs != result.BestEpoch+10 || result.ValidationLoss != least || *w != best {
			t.Errorf("%+v; the least validation loss was %v", result, least)
		}
	})
}

func TestGoal(t *testing.T) {
	xs, ys := wave(100, 0)
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		result := fitMixed(t, mixed.New(1), xs, ys, train.Options{Optimizer: o, Goal: 0.06})
		if result.Stop != train.GoalReached || result.Loss > 0.06 {
			t.Errorf("%+v", result)
		}
	})
}

func TestCancellingKeepsTheBest(t *testing.T) {
	xs, ys := wave(100, 0)
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		got, want := mixed.New(1), mixed.New(1)
		result, err := train.Fit(ctx, got, mixed.Tensors, xs, ys, train.Options{Optimizer: o, Progress: func(p train.Progress) {
			if p.Epoch == 4 {
				cancel()
			}
		}})
		fitMixed(t, want, xs, ys, train.Options{Optimizer: o, Epochs: 4})
		if err != nil || result.Stop != train.Cancelled || *got != *want {
			t.Errorf("%+v, %v; same weights as after 4 epochs: %v", result, err, *got == *want)
		}
	})
}

func TestGoingOnNeverHarms(t *testing.T) {
	xs, ys := wave(100, 0)
	w := mixed.New(1)
	first := fitMixed(t, w, xs, ys, train.Options{Optimizer: train.LM, Epochs: 30})
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		w := *w
		if again := fitMixed(t, &w, xs, ys, train.Options{Optimizer: o, Epochs: 3}); again.Loss > first.Loss {
			t.Errorf("the loss went from %g to %g", first.Loss, again.Loss)
		}
	})
}

func TestDivergence(t *testing.T) {
	xs, ys := wave(100, 0)
	for o, advice := range map[train.Optimizer]string{train.SGD: "rate of 0.05,", train.Adam: "rate of 0.01,"} {
		w := mixed.New(1)
		_, err := train.Fit(t.Context(), w, mixed.Tensors, xs, ys, train.Options{Optimizer: o, LearningRate: 100})
		if !errors.Is(err, train.ErrDiverged) || !strings.Contains(err.Error(), advice) || *w != *mixed.New(1) {
			t.Errorf("%s: %v; the weights are the starting ones: %v", o, err, *w == *mixed.New(1))
		}
	}
}

func TestNeverImprovingIsDivergence(t *testing.T) {
	xs, ys := wave(100, 0)
	_, err := train.Fit(t.Context(), mixed.New(1), mixed.Tensors, xs, ys, train.Options{LearningRate: 3, Epochs: 2})
	if !errors.Is(err, train.ErrDiverged) {
		t.Error(err)
	}
}

func TestAPenaltyOnAWarmStartShrinksTheWeights(t *testing.T) {
	xs, ys := wave(40, 0.5)
	overfitted := mixed.New(1)
	fitMixed(t, overfitted, xs, ys, train.Options{Optimizer: train.LM})
	size := func(w *mixed.Weights) (sum float32) {
		for _, v := range w.Trainable() {
			sum += v * v
		}
		return sum
	}
	eachOptimizer(t, func(t *testing.T, o train.Optimizer) {
		for _, share := range []float64{0, 0.25} {
			w := *overfitted
			result := fitMixed(t, &w, xs, ys, train.Options{Optimizer: o, Lambda: 0.6, Validation: share})
			if size(&w) > size(overfitted)/2 {
				t.Errorf("%+v: Σw² went from %v to %v", result, size(overfitted), size(&w))
			}
		}
	})
}

func TestStepsAllocateNothing(t *testing.T) {
	xs, ys := wave(100, 0)
	for _, o := range []train.Optimizer{train.Adam, train.SGD, train.LBFGS} {
		allocations := func(epochs int) float64 {
			return testing.AllocsPerRun(1, func() {
				fitMixed(t, mixed.New(1), xs, ys, train.Options{Optimizer: o, Epochs: epochs, Validation: 0.1})
			})
		}
		if few, many := allocations(2), allocations(25); many > few+2 {
			t.Errorf("%s: %v allocations in 2 epochs, but %v in 25", o, few, many)
		}
	}
}

func TestRefusals(t *testing.T) {
	xs, ys := wave(10, 0)
	try := func(xs []mixed.Input, ys []mixed.Output, o train.Options) error {
		_, err := train.Fit(t.Context(), mixed.New(1), mixed.Tensors, xs, ys, o)
		return err
	}
	_, foreign := train.Fit(t.Context(), plane.New(1), mixed.Tensors, make([]plane.Input, 1), make([]plane.Output, 1), train.Options{})
	for want, err := range map[string]error{
		"10 inputs but 9 targets":    try(xs, ys[1:], train.Options{}),
		"no rows":                    try(nil, nil, train.Options{}),
		"not finite at the starting": try(xs[:1], []mixed.Output{{float32(math.NaN())}}, train.Options{}),
		"validation share is 1":      try(xs, ys, train.Options{Validation: 1}),
		"adam, sgd, lbfgs or lm":     try(xs, ys, train.Options{Optimizer: "rmsprop"}),
		"momentum is 1":              try(xs, ys, train.Options{Momentum: 1}),
		"lambda is 2":                try(xs, ys, train.Options{Lambda: 2}),
		"batch size is -1":           try(xs, ys, train.Options{Batch: -1}),
		"learning rate is NaN":       try(xs, ys, train.Options{LearningRate: math.NaN()}),
		"10 inputs but 1 error bars": try(xs, ys, train.Options{Sigma: []float64{1}}),
		"error bar of row 0 is 0":    try(xs, ys, train.Options{Sigma: make([]float64, 10)}),
		"not those of these weights": foreign,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}
