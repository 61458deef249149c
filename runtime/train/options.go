package train

import "github.com/nngen-go/nngen/internal/training/fit"

// Optimizer is a method of training.
type Optimizer string

const (
	// Adam suits most networks. Its learning rate is halved whenever the loss stalls.
	// With a validation share, an epoch's weights are a running average of the recent epochs'.
	Adam Optimizer = "adam"
	// SGD is the generalised delta rule: gradient descent at a constant rate, with momentum.
	SGD Optimizer = "sgd"
	// LBFGS takes quasi-Newton steps on all rows at once. It suits smooth networks and small tables.
	LBFGS Optimizer = "lbfgs"
	// LM is Levenberg–Marquardt, the best method for curve fits and small regression networks.
	// It needs the loss "sse", and a package generated with "forward" and "jacobian_w".
	LM Optimizer = "lm"
)

// Options says how to train. The zero value trains on all rows by [Adam].
// Defaults that depend on the size of the problem may be tuned from one release to the next.
type Options struct {
	Optimizer Optimizer

	// Epochs is the most passes over the rows, 500 by default. An iteration of LBFGS or LM is an epoch.
	Epochs int
	// Goal, unless it is zero, stops training once the mean loss of a training row is no more than it.
	Goal float64
	// Validation is the share of the rows that is held out to decide when to stop. They are chosen by their content
	// and the Seed, so the share is met only on average. Copies of a row stay together, and a row that one call
	// trained on is not held out by a later one, as long as Seed stays and Validation does not grow.
	Validation float64
	// Patience is how many epochs may pass without a better validation loss.
	// The default allows a small table more of them.
	Patience int

	// Lambda makes the objective Lambda·E + (1 − Lambda)·Σw², where E is the loss summed over the
	// training rows. The default is 1, which is no penalty.
	Lambda float64

	// Sigma, unless it is nil, holds the error bar of each row's targets, and divides the row's loss by its square.
	// It is in the targets' own units, and makes ResidualSum χ².
	Sigma []float64

	// Batch is the most rows in a step of Adam or SGD; 1 updates after each pattern.
	// The default is from 16 to 256, growing with the number of rows.
	Batch int
	// LearningRate multiplies the mean gradient of a batch. The default for Adam is from 0.01 to 0.001,
	// falling with the number of weights, and for SGD is 0.05·(1 − Momentum).
	LearningRate float64
	// Momentum is the share of its last step that SGD adds to the next.
	Momentum float64

	// Seed decides which rows are held out, their order in each epoch, and what dropout drops.
	Seed uint64
	// Progress, unless it is nil, is called after each epoch on the goroutine that called Fit.
	// It may read the weights, which are then that epoch's.
	Progress func(Progress)
}

// Progress is the state after an epoch.
type Progress struct {
	Epoch int // from 1
	// Loss is the mean loss of a training row, without the penalty.
	// Adam and SGD may gather it during the epoch.
	Loss float64
	// ValidationLoss is the mean loss of a held-out row, or zero if there is none.
	ValidationLoss float64
}

func (o Options) internal() fit.Options {
	options := fit.Options{
		Optimizer: fit.Optimizer(o.Optimizer), Epochs: o.Epochs, Goal: o.Goal, Patience: o.Patience, Lambda: o.Lambda,
		Batch: o.Batch, LearningRate: o.LearningRate, Momentum: o.Momentum, Seed: o.Seed,
	}
	if o.Progress != nil {
		options.Progress = func(p fit.Progress) { o.Progress(Progress(p)) }
	}
	return options
}
