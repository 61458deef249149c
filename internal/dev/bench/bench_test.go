package bench

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nngen-go/nngen/internal/dev/bench/classifier"
	"github.com/nngen-go/nngen/internal/dev/bench/control"
	"github.com/nngen-go/nngen/internal/dev/bench/fanin"
	"github.com/nngen-go/nngen/internal/dev/bench/fanout"
	"github.com/nngen-go/nngen/internal/dev/bench/fit"
	"github.com/nngen-go/nngen/internal/dev/bench/mnist"
	"github.com/nngen-go/nngen/internal/dev/bench/tiny"
)

func fill[T float32 | float64](values []T) {
	for i := range values {
		values[i] = T(2*rand.Float64() - 1)
	}
}

func BenchmarkForward(b *testing.B) {
	b.Run("tiny", func(b *testing.B) {
		w, y, x := tiny.New(1), new(tiny.Output), new(tiny.Input)
		fill(x[:])
		for b.Loop() {
			w.Forward(y, x)
		}
	})
	b.Run("control", func(b *testing.B) {
		w, y, xs := control.New(1), new(control.Output), controlInputs(1)
		for b.Loop() {
			w.Forward(y, &xs[0])
		}
	})
	b.Run("mnist", func(b *testing.B) {
		w, y, xs := mnist.New(1), new(mnist.Output), images(1)
		for b.Loop() {
			w.Forward(y, &xs[0])
		}
	})
}

func controlInputs(n int) []control.Input {
	xs := make([]control.Input, n)
	for i := range xs {
		fill(xs[i][:])
	}
	return xs
}

func images(n int) []mnist.Input {
	xs := make([]mnist.Input, n)
	for i := range xs {
		fill(xs[i][:])
	}
	return xs
}

func BenchmarkForwardBatch(b *testing.B) {
	const rows = 256
	b.Run("control", func(b *testing.B) {
		w, ys, xs := control.New(1), make([]control.Output, rows), controlInputs(rows)
		for b.Loop() {
			w.ForwardBatch(ys, xs)
		}
	})
	b.Run("mnist", func(b *testing.B) {
		w, ys, xs := mnist.New(1), make([]mnist.Output, rows), images(rows)
		for b.Loop() {
			w.ForwardBatch(ys, xs)
		}
	})
}

func BenchmarkGradient(b *testing.B) {
	b.Run("control", func(b *testing.B) {
		w, g, xs, target := control.New(1), new(control.Weights), controlInputs(1), new(control.Output)
		for b.Loop() {
			w.Gradient(g, &xs[0], target)
		}
	})
}

func BenchmarkGradientBatch(b *testing.B) {
	const rows = 64
	b.Run("control", func(b *testing.B) {
		w, g, xs, targets := control.New(1), new(control.Weights), controlInputs(rows), make([]control.Output, rows)
		for b.Loop() {
			w.GradientBatch(g, xs, targets)
		}
	})
	b.Run("mnist", func(b *testing.B) {
		w, g, xs, targets := classifier.New(1), new(classifier.Weights), images(rows), make([]classifier.Output, rows)
		for i := range targets {
			targets[i][i%classifier.NumOutputs] = 1
		}
		for b.Loop() {
			w.GradientBatch(g, xs, targets)
		}
	})
}

func BenchmarkJacobianX(b *testing.B) {
	b.Run("fanout", func(b *testing.B) {
		w, j, y, x := fanout.New(1), new([fanout.NumOutputs]fanout.Input), new(fanout.Output), new(fanout.Input)
		fill(x[:])
		for b.Loop() {
			w.JacobianX(j, y, x)
		}
	})
	b.Run("fanin", func(b *testing.B) {
		w, j, y, x := fanin.New(1), new([fanin.NumOutputs]fanin.Input), new(fanin.Output), new(fanin.Input)
		fill(x[:])
		for b.Loop() {
			w.JacobianX(j, y, x)
		}
	})
}

func BenchmarkJacobianW(b *testing.B) {
	b.Run("fit", func(b *testing.B) {
		w, j, y, x := fit.New(1), make([]fit.Weights, fit.NumOutputs), new(fit.Output), new(fit.Input)
		fill(x[:])
		for b.Loop() {
			w.JacobianW(j, y, x)
		}
	})
}

const millionRows = 1_000_000

// BenchmarkCores shares a million rows, and one Weights, among goroutines.
func BenchmarkCores(b *testing.B) {
	w, ys, xs := control.New(1), make([]control.Output, millionRows), controlInputs(millionRows)
	for _, cores := range []int{1, 2} {
		b.Run(fmt.Sprint(cores), func(b *testing.B) {
			for b.Loop() {
				var wg sync.WaitGroup
				for core := range cores {
					from, to := core*len(xs)/cores, (core+1)*len(xs)/cores
					wg.Go(func() { w.ForwardBatch(ys[from:to], xs[from:to]) })
				}
				wg.Wait()
			}
		})
	}
}

// BenchmarkCollectionDuringBatch times garbage collections while another goroutine is in a long batch.
func BenchmarkCollectionDuringBatch(b *testing.B) {
	w, ys, xs := control.New(1), make([]control.Output, millionRows), controlInputs(millionRows)
	var done atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for !done.Load() {
			w.ForwardBatch(ys, xs)
		}
	})
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		runtime.GC()
		times = append(times, time.Since(start))
	}
	done.Store(true)
	wg.Wait()
	b.ReportMetric(slices.Max(times).Seconds()*1e3, "worst-ms")
}

// A Weights on the stack would be misaligned, and take half as long again to load. A gradient may stay there.
func TestOnlyTheWeightsLeaveTheStack(t *testing.T) {
	w, x, target := control.New(1), new(control.Input), new(control.Output)
	if n := testing.AllocsPerRun(5, func() {
		var g control.Weights
		w.Gradient(&g, x, target)
	}); n != 0 {
		t.Errorf("a gradient in a local variable takes %v allocations", n)
	}
	if n := testing.AllocsPerRun(5, func() {
		var small tiny.Weights
		small.Forward(new(tiny.Output), new(tiny.Input))
	}); n != 0 {
		t.Errorf("small weights in a local variable take %v allocations", n)
	}
	if n := testing.AllocsPerRun(5, func() {
		large := *w
		large.Forward(target, x)
	}); n != 1 && control.Backend() != "go" {
		t.Errorf("large weights in a local variable take %v allocations, want 1", n)
	}
}
