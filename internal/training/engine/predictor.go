package engine

import (
	"errors"
	"fmt"
)

// Predicting is the part of Served that needs no derivative.
type Predicting interface {
	Traits() Traits
	SetWeights(w []float64) error
	Rewind() error
	Forward(xs []float64) ([]float64, error)
}

var errOnlyPredicts = errors.New("the network was compiled to predict, and cannot be trained")

// Predictor runs a package that has nothing but its forward pass. S is its State, or empty.
type Predictor[W, S, X, Y any, T Float] struct {
	store[W, X, Y, T]
	process func(w *W, ys []Y, s *S, xs []X)
	state   S
}

// PredictStream returns the Predictor of a package with state, given its method Process.
func PredictStream[T Float, W, S, X, Y any](process func(w *W, ys []Y, s *S, xs []X)) *Predictor[W, S, X, Y, T] {
	return &Predictor[W, S, X, Y, T]{store: store[W, X, Y, T]{weights: new(W)}, process: process}
}

// PredictRows returns the Predictor of a package without state, given its method ForwardBatch.
func PredictRows[T Float, W, X, Y any](forward func(w *W, ys []Y, xs []X)) *Predictor[W, struct{}, X, Y, T] {
	return PredictStream[T](func(w *W, ys []Y, _ *struct{}, xs []X) { forward(w, ys, xs) })
}

// Rewind makes Forward start from the zero state.
func (p *Predictor[W, S, X, Y, T]) Rewind() error {
	p.state = *new(S)
	return nil
}

// Forward returns the outputs for the rows that follow those of its last call.
func (p *Predictor[W, S, X, Y, T]) Forward(xs []float64) ([]float64, error) {
	in, err := narrow[T, X](xs)
	if err != nil {
		return nil, err
	}
	out := make([]Y, len(in))
	p.process(p.weights, out, &p.state, in)
	return widen[T](out), nil
}

// Shuffle says where one column's inputs come from.
type Shuffle struct {
	Start, End int   // the column's place among the inputs
	Donors     []int // for each row, the row whose column it takes
	Restarts   []int // the ascending rows, besides the first, that start from the zero state
}

// shuffler is a Predicting that can shuffle rows of its own, which spares sending them again for each column.
type shuffler interface {
	AddRows(xs, targets []float64) error
	Shuffled(Shuffle) ([]float64, error)
}

// Shuffled returns the outputs for the rows that AddRows gave.
func (p *Predictor[W, S, X, Y, T]) Shuffled(s Shuffle) ([]float64, error) {
	if len(s.Donors) != len(p.xs) || outside(s.Donors, len(p.xs)) || outside(s.Restarts, len(p.xs)) {
		return nil, fmt.Errorf("the shuffle is not one of %d rows", len(p.xs))
	}
	column := func(row int) []T { return flat[T](p.xs[row : row+1])[s.Start:s.End] }
	fill := func(values []T) {
		for row := range p.xs {
			values = values[copy(column(row), values):]
		}
	}
	var own, donated []T
	for row, donor := range s.Donors {
		own, donated = append(own, column(row)...), append(donated, column(donor)...)
	}
	fill(donated)
	defer fill(own)
	out, first := make([]Y, len(p.xs)), 0
	for _, next := range append(s.Restarts, len(p.xs)) {
		p.process(p.weights, out[first:next], new(S), p.xs[first:next])
		first = next
	}
	return widen[T](out), nil
}
