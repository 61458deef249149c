// Package fit trains a network that an engine runs. It holds the optimizers' outer loops,
// early stopping and the statistics of a least-squares fit.
package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// Stop is the reason why a run ended.
type Stop string

// The reasons. The empty one means to go on.
const (
	EpochLimit    Stop = "reached the limit of epochs"
	GoalReached   Stop = "reached the goal"
	Converged     Stop = "converged"
	Stalled       Stop = "found no better step, though this may not be a minimum"
	NoImprovement Stop = "the validation loss stopped falling"
	Cancelled     Stop = "cancelled"
)

func (s Stop) String() string { return string(s) }

// ErrAllFrozen is the error for a network that cannot learn.
var ErrAllFrozen = errors.New("there is nothing to train: the network has no weights but frozen ones")

// Result describes a run, and the weights that it kept.
type Result struct {
	Stop                 Stop
	Epochs, BestEpoch    int           // BestEpoch is 0 if nothing beat the starting weights
	Loss, ValidationLoss float64       // means over rows, without the penalty
	OnBound              []int         // the positions in Problem.Free of the parameters that lie on a bound
	LeastSquares         *LeastSquares // for LM only, and not if it was cancelled
}

// method is an optimizer under way.
type method interface {
	// epoch improves the engine's parameters and copies them to run.params. It returns the summed
	// loss of the training rows, or the reason why it took no whole step.
	epoch(ctx context.Context) (loss float64, stop Stop, err error)
}

// run is the state that all methods share.
type run struct {
	Problem
	Options
	engine       engine.Engine
	params, best []float64
	box          box
	bestScore    float64
	result       Result
	history      []Progress // for checkpoints

	// Means over the training rows:
	startLoss, lastLoss            float64
	startObjective, leastObjective float64
}

// Run trains, and leaves the best weights both in p.Weights and in the engine: those with the least
// validation loss or, without held rows, the least objective. It does so too when ctx is cancelled,
// which is no error, and when training diverges, which is.
func Run(ctx context.Context, e engine.Engine, p Problem, o Options) (Result, error) {
	if err := o.Check(); err != nil {
		return Result{}, err
	}
	if len(p.Train) == 0 {
		return Result{}, errors.New("there are no rows to train on")
	}
	if len(p.Free) == 0 {
		return Result{}, ErrAllFrozen
	}
	if o.monotone() && e.Traits().Dropout {
		return Result{}, fmt.Errorf("%s needs a loss that stays the same from step to step, and dropout changes it; train by adam or sgd, or remove dropout", o.Optimizer)
	}
	r := &run{Problem: p, Options: o.WithDefaults(len(p.Train), len(p.Free)), engine: e}
	err := r.train(ctx)
	if ctx.Err() != nil && (err != nil || r.result.Stop == "") && !errors.Is(err, ErrDiverged) {
		r.result.Stop, err = Cancelled, nil // a worker ends with ctx, which fails the call in hand
	}
	return r.result, err
}

func (r *run) train(ctx context.Context) error {
	if err := r.begin(); err != nil {
		return err
	}
	m, err := r.method(ctx)
	if err != nil {
		return err
	}
	if err := r.resume(m); err != nil {
		return err
	}
	if err := cmp.Or(r.loop(ctx, m), r.restoreBest()); err != nil {
		return err
	}
	r.result.OnBound = r.box.touched(r.best)
	switch stop := r.result.Stop; {
	case stop != Converged && stop != Stalled:
	case len(r.Held) > 0 && r.stalled() > 0:
		r.result.Stop = NoImprovement // the weights that are kept are not those at which it stood still
	case r.Optimizer == Adam:
		r.result.Stop, err = r.confirm(ctx)
	}
	if lm, ok := m.(*levenbergMarquardt); ok && r.result.Stop != Cancelled {
		r.result.LeastSquares, err = lm.statistics(ctx)
	}
	return err
}

// monotone reports whether the optimizer never goes uphill.
func (o Options) monotone() bool { return o.Optimizer == LBFGS || o.Optimizer == LM }

// epsilon is the relative spacing of the network's numbers.
func (r *run) epsilon() float64 {
	if r.engine.Traits().Single {
		return 0x1p-23
	}
	return 0x1p-52
}

// round gives the value that a weight will have in the network.
func (r *run) round(x float64) float64 {
	if r.engine.Traits().Single {
		return float64(float32(x))
	}
	return x
}

// load gives the engine the problem and the starting weights.
func (r *run) load() error {
	var bounds []engine.Bound
	for _, k := range r.box.positions() {
		bounds = append(bounds, r.box[k])
	}
	if err := r.engine.SetWeights(r.Weights); err != nil {
		return err
	}
	err := r.engine.Begin(engine.Setup{
		Free: r.Free, Train: r.Train, Held: r.Held, Among: r.Among,
		Bounds: bounds, RowWeights: r.RowWeights, WeightInputs: r.WeightInputs, Scales: r.Scales, Floor: r.Floor,
		Rule: r.Optimizer.Rule(), Batch: r.Batch, Momentum: r.Momentum, Seed: r.Seed,
		ErrorShare: r.Lambda, Penalty: 1 - r.Lambda,
	})
	if err != nil {
		return err
	}
	r.params = make([]float64, len(r.Free))
	return r.engine.Params(r.params)
}

func (r *run) begin() error {
	r.confine()
	if err := r.load(); err != nil {
		return err
	}
	opened, err := r.openBounds()
	if err == nil && opened {
		err = r.load()
	}
	if err != nil {
		return err
	}
	if err := r.measure(); err != nil {
		return err
	}
	if !finite(r.result.Loss + r.result.ValidationLoss) {
		return errors.New("the loss is not finite at the starting weights: look for NaN or huge values in the data, " +
			"and start a formula's parameters where it is defined for every row")
	}
	r.startLoss, r.best = r.result.Loss, slices.Clone(r.params)
	r.startObjective = r.meanObjective(r.startLoss, r.params)
	r.lastLoss, r.leastObjective = r.startLoss, r.startObjective
	r.bestScore, err = r.score(r.result.Loss, r.result.ValidationLoss)
	if len(r.Held) == 0 && r.engine.Traits().Dropout { // no loss with dropout could compete
		r.bestScore = math.Inf(1)
	}
	return err
}

func (r *run) method(ctx context.Context) (method, error) {
	switch r.Optimizer {
	case LBFGS:
		l := newLBFGS(r)
		return l, l.restart(ctx)
	case LM:
		return newLevenbergMarquardt(r)
	}
	steps := &firstOrder{run: r, rate: r.LearningRate}
	if r.Optimizer == Adam && len(r.Held) > 0 {
		return newAveraged(r, steps), nil
	}
	return steps, nil
}

func (r *run) loop(ctx context.Context, m method) error {
	for r.result.Stop == "" {
		if ctx.Err() != nil {
			r.result.Stop = Cancelled
			break
		}
		sum, stop, err := m.epoch(ctx)
		if err != nil {
			return err
		}
		if stop != "" {
			r.result.Stop = stop
			break
		}
		r.result.Epochs++
		now := Progress{Epoch: r.result.Epochs, Loss: sum / float64(len(r.Train))}
		now.ValidationLoss, err = r.meanLoss(engine.Held)
		if err != nil {
			return err
		}
		r.result.Stop, err = r.judge(now)
		if err != nil {
			return err
		}
		if r.Progress != nil {
			r.Progress(now)
		}
		if r.result.Stop == "" {
			if err := r.checkpoint(m, now); err != nil {
				return err
			}
		}
	}
	if r.result.Stop == Cancelled || r.result.Stop == GoalReached {
		return nil
	}
	if r.engine.Traits().Dropout {
		return r.endWithDropout()
	}
	if err := r.checkEnd(r.lastLoss); err != nil {
		return err
	}
	return r.preferLast()
}

func (r *run) meanLoss(part engine.Part) (float64, error) {
	rows := len(r.Train)
	if part == engine.Held {
		rows = len(r.Held)
	}
	if rows == 0 {
		return 0, nil
	}
	sum, err := r.engine.Loss(part)
	return sum / float64(rows), err
}

// measure puts the losses of the engine's parameters in the result.
func (r *run) measure() error {
	loss, errTrain := r.meanLoss(engine.Train)
	validationLoss, errHeld := r.meanLoss(engine.Held)
	if err := cmp.Or(errTrain, errHeld); err != nil {
		return err
	}
	r.result.Loss, r.result.ValidationLoss = loss, validationLoss
	return nil
}

func (r *run) restoreBest() error {
	copy(r.params, r.best)
	for k, i := range r.Free {
		r.Weights[i] = r.best[k]
	}
	if err := r.engine.SetParams(r.best); err != nil {
		return err
	}
	if err := r.measure(); err != nil {
		return err
	}
	return r.checkGrowth(r.result.Loss) // the last step of the best epoch may have been the one that blew up
}
