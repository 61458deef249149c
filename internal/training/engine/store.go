package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// store is what every engine in this process has: the weights, the rows and the state of a run.
type store[W, X, Y any, T Float] struct {
	weights   *W
	trainable []T
	xs        []X
	targets   []Y

	setup    Setup
	shards   *shards[W, T]
	descent  *descent[T]
	stepping bool // the gradient in hand is for a step, and so has dropout
}

// UseRows makes the engine read the caller's rows, without copying them.
func (s *store[W, X, Y, T]) UseRows(xs []X, targets []Y) {
	s.xs, s.targets = slices.Clip(xs), slices.Clip(targets)
}

// Reserve makes room for so many more rows, which AddRows then need not copy as they grow.
func (s *store[W, X, Y, T]) Reserve(rows int) error {
	s.xs, s.targets = slices.Grow(s.xs, rows), slices.Grow(s.targets, rows)
	return nil
}

// AddRows appends rows, given one after another.
func (s *store[W, X, Y, T]) AddRows(xs, targets []float64) error {
	rows := len(targets) / length[T, Y]()
	if len(xs) != rows*length[T, X]() || len(targets) != rows*length[T, Y]() {
		return fmt.Errorf("%d inputs and %d targets are not whole rows", len(xs), len(targets))
	}
	old := len(s.xs)
	s.xs, s.targets = append(s.xs, make([]X, rows)...), append(s.targets, make([]Y, rows)...)
	convert(flat[T](s.xs[old:]), xs)
	convert(flat[T](s.targets[old:]), targets)
	return nil
}

// Inputs returns the inputs of some of the engine's rows.
func (s *store[W, X, Y, T]) Inputs(rows []int) ([]float64, error) {
	if err := s.checkRows(rows); err != nil {
		return nil, err
	}
	return widen[T](gather(make([]X, len(rows)), s.xs, rows)), nil
}

func (s *store[W, X, Y, T]) checkRows(rows []int) error {
	if outside(rows, len(s.xs)) {
		return fmt.Errorf("a row number is beyond the %d rows", len(s.xs))
	}
	return nil
}

func outside(indices []int, n int) bool {
	return slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= n })
}

// Traits implements Engine.
func (s *store[W, X, Y, T]) Traits() Traits {
	_, single := any(T(0)).(float32)
	return Traits{Weights: length[T, W](), Outputs: length[T, Y](), Single: single}
}

// SetWeights implements Engine.
func (s *store[W, X, Y, T]) SetWeights(w []float64) error {
	if len(w) != length[T, W]() {
		return fmt.Errorf("got %d weights for an array of %d", len(w), length[T, W]())
	}
	convert(Values[T](s.weights), w)
	return nil
}

// Params implements Engine.
func (s *store[W, X, Y, T]) Params(p []float64) error {
	pick(p, s.trainable, s.setup.Free)
	return nil
}

// SetParams implements Engine.
func (s *store[W, X, Y, T]) SetParams(p []float64) error {
	for k, i := range s.setup.Free {
		s.trainable[i] = T(p[k])
	}
	return nil
}

// reset ends the last run, and takes the setup of the next.
func (s *store[W, X, Y, T]) reset(setup Setup) error {
	if outside(setup.Free, len(s.trainable)) {
		return errors.New("the tensors are not those of these weights")
	}
	if err := errors.Join(s.checkRows(setup.Train), s.checkRows(setup.Held), s.checkRows(setup.Among)); err != nil {
		return err
	}
	s.Close()
	s.setup = setup
	return nil
}

// Close stops the goroutines that Begin started.
func (s *store[W, X, Y, T]) Close() {
	if s.shards != nil {
		s.shards.close()
		s.shards = nil
	}
}

// moment is how long Descend takes steps.
const moment = 100 * time.Millisecond

// descend steps through batches of examples, each of so many rows. It returns in time for the caller to stop.
func (s *store[W, X, Y, T]) descend(rate float64, rowsEach int) Descent {
	d := s.descent
	s.stepping = true
	defer func() { s.stepping = false }()
	for start := time.Now(); ; {
		batch, epochEnd := d.nextBatch()
		if d.steps == 0 {
			d.findSteep(s.trainable, func() []T {
				_, g := s.shards.gradient(batch)
				return g
			})
		}
		loss, g := s.shards.gradient(batch)
		d.step(s.trainable, g, len(batch)*rowsEach, rate)
		d.loss += loss
		if epochEnd || time.Since(start) > moment {
			return Descent{d.loss, epochEnd, d.steep}
		}
	}
}

// inputWeight is what the network itself multiplies an output's loss by, for the input x.
func (s *store[W, X, Y, T]) inputWeight(x *X, output int) float64 {
	n := s.setup.WeightInputs
	if n == 0 {
		return 1
	}
	return float64(Values[T](x)[length[T, X]()-n+output%n])
}
