package train_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/runtime/internal/models/mixed"
	"github.com/nngen-go/nngen/runtime/internal/models/plane"
	"github.com/nngen-go/nngen/runtime/train"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// plainAdam is Algorithm 1 of Kingma and Ba, with the weight decay of PyTorch's Adam.
type plainAdam struct {
	rate, decay, t float64
	m, v           map[int]float64
}

func stepPlainly[T float32 | float64](a *plainAdam, w, g []T, rows float64) {
	if a.t++; a.m == nil {
		a.m, a.v = map[int]float64{}, map[int]float64{}
	}
	for i := range w {
		slope := float64(g[i])/rows + a.decay*float64(w[i])
		a.m[i], a.v[i] = 0.9*a.m[i]+0.1*slope, 0.999*a.v[i]+0.001*slope*slope
		w[i] -= T(a.rate * a.m[i] / (1 - math.Pow(0.9, a.t)) / (math.Sqrt(a.v[i]/(1-math.Pow(0.999, a.t))) + 1e-8))
	}
}

func expectNear[T float32 | float64](t *testing.T, got, want []T, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("weight %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func TestLearningRowByRowIsPlainAdam(t *testing.T) {
	xs, ys := wave(300, 0.1)
	t.Run("float32", func(t *testing.T) {
		got, want, adam := mixed.New(1), mixed.New(1), &plainAdam{rate: 0.01}
		trainer := must(train.NewTrainer(got, mixed.Tensors, train.TrainerOptions{LearningRate: adam.rate}))
		var g mixed.Weights
		for i := range xs {
			loss := must(train.Learn(trainer, xs[i:i+1], ys[i:i+1]))
			expectNear(t, []float32{float32(loss)}, []float32{want.Gradient(&g, &xs[i], &ys[i])}, 1e-4)
			stepPlainly(adam, want.Trainable(), g[:], 1)
		}
		expectNear(t, got[:], want[:], 1e-4)
	})
	t.Run("float64, with decay and a falling rate", func(t *testing.T) {
		got, want, adam := plane.New(1), plane.New(1), &plainAdam{rate: 0.1, decay: 0.01}
		trainer := must(train.NewTrainer(got, plane.Tensors, train.TrainerOptions{WeightDecay: adam.decay}))
		var g plane.Weights
		for range 100 {
			adam.rate *= 0.99
			trainer.LearningRate = adam.rate
			got.GradientBatch(&g, sizes, prices)
			trainer.Step(&g, len(sizes))
			want.GradientBatch(&g, sizes, prices)
			stepPlainly(adam, want.Trainable(), g[:], float64(len(sizes)))
		}
		expectNear(t, got[:], want[:], 1e-12)
	})
}

func TestTrainerKeepsAbsentLinksAndAllocatesNothing(t *testing.T) {
	xs, ys := wave(8, 0)
	for _, o := range []train.Optimizer{train.Adam, train.SGD} {
		w, absent := mixed.New(1), 0
		for _, tensor := range mixed.Tensors {
			if tensor.Sparse {
				absent = fit.Tensor(tensor).Indices()[3]
			}
		}
		w[absent] = 0
		trainer := must(train.NewTrainer(w, mixed.Tensors, train.TrainerOptions{Optimizer: o}))
		first, last := must(train.Learn(trainer, xs, ys)), 0.0
		if n := testing.AllocsPerRun(50, func() { last = must(train.Learn(trainer, xs, ys)) }); n != 0 || w[absent] != 0 || last >= first {
			t.Errorf("%s: %v allocations, an absent link of %v, and a loss from %v to %v", o, n, w[absent], first, last)
		}
	}
}

func TestTrainerGoesOnFromItsSavedState(t *testing.T) {
	xs, ys := wave(40, 0)
	w := mixed.New(1)
	trainer := must(train.NewTrainer(w, mixed.Tensors, train.TrainerOptions{}))
	must(train.Learn(trainer, xs[:20], ys[:20]))
	saved, copied := must(trainer.MarshalBinary()), *w
	next := must(train.NewTrainer(&copied, mixed.Tensors, train.TrainerOptions{}))
	if err := next.UnmarshalBinary(saved); err != nil {
		t.Fatal(err)
	}
	must(train.Learn(trainer, xs[20:], ys[20:]))
	must(train.Learn(next, xs[20:], ys[20:]))
	expectNear(t, copied[:], w[:], 0)
	other := must(train.NewTrainer(w, mixed.Tensors, train.TrainerOptions{Optimizer: train.SGD}))
	if other.UnmarshalBinary(saved) == nil || next.UnmarshalBinary(saved[:len(saved)/2]) == nil {
		t.Error("another optimizer's state, or half of one, was taken")
	}
}

func TestTrainerRefusals(t *testing.T) {
	w := mixed.New(1)
	for want, options := range map[string]train.TrainerOptions{
		"all rows at once": {Optimizer: train.LM}, "learning rate": {LearningRate: -1}, "weight decay": {WeightDecay: math.NaN()},
	} {
		if _, err := train.NewTrainer(w, mixed.Tensors, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", options, err)
		}
	}
	trainer, before := must(train.NewTrainer(w, mixed.Tensors, train.TrainerOptions{})), *w
	_, err := train.Learn(trainer, []mixed.Input{{float32(math.NaN())}}, []mixed.Output{{1}})
	if !errors.Is(err, train.ErrNotFinite) || *w != before {
		t.Errorf("a row with NaN: %v", err)
	}
}
