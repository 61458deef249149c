package engine

import (
	"errors"
	"math"
	"slices"
)

var (
	errNotSquares = errors.New(`a least-squares fit needs the loss "sse": use that, or another optimizer`)
	errNotFinite  = errors.New("the output is not finite at the starting weights: choose others, at which the model is defined for every row")
)

// Residuals implements Engine.
func (l *Local[M, W, X, Y, T]) Residuals(r []float64) error {
	model, ok := any(l.w).(forwarder[X, Y])
	if !ok {
		return notGenerated("forward")
	}
	if err := l.prepareSquares(); err != nil {
		return err
	}
	s := l.squares
	for rows := l.setup.Train; len(rows) > 0; {
		tile := rows[:min(len(s.xs), len(rows))]
		rows = rows[len(tile):]
		model.ForwardBatch(s.ys[:len(tile)], gather(s.xs, l.xs, tile))
		for i, row := range tile {
			target := Values[T](&l.targets[row])
			for k, y := range Values[T](&s.ys[i]) {
				r[k] = (float64(y) - float64(target[k])) * s.factors[k]
			}
			r = r[len(target):]
		}
	}
	return nil
}

// Jacobian implements Engine.
func (l *Local[M, W, X, Y, T]) Jacobian(j []float64) error {
	model, ok := any(l.w).(differentiator[W, X, Y])
	if !ok {
		return notGenerated("jacobian_w")
	}
	if err := l.prepareSquares(); err != nil {
		return err
	}
	s, free := l.squares, l.setup.Free
	for _, row := range l.setup.Train {
		model.JacobianW(s.jacobian, &s.ys[0], &l.xs[row])
		for k, factor := range s.factors {
			slopes := M(&s.jacobian[k]).Trainable()
			for column, i := range free {
				j[column] = float64(slopes[i]) * factor
			}
			j = j[len(free):]
		}
	}
	return nil
}

// squares is what Residuals and Jacobian need.
type squares[W, X, Y any] struct {
	factors  []float64 // the loss is ½ Σ (factor · (output − target))²
	xs       []X
	ys       []Y
	jacobian []W
}

// prepareSquares finds the factors. Outputs come in the user's units while the loss sees them
// standardised, and Tensors does not say which output a scale belongs to, so it asks the loss itself:
// a miss of d in one output costs ½ (factor · d)². That also tells a sum of squares from other losses.
func (l *Local[M, W, X, Y, T]) prepareSquares() error {
	if l.squares != nil {
		return nil
	}
	model, ok := any(l.w).(forwarder[X, Y])
	if !ok {
		return notGenerated("forward")
	}
	s := &squares[W, X, Y]{
		factors:  make([]float64, length[T, Y]()),
		xs:       make([]X, tileRows),
		ys:       make([]Y, tileRows),
		jacobian: make([]W, length[T, Y]()),
	}
	x := gather(s.xs, l.xs, l.setup.Train[:1])
	model.ForwardBatch(s.ys[:1], x)
	y := Values[T](&s.ys[0])
	if slices.ContainsFunc(y, func(v T) bool { return !(math.Abs(float64(v)) <= math.MaxFloat64) }) {
		return errNotFinite
	}
	for k := range s.factors {
		factor := func(miss float64) float64 {
			target := s.ys[0]
			moved := &Values[T](&target)[k]
			*moved += T(miss)
			return math.Sqrt(2*float64(l.w.Loss(&x[0], &target))) / math.Abs(float64(*moved)-float64(y[k]))
		}
		// The miss must dwarf the rounding of the output, and that of the others on the loss's scale.
		miss := 16 * (1 + math.Abs(float64(y[k])))
		miss = max(miss, 16/factor(miss))
		s.factors[k] = factor(miss)
		if !(math.Abs(factor(-1000*miss)/s.factors[k]-1) < 1e-3) {
			return errNotSquares
		}
	}
	l.squares = s
	return nil
}
