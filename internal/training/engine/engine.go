// Package engine is the part of training that calls a generated package: it holds the weights and
// the rows, computes losses and derivatives, and takes first-order steps.
//
// It uses only the standard library, as of Go 1.22, because the command compiles its Source into a worker
// program beside the generated code. Applications run it in their own process.
package engine

// Engine is a network with its rows, in this process or in a worker.
// Weights are the whole Weights array; parameters are those of them that Setup.Free lists.
type Engine interface {
	// SetWeights replaces the weights.
	SetWeights(w []float64) error
	// Begin starts a run from the current weights. The methods below need one.
	Begin(Setup) error
	// Params copies the parameters to p.
	Params(p []float64) error
	// SetParams replaces the parameters.
	SetParams(p []float64) error
	// Descend takes first-order steps through the next few training rows, never past the end of an epoch.
	Descend(rate float64) (Descent, error)
	// Loss is the sum of the losses of some rows.
	Loss(Part) (float64, error)
	// Gradient returns the sum of the training rows' losses, and puts its gradient in g.
	Gradient(g []float64) (float64, error)
	// Residuals puts output − target in r for each output of each training row, on the loss's scale.
	Residuals(r []float64) error
	// Jacobian puts the derivatives of each residual in a row of j.
	Jacobian(j []float64) error
	// Outputs is the number of outputs of a row.
	Outputs() (int, error)
}

// Setup is what stays the same throughout a run.
type Setup struct {
	Free        []int // the ascending indices of the weights that learn
	Train, Held []int // row numbers

	Rule     Rule
	Batch    int
	Momentum float64
	// A step descends ErrorShare · (the sum of all training rows' losses) + Penalty · Σw², divided by their number.
	ErrorShare, Penalty float64
	Seed                uint64
}

// Rule is a first-order update.
type Rule int

// The rules.
const (
	NoRule    Rule = iota // the run does not call Descend
	DeltaRule             // gradient descent with momentum
	Adam
)

// Part is a set of rows.
type Part int

// The parts.
const (
	Train Part = iota
	Held
)

// Descent is the outcome of some steps.
type Descent struct {
	Loss     float64 // summed over the rows, each taken before its step
	EpochEnd bool
}

// Float is a precision.
type Float interface{ float32 | float64 }

// Model is a pointer to the Weights of a package generated with "gradient".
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
