package engine

import "errors"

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

// Shuffle says which rows to run, and where one column's inputs come from.
type Shuffle struct {
	First      int   // the number of the first row
	Donors     []int // for each row from there, the row whose column it takes
	Start, End int   // the column's place among the inputs
}

// shuffler is a Predicting that can shuffle rows of its own, which spares sending them again for each column.
type shuffler interface {
	AddRows(xs, targets []float64) error
	Shuffled(Shuffle) ([]float64, error)
}

// Shuffled is Forward for rows that AddRows gave.
func (p *Predictor[W, S, X, Y, T]) Shuffled(s Shuffle) ([]float64, error) {
	if err := p.checkRows(append([]int{s.First + len(s.Donors) - 1}, s.Donors...)); err != nil {
		return nil, err
	}
	column := func(row int) []T { return flat[T](p.xs[row : row+1])[s.Start:s.End] }
	swap := func(values []T) {
		for i := range s.Donors {
			values = values[copy(column(s.First+i), values):]
		}
	}
	var own, donated []T
	for i, donor := range s.Donors {
		own, donated = append(own, column(s.First+i)...), append(donated, column(donor)...)
	}
	swap(donated)
	defer swap(own)
	out := make([]Y, len(s.Donors))
	p.process(p.weights, out, &p.state, p.xs[s.First:][:len(out)])
	return widen[T](out), nil
}
