package engine

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// StreamModel is a pointer to the Weights of a package with state and a window.
// S is its State, and XW and YW are a window of its inputs and of its outputs.
type StreamModel[W, S, X, Y, XW, YW any, T Float] interface {
	*W
	Trainable() []T
	Process(ys []Y, s *S, xs []X)
	GradientWindow(g *W, s *S, xs *XW, targets *YW) T
}

// Stream is the Engine of a StreamModel in this process. Its rows are the steps of one run after another,
// each from the zero state, and a target of NaN is one that is not known.
//
// An epoch starts by running through the rows, to note the state at the start of each window. The windows
// are then examples like any other: they are shuffled, and a batch of them is shared among the cores.
type Stream[M StreamModel[W, S, X, Y, XW, YW, T], W, S, X, Y, XW, YW any, T Float] struct {
	store[W, X, Y, T]
	model  M
	window int
	starts []int     // the first row of each run, ascending
	cursor cursor[S] // of Predict
	state  S         // of Forward

	learning, measuring []window[S] // the windows of the epoch, and those of the last Loss
	windows             []window[S] // those of the two that examples are indices of
}

// span is a run of consecutive numbers.
type span struct{ start, end int }

func spansOf(numbers []int) (spans []span) {
	for _, i := range numbers {
		if last := len(spans) - 1; last >= 0 && spans[last].end == i {
			spans[last].end++
		} else {
			spans = append(spans, span{i, i + 1})
		}
	}
	return spans
}

// cursor is the state before a row.
type cursor[S any] struct {
	row   int
	state S
}

// window is the steps from a cursor on. They are fewer than a gradient spans if there are no more in a row.
type window[S any] struct {
	cursor[S]
	steps int
}

// BindStream is Bind for a package with state.
func BindStream[M StreamModel[W, S, X, Y, XW, YW, T], W, S, X, Y, XW, YW any, T Float](w M) *Stream[M, W, S, X, Y, XW, YW, T] {
	return &Stream[M, W, S, X, Y, XW, YW, T]{
		store: store[W, X, Y, T]{weights: w, trainable: w.Trainable()}, model: w, window: reflect.TypeFor[XW]().Len(), starts: []int{0},
	}
}

// Traits implements Engine.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Traits() Traits {
	traits := s.store.Traits()
	traits.Truncated = true
	_, traits.Dropout = any(s.model).(WindowDropper[W, S, XW, YW, T])
	return traits
}

// Rewind begins a run: the next row that is added, or given to Forward, starts from the zero state.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Rewind() error {
	s.state = *new(S)
	if len(s.xs) > s.starts[len(s.starts)-1] {
		s.starts = append(s.starts, len(s.xs))
	}
	return nil
}

// SetWeights implements Engine, and forgets the states that the old weights led to.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) SetWeights(w []float64) error {
	s.cursor, s.state = cursor[S]{}, *new(S)
	return s.store.SetWeights(w)
}

// Forward returns the outputs for the steps that follow those of its last call.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Forward(xs []float64) ([]float64, error) {
	in, err := narrow[T, X](xs)
	if err != nil {
		return nil, err
	}
	out := make([]Y, len(in))
	s.model.Process(out, &s.state, in)
	return widen[T](out), nil
}

// Predict returns the outputs for some of the engine's rows, each after those before it in its run.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Predict(rows []int) ([]float64, error) {
	if err := s.checkRows(rows); err != nil {
		return nil, err
	}
	out, scratch := make([]Y, len(rows)), make([]Y, tileRows)
	for i, row := range rows {
		s.seek(&s.cursor, row, scratch)
		s.model.Process(out[i:i+1], &s.cursor.state, s.xs[row:row+1])
		s.cursor.row++
	}
	return widen[T](out), nil
}

// seek moves c to a row, with the outputs on the way going to scratch.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) seek(c *cursor[S], row int, scratch []Y) {
	if first := s.runOf(row).start; row < c.row || c.row <= first {
		*c = cursor[S]{row: first}
	}
	for c.row < row {
		steps := min(len(scratch), row-c.row)
		s.model.Process(scratch[:steps], &c.state, s.xs[c.row:c.row+steps])
		c.row += steps
	}
}

// runOf gives the rows of the run that holds a row.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) runOf(row int) span {
	next, _ := slices.BinarySearch(s.starts, row+1)
	if next == len(s.starts) {
		return span{s.starts[next-1], len(s.xs)}
	}
	return span{s.starts[next-1], s.starts[next]}
}

// cover appends windows that span the rows, each with the state that the present weights lead to.
// They are moved earlier by shift, but take in no other row, and do not reach into the next run.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) cover(windows []window[S], rows []int, shift, spare int) []window[S] {
	var c cursor[S]
	scratch := make([]Y, tileRows)
	for _, unbroken := range spansOf(rows) {
		for start, end := unbroken.start, 0; start < unbroken.end; start = end {
			end = min(unbroken.end, s.runOf(start).end)
			steps, count := min(s.window, end-start), 1
			if end-start > s.window {
				count = (end-start+s.window-1)/s.window + spare
			}
			for i := range count {
				s.seek(&c, min(max(start+i*s.window-shift, start), end-steps), scratch)
				windows = append(windows, window[S]{c, steps})
			}
		}
	}
	return windows
}

// Begin implements Engine.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Begin(setup Setup) error {
	if err := s.reset(setup); err != nil {
		return err
	}
	if setup.Rule == NoRule || setup.RowWeights != nil {
		return errTruncated
	}
	s.learning = s.cover(nil, setup.Train, 0, 1)
	most := max(len(s.learning), len(s.cover(nil, setup.Held, 0, 0)))
	s.shards = newShards[W, T](most, s.window, func() summer[W] {
		return &windowSummer[M, W, S, X, Y, XW, YW, T]{Stream: s, one: new(W), padded: make([]X, s.window), filled: make([]Y, s.window)}
	})
	s.descent = newDescent[T](setup, count(len(s.learning)), max(1, setup.Batch/s.window))
	return nil
}

func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// perRows turns the summed loss of s.windows, which may overlap, into that of so many rows.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) perRows(loss float64, rows int) float64 {
	steps := 0
	for i := range s.windows {
		steps += s.windows[i].steps
	}
	return loss * float64(rows) / float64(max(1, steps))
}

// Loss implements Engine.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Loss(part Part) (float64, error) {
	rows := s.setup.rows(part)
	s.measuring = s.cover(s.measuring[:0], rows, 0, 0)
	s.windows = s.measuring
	return s.perRows(s.shards.loss(count(len(s.windows))), len(rows)), nil
}

// Descend implements Engine. Each epoch cuts the windows elsewhere, so that no row is always at the start of one.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Descend(rate float64) (Descent, error) {
	if s.descent.place == 0 {
		s.learning = s.cover(s.learning[:0], s.setup.Train, s.descent.random.IntN(s.window), 1)
	}
	s.windows = s.learning
	done := s.descend(rate, s.window)
	done.Loss = s.perRows(done.Loss, len(s.setup.Train))
	return done, nil
}

// A window's gradient ignores how the state at its start depends on the weights. Noisy steps can do
// with that, but a line search or a least-squares fit needs [Sequences].
var errTruncated = errors.New("the network was compiled for windows of steps, which only adam and sgd can train on, and only if their rows weigh alike")

// Gradient implements Engine.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Gradient([]float64) (float64, error) {
	return 0, errTruncated
}

// Residuals implements Engine.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Residuals([]float64) error { return errTruncated }

// Jacobian implements Engine.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Jacobian([]float64, int) error { return errTruncated }

// Slopes implements Served.
func (s *Stream[M, W, S, X, Y, XW, YW, T]) Slopes(_, _ []float64) error { return errTruncated }

// windowSummer sums over windows.
type windowSummer[M StreamModel[W, S, X, Y, XW, YW, T], W, S, X, Y, XW, YW any, T Float] struct {
	*Stream[M, W, S, X, Y, XW, YW, T]
	one     *W
	at      S
	padded  []X
	filled  []Y
	noises  [][4]T
	dropped []Y // the outputs under those
}

func (s *windowSummer[M, W, S, X, Y, XW, YW, T]) loss(examples []int) (loss float64) {
	for _, i := range examples {
		loss += s.differentiate(&s.windows[i])
	}
	return loss
}

func (s *windowSummer[M, W, S, X, Y, XW, YW, T]) gradient(sum *W, examples []int) (loss float64) {
	clear(M(sum).Trainable())
	for _, i := range examples {
		loss += s.differentiate(&s.windows[i])
		addScaled(M(sum).Trainable(), 1, M(s.one).Trainable())
	}
	return loss
}

// differentiate puts the gradient of a window in s.one. The output stands in for an unknown target, and so learns nothing.
// A short window is padded with steps that repeat its last input, and have no target.
func (s *windowSummer[M, W, S, X, Y, XW, YW, T]) differentiate(w *window[S]) (loss float64) {
	xs, targets := s.xs[w.row:][:w.steps], s.targets[w.row:][:w.steps]
	if w.steps < s.window {
		for i := copy(s.padded, xs); i < s.window; i++ {
			s.padded[i] = xs[w.steps-1]
		}
		xs = s.padded
	}
	if known := flat[T](targets); w.steps < s.window || slices.ContainsFunc(known, isUnknown[T]) {
		if _, dropping := s.drop(w, xs, s.filled); dropping {
			copy(s.filled, s.dropped)
		} else {
			s.at = w.state
			s.model.Process(s.filled, &s.at, xs)
		}
		filled := flat[T](s.filled)
		for i, output := range filled {
			if i >= len(known) || isUnknown(known[i]) {
				loss -= s.inputWeight(&xs[i/length[T, Y]()], 0) * s.setup.Floor.at(float64(output))
			} else {
				filled[i] = known[i]
			}
		}
		targets = s.filled
	}
	if dropped, dropping := s.drop(w, xs, targets); dropping {
		return loss + dropped
	}
	s.at = w.state
	return loss + float64(s.model.GradientWindow(s.one, &s.at, (*XW)(unsafe.Pointer(&xs[0])), (*YW)(unsafe.Pointer(&targets[0]))))
}

// at is the part of the floor that is due to one output.
func (f Floor) at(y float64) float64 {
	switch {
	case f == BinaryEntropy:
		return Entropy.at(y) + Entropy.at(1-y)
	case f == Entropy && y > 0:
		return -y * math.Log(y)
	}
	return 0
}
