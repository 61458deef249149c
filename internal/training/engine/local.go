package engine

import (
	"cmp"
	"fmt"
	"slices"
)

// Model is a pointer to the Weights of a package without state, generated with "gradient".
type Model[W, X, Y any, T Float] interface {
	*W
	Trainable() []T
	Loss(x *X, target *Y) T
	GradientBatch(g *W, xs []X, targets []Y) T
}

// The methods that only some uses need.
type (
	forwarder[X, Y any] interface {
		ForwardBatch(ys []Y, xs []X)
	}
	differentiator[W, X, Y any] interface {
		JacobianW(j []W, y *Y, x *X)
	}
)

func notGenerated(product string) error {
	return fmt.Errorf("the package was generated without %q: add it to the description's generate list", product)
}

// tileRows is the most rows that are gathered for one call of the package.
const tileRows = 256

// Local is the Engine of a Model in this process.
type Local[M Model[W, X, Y, T], W, X, Y any, T Float] struct {
	store[W, X, Y, T]
	model M
}

// Bind returns an engine that works on w in place, and has no rows yet. It must be closed.
func Bind[M Model[W, X, Y, T], W, X, Y any, T Float](w M) *Local[M, W, X, Y, T] {
	return &Local[M, W, X, Y, T]{store[W, X, Y, T]{weights: w, trainable: w.Trainable()}, w}
}

// Traits implements Engine.
func (l *Local[M, W, X, Y, T]) Traits() Traits {
	traits := l.store.Traits()
	_, traits.Dropout = any(l.model).(RowDropper[W, X, Y, T])
	return traits
}

// Rewind implements Served. There is no state to forget.
func (l *Local[M, W, X, Y, T]) Rewind() error { return nil }

// Forward returns the outputs for rows of inputs, given one after another.
func (l *Local[M, W, X, Y, T]) Forward(xs []float64) ([]float64, error) {
	in, err := narrow[T, X](xs)
	if err != nil {
		return nil, err
	}
	return l.forward(in)
}

// Predict returns the outputs for some of the engine's rows.
func (l *Local[M, W, X, Y, T]) Predict(rows []int) ([]float64, error) {
	if err := l.checkRows(rows); err != nil {
		return nil, err
	}
	all, buffer := make([]float64, 0, len(rows)*length[T, Y]()), make([]X, min(tileRows, len(rows)))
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
	model, ok := any(l.model).(forwarder[X, Y])
	if !ok {
		return nil, notGenerated("forward")
	}
	out := make([]Y, len(in))
	model.ForwardBatch(out, in)
	return widen[T](out), nil
}

// Begin implements Engine.
func (l *Local[M, W, X, Y, T]) Begin(setup Setup) error {
	if err := l.reset(setup); err != nil {
		return err
	}
	l.shards = newShards[W, T](max(len(setup.Train), len(setup.Held)), 1, func() summer[W] { return &rowSummer[M, W, X, Y, T]{Local: l} })
	l.descent = newDescent[T](setup, setup.Train, setup.Batch)
	return nil
}

// Loss implements Engine.
func (l *Local[M, W, X, Y, T]) Loss(part Part) (float64, error) {
	return l.shards.loss(l.setup.rows(part)), nil
}

// Gradient implements Engine.
func (l *Local[M, W, X, Y, T]) Gradient(g []float64) (float64, error) {
	loss, sum := l.shards.gradient(l.setup.Train)
	pick(g, sum, l.setup.Free)
	return loss, nil
}

// Descend implements Engine.
func (l *Local[M, W, X, Y, T]) Descend(rate float64) (Descent, error) { return l.descend(rate, 1), nil }

func (l *Local[M, W, X, Y, T]) weightOf(row int) float64 {
	if l.setup.RowWeights == nil {
		return 1
	}
	return l.setup.RowWeights[row]
}

// rowSummer sums over rows. Its scratch is made on first use: small batches never touch most shards.
type rowSummer[M Model[W, X, Y, T], W, X, Y any, T Float] struct {
	*Local[M, W, X, Y, T]
	tileXs      []X
	tileTargets []Y
	tile        *W
	sorted      []int
	noises      [][4]T
}

func (s *rowSummer[M, W, X, Y, T]) loss(rows []int) (loss float64) {
	for _, row := range rows {
		loss += s.weightOf(row) * float64(s.model.Loss(&s.xs[row], &s.targets[row]))
	}
	return loss
}

// gradient calls the package for a tile of rows of equal weight at a time.
func (s *rowSummer[M, W, X, Y, T]) gradient(sum *W, rows []int) (loss float64) {
	if size := min(tileRows, len(rows)); len(s.tileXs) < size {
		s.tileXs, s.tileTargets = make([]X, size), make([]Y, size)
	}
	if s.setup.RowWeights != nil {
		s.sorted = append(s.sorted[:0], rows...)
		rows = s.sorted
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(s.weightOf(a), s.weightOf(b)) })
	}
	for first := true; len(rows) > 0; first = false {
		weight, size := s.weightOf(rows[0]), 1
		for size < min(tileRows, len(rows)) && s.weightOf(rows[size]) == weight {
			size++
		}
		tile := rows[:size]
		rows = rows[size:]
		if first && weight == 1 {
			loss = s.tileGradient(sum, tile)
			continue
		}
		if first {
			clear(M(sum).Trainable())
		}
		if s.tile == nil {
			s.tile = new(W)
		}
		loss += weight * s.tileGradient(s.tile, tile)
		addScaled(M(sum).Trainable(), T(weight), M(s.tile).Trainable())
	}
	return loss
}

func (s *rowSummer[M, W, X, Y, T]) tileGradient(g *W, rows []int) (loss float64) {
	xs, targets := gather(s.tileXs, s.xs, rows), gather(s.tileTargets, s.targets, rows)
	dropper, drops := any(s.model).(RowDropper[W, X, Y, T])
	if !drops || !s.stepping {
		return float64(s.model.GradientBatch(g, xs, targets))
	}
	s.noises = s.noises[:0]
	for _, row := range rows {
		s.noises = append(s.noises, s.noiseOf(row))
	}
	return float64(dropper.DropoutGradientBatch(g, xs, targets, s.noises))
}
