package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// Optimizer names a method, as the [train] table spells it.
type Optimizer string

// The optimizers.
const (
	Adam  Optimizer = "adam"
	SGD   Optimizer = "sgd"
	LBFGS Optimizer = "lbfgs"
	LM    Optimizer = "lm"
)

// Rule is the update that an engine makes for o, if it makes any.
func (o Optimizer) Rule() engine.Rule {
	return map[Optimizer]engine.Rule{Adam: engine.Adam, SGD: engine.DeltaRule}[o]
}

// Options says how to train. A zero field takes a default that suits the problem's size.
type Options struct {
	Optimizer    Optimizer
	Epochs       int // at most
	Batch        int
	LearningRate float64
	Momentum     float64 // for SGD; the default is none
	Goal         float64 // stop at this mean loss of a training row
	Lambda       float64 // minimise Lambda·Σ loss + (1 − Lambda)·Σw²
	Patience     int     // stop after this many epochs without a better validation loss
	Seed         uint64
	Progress     func(Progress) // called after each epoch
	Checkpoints  Checkpoints    // nil for none

	blockEntries int // for tests, in place of the constant
}

// Progress is the state after an epoch. Losses are means over rows, without the penalty.
type Progress struct {
	Epoch          int
	Loss           float64 // Adam and SGD may gather it during the epoch
	ValidationLoss float64 // zero without held rows
}

// Check refuses the values that make no sense.
func (o Options) Check() error {
	var faults []error
	require := func(ok bool, name string, value any, want string) {
		if !ok {
			faults = append(faults, fmt.Errorf("%s is %v; it must be %s", name, value, want))
		}
	}
	switch o.Optimizer {
	case "", Adam, SGD, LBFGS, LM:
	default:
		require(false, "the optimizer", o.Optimizer, "adam, sgd, lbfgs or lm")
	}
	require(o.Epochs >= 0, "the number of epochs", o.Epochs, "positive")
	require(o.Batch >= 0, "the batch size", o.Batch, "positive")
	require(o.Patience >= 0, "the patience", o.Patience, "positive")
	require(o.LearningRate >= 0 && finite(o.LearningRate), "the learning rate", o.LearningRate, "positive")
	require(o.Momentum >= 0 && o.Momentum < 1, "the momentum", o.Momentum, "at least 0 and below 1")
	require(o.Lambda >= 0 && o.Lambda <= 1, "lambda", o.Lambda, "above 0 and at most 1")
	require(finite(o.Goal), "the goal", o.Goal, "a number")
	return errors.Join(faults...)
}

// LargestUsualBatch is the most rows in a step, unless more are asked for.
const LargestUsualBatch = 256

// WithDefaults fills the zero fields, for a number of training rows and of parameters.
func (o Options) WithDefaults(rows, params int) Options {
	o.Optimizer = cmp.Or(o.Optimizer, Adam)
	o.Epochs = cmp.Or(o.Epochs, 500)
	o.Lambda = cmp.Or(o.Lambda, 1)
	// An update costs as much as the gradient of a few dozen rows, so larger tables take larger batches.
	o.Batch = min(rows, cmp.Or(o.Batch, min(max(rows/32, 16), LargestUsualBatch)))
	switch o.Optimizer {
	case Adam:
		// Adam moves every weight by about the rate, so a larger network needs a smaller one.
		o.LearningRate = cmp.Or(o.LearningRate, min(max(0.5/math.Sqrt(float64(params)), 0.001), 0.01))
	case SGD:
		o.LearningRate = cmp.Or(o.LearningRate, 0.05*(1-o.Momentum))
	default:
		o.Patience = cmp.Or(o.Patience, 30)
	}
	// An epoch of a small table is only a few steps, too few to judge by.
	const leastEpochs, leastSteps = 15, 6000
	o.Patience = cmp.Or(o.Patience, max(leastEpochs, leastSteps*o.Batch/rows))
	return o
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
