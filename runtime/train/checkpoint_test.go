package train_test

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/runtime/internal/models/dropping"
)

// shelf holds the checkpoint of the last epoch.
type shelf struct{ fingerprint, state []byte }

func (s *shelf) Due() bool                      { return true }
func (s *shelf) Save(fingerprint, state []byte) { *s = shelf{fingerprint, state} }

func (s *shelf) Load(fingerprint func() []byte) []byte {
	if bytes.Equal(s.fingerprint, fingerprint()) {
		return s.state
	}
	return nil
}

// counting is an engine that counts its epochs.
type counting struct {
	engine.Engine
	epochs *int
}

func (c counting) Descend(rate float64) (engine.Descent, error) {
	d, err := c.Engine.Descend(rate)
	if d.EpochEnd {
		*c.epochs++
	}
	return d, err
}

func TestARunGoesOnFromACheckpointAsIfItHadNotStopped(t *testing.T) {
	xs, ys := corners(64)
	rows := make([]int, len(xs))
	for i := range rows {
		rows[i] = i
	}
	type outcome struct {
		weights []float64
		history []fit.Progress
		result  fit.Result
		epochs  int // that it has computed
	}
	for _, held := range []int{0, 16} {
		for _, optimizer := range []fit.Optimizer{fit.Adam, fit.SGD} {
			run := func(checkpoints fit.Checkpoints, seed uint64, stopAt int) (o outcome) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				e := engine.Bind(new(dropping.Weights))
				defer e.Close()
				e.UseRows(xs, ys)
				o.weights = make([]float64, len(dropping.Weights{}))
				o.result = must(fit.Run(ctx, counting{e, &o.epochs}, fit.Problem{Weights: o.weights, Free: []int{0, 1, 2}, Train: rows[held:], Held: rows[:held]}, fit.Options{
					Optimizer: optimizer, LearningRate: 0.05, Momentum: 0.5, Epochs: 60, Patience: 30, Seed: seed, Checkpoints: checkpoints,
					Progress: func(now fit.Progress) {
						o.history = append(o.history, now)
						if now.Epoch == stopAt {
							cancel()
						}
					},
				}))
				return o
			}
			whole, saved := run(nil, 1, 0), &shelf{}
			run(saved, 1, 25)
			if other := run(new(*saved), 2, 0); other.epochs != other.result.Epochs {
				t.Errorf("%s: a run with another seed has taken the checkpoint", optimizer)
			}
			got := run(saved, 1, 0)
			if !slices.Equal(got.weights, whole.weights) || !slices.Equal(got.history, whole.history) || got.result.BestEpoch != whole.result.BestEpoch || got.epochs != whole.epochs-25 {
				t.Errorf("%s with %d held rows: got %+v\nwant %+v", optimizer, held, got, whole)
			}
		}
	}
}
