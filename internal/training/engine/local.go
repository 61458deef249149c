package engine

import (
	"errors"
	"fmt"
	"slices"
)

// Local is the Engine of a generated package in this process.
type Local[M Model[W, X, Y, T], W, X, Y any, T Float] struct {
	w       M
	xs      []X
	targets []Y

	setup   Setup
	spans   []span // setup.Free, in runs
	shards  *shards[M, W, X, Y, T]
	descent *descent[T]
	squares *squares[W, X, Y] // made when first needed
}

// Bind returns an engine that works on w in place, and has no rows yet. It must be closed.
func Bind[M Model[W, X, Y, T], W, X, Y any, T Float](w M) *Local[M, W, X, Y, T] {
	return &Local[M, W, X, Y, T]{w: w}
}

// UseRows makes the engine read the caller's rows, without copying them.
func (l *Local[M, W, X, Y, T]) UseRows(xs []X, targets []Y) {
	l.xs, l.targets = slices.Clip(xs), slices.Clip(targets)
}

// Reserve makes room for so many more rows, which AddRows then need not copy as they grow.
func (l *Local[M, W, X, Y, T]) Reserve(rows int) error {
	l.xs, l.targets = slices.Grow(l.xs, rows), slices.Grow(l.targets, rows)
	return nil
}

// AddRows appends rows, given one after another.
func (l *Local[M, W, X, Y, T]) AddRows(xs, targets []float64) error {
	rows := len(targets) / length[T, Y]()
	if len(xs) != rows*length[T, X]() || len(targets) != rows*length[T, Y]() {
		return fmt.Errorf("%d inputs and %d targets are not whole rows", len(xs), len(targets))
	}
	old := len(l.xs)
	l.xs, l.targets = append(l.xs, make([]X, rows)...), append(l.targets, make([]Y, rows)...)
	convert(flat[T](l.xs[old:]), xs)
	convert(flat[T](l.targets[old:]), targets)
	return nil
}

// Forward returns the outputs for rows of inputs, given one after another.
func (l *Local[M, W, X, Y, T]) Forward(xs []float64) ([]float64, error) {
	if len(xs)%length[T, X]() != 0 {
		return nil, fmt.Errorf("%d inputs are not whole rows", len(xs))
	}
	in := make([]X, len(xs)/length[T, X]())
	convert(flat[T](in), xs)
	return l.forward(in)
}

// Predict returns the outputs for some of the engine's rows.
func (l *Local[M, W, X, Y, T]) Predict(rows []int) ([]float64, error) {
	if outside(rows, len(l.xs)) {
		return nil, fmt.Errorf("a row number is beyond the %d rows", len(l.xs))
	}
	all, buffer := make([]float64, 0, len(rows)*length[T, Y]()), make([]X, tileRows)
	for start := 0; start < len(rows); start += tileRows {
		ys, err := l.forward(gather(buffer, l.xs, rows[start:min(start+tileRows, len(rows))]))
		if err != nil {
			return nil, err
		}
		all = append(all, ys...)
	}
	return all, nil
}

func (l *Local[M, W, X, Y, T]) forward(in []X) ([]float64, error) {
	model, ok := any(l.w).(forwarder[X, Y])
	if !ok {
		return nil, notGenerated("forward")
	}
	out := make([]Y, len(in))
	model.ForwardBatch(out, in)
	ys := make([]float64, len(flat[T](out)))
	convert(ys, flat[T](out))
	return ys, nil
}

func notGenerated(product string) error {
	return fmt.Errorf("the package was generated without %q: add it to the description's generate list", product)
}

// SetWeights implements Engine.
func (l *Local[M, W, X, Y, T]) SetWeights(w []float64) error {
	if len(w) != length[T, W]() {
		return fmt.Errorf("got %d weights for an array of %d", len(w), length[T, W]())
	}
	convert(Values[T]((*W)(l.w)), w)
	return nil
}

// Begin implements Engine.
func (l *Local[M, W, X, Y, T]) Begin(setup Setup) error {
	if outside(setup.Free, len(l.w.Trainable())) {
		return errors.New("the tensors are not those of these weights")
	}
	if outside(setup.Train, len(l.xs)) || outside(setup.Held, len(l.xs)) {
		return fmt.Errorf("a row number is beyond the %d rows", len(l.xs))
	}
	l.Close()
	l.setup, l.spans, l.squares = setup, spansOf(setup.Free), nil
	l.shards = newShards(l)
	l.descent = newDescent[T](setup)
	return nil
}

func outside(indices []int, n int) bool {
	return slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= n })
}

// Close stops the goroutines that Begin started.
func (l *Local[M, W, X, Y, T]) Close() {
	if l.shards != nil {
		l.shards.close()
		l.shards = nil
	}
}

// Params implements Engine.
func (l *Local[M, W, X, Y, T]) Params(p []float64) error {
	pick(p, l.w.Trainable(), l.setup.Free)
	return nil
}

// SetParams implements Engine.
func (l *Local[M, W, X, Y, T]) SetParams(p []float64) error {
	w := l.w.Trainable()
	for k, i := range l.setup.Free {
		w[i] = T(p[k])
	}
	return nil
}

// Outputs implements Engine.
func (l *Local[M, W, X, Y, T]) Outputs() (int, error) { return length[T, Y](), nil }

// Loss implements Engine.
func (l *Local[M, W, X, Y, T]) Loss(part Part) (float64, error) {
	if part == Held {
		return l.shards.loss(l.setup.Held), nil
	}
	return l.shards.loss(l.setup.Train), nil
}

// Gradient implements Engine.
func (l *Local[M, W, X, Y, T]) Gradient(g []float64) (float64, error) {
	loss, sum := l.shards.gradient(l.setup.Train)
	pick(g, sum, l.setup.Free)
	return loss, nil
}

// Descend implements Engine.
func (l *Local[M, W, X, Y, T]) Descend(rate float64) (Descent, error) {
	// A call does a fraction of a second's work, so that the caller can stop in the middle of a long epoch.
	const weightRowsPerCall = 1 << 28
	var done Descent
	w := l.w.Trainable()
	for work := int64(0); work < weightRowsPerCall && !done.EpochEnd; {
		var rows []int
		rows, done.EpochEnd = l.descent.nextBatch()
		loss, g := l.shards.gradient(rows)
		l.descent.step(w, g, l.spans, len(rows), rate)
		done.Loss += loss
		work += int64(len(w)+overheadWeights) * int64(len(rows)+rowsPerUpdate)
	}
	return done, nil
}

// Rough costs: any row takes as long as this many weights more, and an update as long as this many rows.
const (
	overheadWeights = 256
	rowsPerUpdate   = 32
)
