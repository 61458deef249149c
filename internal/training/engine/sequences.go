package engine

import (
	"errors"
	"math"
	"slices"
)

// SequenceModel is a StreamModel that was generated with "gradient_step" too. V is its StateValues.
type SequenceModel[W, S, V, X, Y, XW, YW any, T Float] interface {
	StreamModel[W, S, X, Y, XW, YW, T]
	Step(y *Y, s *S, x *X)
	StepGradient(g *W, gs *V, s *S, x *X, target *Y, gnext *V) T
}

// Sequences is a Stream that also has exact derivatives, which follow each run from its start.
type Sequences[M SequenceModel[W, S, V, X, Y, XW, YW, T], W, S, V, X, Y, XW, YW any, T Float] struct {
	*Stream[M, W, S, X, Y, XW, YW, T]
	ofRows, ofSlopes *sensitivity[W, S, V, X, Y, T] // of Jacobian and of Slopes; nil at the start
}

// BindSequences is BindStream for exact derivatives.
func BindSequences[M SequenceModel[W, S, V, X, Y, XW, YW, T], W, S, V, X, Y, XW, YW any, T Float](w M) *Sequences[M, W, S, V, X, Y, XW, YW, T] {
	return &Sequences[M, W, S, V, X, Y, XW, YW, T]{Stream: BindStream[M, W, S, X, Y, XW, YW, T](w)}
}

// Traits implements Engine.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Traits() Traits {
	traits := s.Stream.Traits()
	traits.Truncated = false
	return traits
}

// Begin implements Engine.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Begin(setup Setup) error {
	s.ofRows, s.ofSlopes = nil, nil
	switch {
	case setup.Rule != NoRule:
		return s.Stream.Begin(setup)
	case setup.RowWeights != nil || !slices.IsSorted(setup.Train) || !slices.IsSorted(setup.Held):
		return errors.New("the steps of a network with state must come in their order, and have their weights among the inputs")
	}
	return s.reset(setup)
}

// Rewind implements Served.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Rewind() error {
	s.ofSlopes = nil
	return s.Stream.Rewind()
}

// SetParams implements Engine.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) SetParams(p []float64) error {
	s.ofRows = nil
	return s.Stream.SetParams(p)
}

// Loss implements Engine.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Loss(part Part) (loss float64, err error) {
	var c cursor[S]
	back, scratch := s.newBackwards(), make([]Y, tileRows)
	for _, row := range s.setup.rows(part) {
		s.seek(&c, row, scratch)
		loss += back.differentiate(&c.state, row, &back.none)
		s.model.Step(&scratch[0], &c.state, &s.xs[row])
		c.row++
	}
	return loss, nil
}

// Gradient implements Engine, by back-propagation through each whole run. It notes the state at the start of each tile
// of rows, and runs through a tile again when it gets there.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Gradient(g []float64) (loss float64, err error) {
	clear(g)
	back, scratch, states := s.newBackwards(), make([]Y, tileRows), make([]S, tileRows)
	for rows := s.setup.Train; len(rows) > 0; {
		run := s.runOf(rows[0])
		count, _ := slices.BinarySearch(rows, run.end)
		run.end, rows = rows[count-1]+1, rows[count:]
		var tiles []cursor[S]
		var c cursor[S]
		for row := run.start; row < run.end; row += tileRows {
			s.seek(&c, row, scratch)
			tiles = append(tiles, c)
		}
		back.later = back.none
		for k := len(tiles) - 1; k >= 0; k-- {
			tile, steps := &tiles[k], min(tileRows, run.end-tiles[k].row)
			for i := range steps {
				states[i] = tile.state
				s.model.Step(&scratch[0], &tile.state, &s.xs[tile.row+i])
			}
			for i := steps - 1; i >= 0; i-- {
				loss += back.step(g, &states[i], tile.row+i)
			}
		}
	}
	return loss, nil
}

// backwards is back-propagation through a run.
type backwards[M SequenceModel[W, S, V, X, Y, XW, YW, T], W, S, V, X, Y, XW, YW any, T Float] struct {
	*Sequences[M, W, S, V, X, Y, XW, YW, T]
	// The gradients of the last call of differentiate.
	byWeights *W
	byState   V

	later, none V // the gradient of the later steps' losses by the state, and zeros
	fork        S
	filled      Y
}

func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) newBackwards() *backwards[M, W, S, V, X, Y, XW, YW, T] {
	return &backwards[M, W, S, V, X, Y, XW, YW, T]{Sequences: s, byWeights: new(W)}
}

// step goes back over a row, and adds its part of the gradient to g. It returns the row's loss.
func (b *backwards[M, W, S, V, X, Y, XW, YW, T]) step(g []float64, before *S, row int) float64 {
	add := func(sign T) {
		byWeights := Values[T](b.byWeights)
		for k, i := range b.setup.Free {
			g[k] += float64(sign * byWeights[i])
		}
	}
	loss := b.differentiate(before, row, &b.later)
	add(1)
	b.later = b.byState
	if _, counts := slices.BinarySearch(b.setup.Train, row); counts {
		return loss
	}
	// The row only leads up to others, so its own loss is taken out again.
	b.differentiate(before, row, &b.none)
	add(-1)
	addScaled(Values[T](&b.later), -1, Values[T](&b.byState))
	return 0
}

// differentiate returns the loss of a row. The output stands in for an unknown target, and so learns nothing.
func (b *backwards[M, W, S, V, X, Y, XW, YW, T]) differentiate(before *S, row int, later *V) (loss float64) {
	x, target := &b.xs[row], &b.targets[row]
	if known := Values[T](target); slices.ContainsFunc(known, isUnknown[T]) {
		b.fork, target = *before, &b.filled
		b.model.Step(target, &b.fork, x)
		for k, output := range Values[T](target) {
			if isUnknown(known[k]) {
				loss -= b.inputWeight(x, k) * b.setup.Floor.at(float64(output))
			} else {
				Values[T](target)[k] = known[k]
			}
		}
	}
	return loss + float64(b.model.StepGradient(b.byWeights, &b.byState, before, x, target, later))
}

func isUnknown[T Float](target T) bool { return math.IsNaN(float64(target)) }

// factor turns a miss in an output of a row into a residual. It is 0 where the target is not known.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) factor(row, output int) float64 {
	if isUnknown(Values[T](&s.targets[row])[output]) {
		return 0
	}
	return math.Sqrt(s.inputWeight(&s.xs[row], output)) / s.setup.Scales[output]
}

// Residuals implements Engine.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Residuals(r []float64) error {
	var c cursor[S]
	clear(r)
	scratch := make([]Y, tileRows)
	for _, row := range s.setup.Train {
		s.seek(&c, row, scratch)
		s.model.Step(&scratch[0], &c.state, &s.xs[row])
		c.row++
		target := Values[T](&s.targets[row])
		for k, y := range Values[T](&scratch[0]) {
			if !isUnknown(target[k]) {
				r[k] = (float64(y) - float64(target[k])) * s.factor(row, k)
			}
		}
		r = r[len(target):]
	}
	return nil
}

// Jacobian implements Engine. It goes on from its last call, if that ended earlier in the same run.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Jacobian(j []float64, first int) (err error) {
	if s.ofRows == nil {
		s.ofRows, err = newSensitivity[W, S, V, X, Y, T](s.model, s.setup.Free)
	}
	for rows := s.setup.Train[first:]; err == nil && len(j) > 0; rows = rows[1:] {
		at, row := s.ofRows, rows[0]
		if start := s.runOf(row).start; row < at.row || at.row <= start {
			at.restart(start)
		}
		for at.row <= row {
			at.step(&s.xs[at.row])
		}
		for k := range length[T, Y]() {
			slopes, factor := at.ofOutput(k), s.factor(row, k)
			clear(j[:len(slopes)])
			if factor != 0 {
				addScaled(j[:len(slopes)], factor, slopes)
			}
			j = j[len(slopes):]
		}
	}
	return err
}

// Slopes implements Served, for the steps that follow those of its last call.
func (s *Sequences[M, W, S, V, X, Y, XW, YW, T]) Slopes(j, xs []float64) error {
	in, err := narrow[T, X](xs)
	if err == nil && s.ofSlopes == nil {
		s.ofSlopes, err = newSensitivity[W, S, V, X, Y, T](s.model, s.setup.Free)
	}
	for i := 0; err == nil && i < len(in); i++ {
		s.ofSlopes.step(&in[i])
		for k := range length[T, Y]() {
			j = j[copy(j, s.ofSlopes.ofOutput(k)):]
		}
	}
	return err
}
