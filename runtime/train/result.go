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
	Converged     = Stop(fit.Converged)     // the weights are at a minimum
	Stalled       = Stop(fit.Stalled)       // no step helps, or Adam's rate has died away, but a minimum could not be confirmed
	NoImprovement = Stop(fit.NoImprovement) // Options.Patience has run out
	Cancelled     = Stop(fit.Cancelled)     // the context has ended
)

// Result describes a run of [Fit], and the weights that it kept.
type Result struct {
	Stop      Stop
	Epochs    int // how many were completed
	BestEpoch int // the one whose weights were kept; 0 if none beat the starting weights

	// Loss and ValidationLoss are the mean losses of a training row and of a held-out row, without the penalty.
	// They are means of the package's Loss, which sees a standardised output on that scale.
	Loss, ValidationLoss float64

	// LeastSquares is nil unless the optimizer is [LM] and the run was not cancelled.
	LeastSquares *LeastSquares
}

// LeastSquares is the statistics of a least-squares fit to the training rows.
type LeastSquares struct {
	// ResidualSum is the sum of the squared residuals in the targets' own units, or χ² with [Options.Sigma].
	ResidualSum float64
	// DegreesOfFreedom is the number of residuals less the number of parameters.
	DegreesOfFreedom int
	// Params lists the weights that learn, tensor by tensor and in row-major order.
	Params []Param
	// Targets has the share of each output, whose noise is its own.
	Targets []Target
	// Covariance is that of Params. For one target it is ResidualSum/DegreesOfFreedom · (JᵀJ)⁻¹, where J is the
	// Jacobian of the residuals. A penalty adds its curvature to JᵀJ. It is NaN wherever a StdErr is.
	Covariance *mat.SymDense
	// Factor is F of Covariance = FFᵀ. Given an output's derivatives j by Params, its standard error is ‖jF‖.
	// That keeps the digits which j·Covariance·jᵀ loses if parameters nearly cancel, as in a polynomial of years.
	Factor *mat.Dense
}

// Target is the residuals of one output.
type Target struct {
	ResidualSum float64
	// DegreesOfFreedom is the rows less the output's share of the parameters, which is a fraction if it shares some.
	// ResidualSum/DegreesOfFreedom estimates the variance of its noise.
	DegreesOfFreedom float64
}

// Param is a fitted weight.
type Param struct {
	Name  string // its tensor's, with the position if that holds several: "curve.a", "hidden.weight[2,0]"
	Value float64
	// StdErr is huge or +Inf if the rows do not determine the parameter.
	// It is NaN without degrees of freedom, and on a bound where the model's slope is infinite or nil.
	StdErr float64
}

func newResult(r fit.Result, layout []fit.Tensor, p fit.Problem) Result {
	result := Result{Stop: Stop(r.Stop), Epochs: r.Epochs, BestEpoch: r.BestEpoch, Loss: r.Loss, ValidationLoss: r.ValidationLoss}
	if r.LeastSquares == nil {
		return result
	}
	s := &LeastSquares{
		DegreesOfFreedom: r.LeastSquares.DegreesOfFreedom,
		Covariance:       &mat.SymDense{},
		Factor:           mat.NewDense(len(p.Free), len(p.Free), nil),
	}
	for _, t := range r.LeastSquares.Targets {
		s.ResidualSum += t.SumOfSquares
		s.Targets = append(s.Targets, Target{t.SumOfSquares, t.DegreesOfFreedom})
	}
	var positions []int // of Params in p.Free
	for _, t := range layout {
		for element, index := range t.Indices() {
			if k, free := slices.BinarySearch(p.Free, index); free {
				s.Factor.SetRow(len(positions), r.LeastSquares.Factor.RawRowView(k))
				positions = append(positions, k)
				s.Params = append(s.Params, Param{elementName(t, element), p.Weights[index], r.LeastSquares.StdErrs[k]})
			}
		}
	}
	s.Covariance.SubsetSym(r.LeastSquares.Covariance(), positions)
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
