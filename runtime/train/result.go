package train

import (
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/nngen-go/nngen/internal/training/fit"
)

// Stop is the reason why training ended, in words that can be printed.
type Stop string

// The reasons.
const (
	EpochLimit    = Stop(fit.EpochLimit)    // Options.Epochs have passed
	GoalReached   = Stop(fit.GoalReached)   // the loss is within Options.Goal
	Converged     = Stop(fit.Converged)     // the weights are at a minimum, or Adam's rate has died away
	Stalled       = Stop(fit.Stalled)       // no step of LBFGS or LM helps, but a minimum could not be confirmed
	NoImprovement = Stop(fit.NoImprovement) // Options.Patience has run out
	Cancelled     = Stop(fit.Cancelled)     // the context has ended
)

// Result describes a run of [Fit], and the weights that it kept.
type Result struct {
	Stop      Stop
	Epochs    int // how many were completed
	BestEpoch int // the one whose weights were kept; 0 if none beat the starting weights

	// Loss and ValidationLoss are the mean losses of a training row and of a held-out row, without the penalty.
	Loss, ValidationLoss float64

	// LeastSquares is nil unless the optimizer is [LM] and the run was not cancelled.
	LeastSquares *LeastSquares
}

// LeastSquares is the statistics of a least-squares fit to the training rows.
type LeastSquares struct {
	// ResidualSum is the sum of the squared residuals, on the standardised scale where an output has one.
	ResidualSum float64
	// DegreesOfFreedom is the number of residuals less the number of parameters.
	DegreesOfFreedom int
	// Params lists the weights that learn, tensor by tensor and in row-major order.
	Params []Param
	// Covariance is that of Params: ResidualSum/DegreesOfFreedom · (JᵀJ)⁻¹, where J is the Jacobian of
	// the residuals. A penalty adds its curvature to JᵀJ. Without degrees of freedom it is all NaN.
	Covariance *mat.SymDense
}

// Param is a fitted weight.
type Param struct {
	Name   string // its tensor's, with the position if that holds several: "curve.a", "hidden.weight[2,0]"
	Value  float64
	StdErr float64 // huge or +Inf if the rows do not determine it
}

func newResult(r fit.Result, layout []fit.Tensor, p fit.Problem) Result {
	result := Result{Stop: Stop(r.Stop), Epochs: r.Epochs, BestEpoch: r.BestEpoch, Loss: r.Loss, ValidationLoss: r.ValidationLoss}
	if r.LeastSquares == nil {
		return result
	}
	s := &LeastSquares{
		ResidualSum:      r.LeastSquares.ResidualSum,
		DegreesOfFreedom: r.LeastSquares.DegreesOfFreedom,
		Covariance:       &mat.SymDense{},
	}
	var positions []int // of Params in p.Free
	for _, t := range layout {
		for element, index := range t.Indices() {
			if k, free := slices.BinarySearch(p.Free, index); free {
				positions = append(positions, k)
				s.Params = append(s.Params, Param{elementName(t, element), p.Weights[index], r.LeastSquares.StdErr(k)})
			}
		}
	}
	s.Covariance.SubsetSym(r.LeastSquares.Covariance, positions)
	result.LeastSquares = s
	return result
}

func elementName(t fit.Tensor, element int) string {
	if len(t.Shape) == 1 && t.Shape[0] == 1 {
		return t.Name
	}
	indices := make([]string, len(t.Shape))
	for axis, size := range slices.Backward(t.Shape) {
		indices[axis], element = strconv.Itoa(element%size), element/size
	}
	return t.Name + "[" + strings.Join(indices, ",") + "]"
}
