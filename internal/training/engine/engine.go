// Package engine is the part of training that calls a generated package: it holds the weights and
// the rows, computes losses and derivatives, and takes first-order steps.
//
// It uses only the standard library, as of Go 1.22, because the command compiles its Source into a worker
// program beside the generated code. Applications run it in their own process.
package engine

// Engine is a network with its rows, in this process or in a worker.
// Weights are the whole Weights array; parameters are those of them that Setup.Free lists.
type Engine interface {
	// Traits tells what an optimizer must know of the network.
	Traits() Traits
	// SetWeights replaces the weights.
	SetWeights(w []float64) error
	// Begin starts a run from the current weights. The methods below need one.
	Begin(Setup) error
	// Params copies the parameters to p.
	Params(p []float64) error
	// SetParams replaces the parameters.
	SetParams(p []float64) error
	// Descend takes first-order steps for a moment, never past the end of an epoch.
	Descend(rate float64) (Descent, error)
	// Memory is all that Descend has gathered but the parameters, at the end of an epoch.
	Memory() ([]byte, error)
	// Restore takes that over from a run with the same setup.
	Restore(memory []byte) error
	// Loss is the sum of the losses of some rows.
	Loss(Part) (float64, error)
	// Gradient returns the sum of the training rows' losses, and puts its gradient in g.
	Gradient(g []float64) (float64, error)
	// Residuals fills r with a value for each output of each training row. Half their sum of squares is the loss.
	Residuals(r []float64) error
	// Jacobian fills j with the derivatives of one residual after another, from the training row at position first.
	Jacobian(j []float64, first int) error
}

// Traits are the properties of a generated package.
type Traits struct {
	Weights, Outputs int  // the lengths of these arrays
	Single           bool // it computes in float32
	Dropout          bool // its steps drop values
	Truncated        bool // it has the gradients of windows, and no Gradient, Residuals or Jacobian
}

// Setup is what stays the same throughout a run.
type Setup struct {
	Free         []int // the ascending indices of the weights that learn
	Train, Held  []int // row numbers
	Among        []int // likewise: rows that are not trained on, but lie among those that are
	Bounds       []Bound
	RowWeights   []float64 // by row number, what multiplies a row's loss; nil for ones
	WeightInputs int       // how many of a row's last inputs multiply its loss in the network itself: one, or one for each output
	Scales       []float64 // what the loss divides each output by, for Residuals and Jacobian
	Floor        Floor     // for the unknown targets of a Stream

	Rule     Rule
	Batch    int
	Momentum float64
	// A step descends ErrorShare · (the sum of all training rows' losses) + Penalty · Σw², divided by their number.
	ErrorShare, Penalty float64
	Seed                uint64
}

// Bound keeps the weight at Index within a range, whose ends may be infinite.
type Bound struct {
	Index    int
	Min, Max float64
}

// Floor says what the loss is where the target is the output itself.
type Floor int

// The floors.
const (
	Zero Floor = iota
	Entropy
	BinaryEntropy
)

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
	Among
)

func (s *Setup) rows(part Part) []int {
	return [...][]int{Train: s.Train, Held: s.Held, Among: s.Among}[part]
}

// Descent is the state of an epoch.
type Descent struct {
	Loss     float64 // summed over the epoch's rows so far, each taken before its step
	EpochEnd bool
	Steep    []int // the indices of the weights that no step will take off a bound, since the slope there is not finite
}

// Float is a precision.
type Float interface{ float32 | float64 }

// Tensor is the Tensor of a generated package. Nothing else knows where a weight lies in the array.
type Tensor struct {
	Name           string
	Shape, Strides []int
	Offset         int
	Frozen, Sparse bool
}

// Indices lists where the tensor's elements lie in the Weights array, in row-major order.
func (t Tensor) Indices() []int {
	indices := []int{t.Offset}
	for axis, size := range t.Shape {
		outer := indices
		indices = make([]int, 0, len(outer)*size)
		for _, start := range outer {
			for i := range size {
				indices = append(indices, start+i*t.Strides[axis])
			}
		}
	}
	return indices
}
