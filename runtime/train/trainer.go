package train

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Trainer takes one step at a time, and keeps the optimizer's running means from each to the next.
// It is for learning from rows as they arrive, and for loops of one's own. Its steps allocate nothing.
// Only one goroutine may use it, and nothing else may use the weights during a step.
type Trainer[W any, T float32 | float64] struct {
	// LearningRate is that of the next step. Only the caller changes it.
	LearningRate float64

	weights, gradient *W
	optimizer         *engine.Optimizer[T]
	decay             float64
	seed              uint64
	noises            [][4]T
	before            []T // the state at the start of a window
	outputs           any // room for those of a window
}

// TrainerOptions says how a [Trainer] steps. The zero value is [Adam].
type TrainerOptions struct {
	// Optimizer is [Adam] or [SGD].
	Optimizer Optimizer
	// LearningRate and Momentum are as in [Options], with the same defaults.
	LearningRate, Momentum float64
	// WeightDecay times each weight is added to its mean gradient.
	WeightDecay float64
	// Seed decides what the nodes with dropout drop.
	Seed uint64
}

// ErrNotFinite is the error of a step that was not taken, since its loss is NaN or infinite.
var ErrNotFinite = errors.New("the loss is not finite, so no step was taken; look for NaN or huge values in the rows, or lower the learning rate")

// NewTrainer prepares to train w in place. w is the *Weights of any generated package, and tensors its Tensors.
// Frozen weights stay as they are, and so do the present zeros of a sparse node; a bounded parameter stays within its bounds.
func NewTrainer[M interface {
	*W
	Trainable() []T
}, N Tensor, W any, T float32 | float64](w M, tensors []N, options TrainerOptions) (*Trainer[W, T], error) {
	layout := layoutOf(tensors)
	free := fit.Free(layout, appendValues[T](nil, (*W)(w)))
	o := fit.Options{Optimizer: fit.Optimizer(options.Optimizer), LearningRate: options.LearningRate, Momentum: options.Momentum}
	if err := o.Check(); err != nil {
		return nil, err
	}
	o = o.WithDefaults(1, len(free))
	switch {
	case o.Optimizer.Rule() == engine.NoRule:
		return nil, fmt.Errorf("%s needs all rows at once; call Fit, or take adam or sgd", o.Optimizer)
	case !(options.WeightDecay >= 0) || math.IsInf(options.WeightDecay, 0):
		return nil, fmt.Errorf("the weight decay is %v; it must be at least 0", options.WeightDecay)
	case len(free) == 0:
		return nil, fit.ErrAllFrozen
	case free[len(free)-1] >= len(w.Trainable()):
		return nil, errors.New("the tensors are not those of these weights")
	}
	bounds := slices.DeleteFunc(boundsOf(w, layout), func(b engine.Bound) bool { return !slices.Contains(free, b.Index) })
	return &Trainer[W, T]{
		LearningRate: o.LearningRate, weights: w, gradient: new(W), decay: options.WeightDecay, seed: options.Seed,
		optimizer: engine.NewOptimizer[T](o.Optimizer.Rule(), free, bounds, o.Momentum),
	}, nil
}

// Step moves the weights down the mean gradient of some rows, given its sum g, as Gradient, GradientBatch or VJP leave it.
// It may change g. Without rows it does nothing.
func (t *Trainer[W, T]) Step(g *W, rows int) {
	if rows > 0 {
		t.optimizer.Step(engine.Values[T](t.weights), engine.Values[T](g), 1/float64(rows), t.decay, t.LearningRate)
	}
}

// Noise gives that of some rows in the next step, for the DropoutGradient methods of a package with dropout.
// The next call overwrites it.
func (t *Trainer[W, T]) Noise(rows int) [][4]T {
	t.noises = t.noises[:0]
	for row := range rows {
		t.noises = append(t.noises, engine.Noise[T](t.seed, t.optimizer.Steps(), row))
	}
	return t.noises
}

// Learn takes one step on some rows, or on one, with dropout where the description has it, and returns their mean loss before it.
// After an error, such as [ErrNotFinite], the weights are as they were.
func Learn[M Model[W, X, Y, T], W, X, Y any, T float32 | float64](t *Trainer[W, T], xs []X, targets []Y) (loss float64, err error) {
	if len(xs) != len(targets) || len(xs) == 0 {
		return 0, fmt.Errorf("there are %d inputs and %d targets; give at least one, and as many of each", len(xs), len(targets))
	}
	if dropper, ok := any(t.weights).(engine.RowDropper[W, X, Y, T]); ok {
		return t.stepIfFinite(dropper.DropoutGradientBatch(t.gradient, xs, targets, t.Noise(len(xs))), len(xs))
	}
	return t.stepIfFinite(M(t.weights).GradientBatch(t.gradient, xs, targets), len(xs))
}

// LearnWindow is [Learn] for a package with state. It takes one step on the window of rows that follows s, and advances s.
// After an error s, too, is as it was.
func LearnWindow[M interface {
	*W
	GradientWindow(g *W, s *S, xs *XW, targets *YW) T
}, W, S, XW, YW any, T float32 | float64](t *Trainer[W, T], s *S, xs *XW, targets *YW) (loss float64, err error) {
	state := engine.Values[T](s)
	t.before = append(t.before[:0], state...)
	rows := reflect.TypeFor[XW]().Len()
	if dropper, ok := any(t.weights).(engine.WindowDropper[W, S, XW, YW, T]); ok {
		if _, made := t.outputs.(*YW); !made {
			t.outputs = new(YW)
		}
		loss, err = t.stepIfFinite(dropper.DropoutGradientWindow(t.gradient, t.outputs.(*YW), s, xs, targets, t.Noise(rows)), rows)
	} else {
		loss, err = t.stepIfFinite(M(t.weights).GradientWindow(t.gradient, s, xs, targets), rows)
	}
	if err != nil {
		copy(state, t.before)
	}
	return loss, err
}

func (t *Trainer[W, T]) stepIfFinite(sum T, rows int) (float64, error) {
	loss := float64(sum) / float64(rows)
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return loss, ErrNotFinite
	}
	t.Step(t.gradient, rows)
	return loss, nil
}

// MarshalBinary gives the running means and the count of steps. Keep them beside the weights to go on later.
// They suit only the same generated package, whose layout of weights they have.
func (t *Trainer[W, T]) MarshalBinary() ([]byte, error) { return t.optimizer.MarshalBinary() }

// UnmarshalBinary makes a new trainer go on as the one would that gave the data.
func (t *Trainer[W, T]) UnmarshalBinary(data []byte) error { return t.optimizer.UnmarshalBinary(data) }
