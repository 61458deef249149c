package session

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
)

// WantsLeastSquares reports whether LM is the default optimizer of d. It is for a small fit of formulas with
// scalar parameters, or with error bars or constrained parameters, whose user wants the minimum itself.
// To say how rows are split is to want some held out, which LM would not do.
func WantsLeastSquares(d *desc.Description) bool {
	measured, scalars, weights := len(d.Train.Sigma) > 0, d.Train.Split == "" && (d.Train.Time == "" || d.HasState()), 0
	for _, n := range d.Nodes {
		weights += n.NumTrainable()
		for _, t := range n.Tensors {
			if statistic := n.Standardize && (t.Param == "mean" || t.Param == "scale"); !statistic {
				measured = measured || !n.Frozen && (t.Bounds != nil || t.Frozen)
				scalars = scalars && n.Kind == desc.Formula && t.Len() == 1
			}
		}
	}
	return (measured || scalars) && weights <= fit.MostParameters && d.StateSize() <= maxFollowed && d.Loss.Kind == desc.SSE &&
		d.Train.LearningRate == nil && d.Train.Batch == nil && d.Train.Momentum == nil
}

// jacobianProducts are those that give a worker the derivatives of the outputs by the weights.
func jacobianProducts(d *desc.Description) []desc.Product {
	if d.HasState() {
		return []desc.Product{desc.GenGradientStep, desc.GenJacobianStepW}
	}
	return []desc.Product{desc.GenJacobianW}
}

func onlyFormulasLearn(d *desc.Description) bool {
	return !slices.ContainsFunc(d.Nodes, func(n *desc.Node) bool { return n.Kind != desc.Formula && n.NumTrainable() > 0 })
}

// Standardized reports whether the loss sees some output on a standardised scale.
func Standardized(d *desc.Description) bool {
	return slices.ContainsFunc(d.Outputs, func(n *desc.Node) bool { return n.Standardize })
}

// validationShare holds no rows out of a least-squares fit unasked: its statistics are those of a minimum.
func validationShare(t desc.Train) float64 {
	if fit.Optimizer(t.Optimizer) == fit.LM || len(t.Sigma) > 0 {
		return or(t.Validation, 0)
	}
	return or(t.Validation, DefaultValidation)
}

// checkSquares refuses what only a sum of squares can give, of a description with another loss.
func checkSquares(d *desc.Description) error {
	var faults diag.List
	switch sigma := len(d.Train.Sigma) > 0; {
	case d.Loss.Kind != desc.SSE && fit.Optimizer(d.Train.Optimizer) == fit.LM:
		faults.Addf(d.Path, d.Line("loss", "kind"), "%v", fit.ErrNotSquares)
	case d.Loss.Kind != desc.SSE && sigma:
		faults.Addf(d.Path, d.Line("train", "sigma"), `error bars weigh squared misses, but the loss is %q; use "sse", or remove sigma`, d.Loss.Kind)
	case len(d.Train.Sigma) == 1 && d.NumOutputs() > 1 && Standardized(d) && fit.Optimizer(d.Train.Optimizer) != fit.LM:
		faults.Addf(d.Path, d.Line("train", "sigma"),
			`the error bars hold for all targets alike, which standardize would scale apart; remove it from the outputs, name a column for each target, or use optimizer = "lm"`)
	}
	return faults.Err()
}

// scales gives what the loss divides each output's miss by, or nil if it is no sum of squares.
func (s *Session) scales() (scales []float64) {
	if s.Description.Loss.Kind != desc.SSE {
		return nil
	}
	for _, n := range s.Description.Outputs {
		if !n.Standardize {
			scales = append(scales, slices.Repeat([]float64{1}, n.Size)...)
			continue
		}
		for _, i := range s.tensor(desc.Tensor{Node: n.Name, Param: "scale"}).Indices() {
			scales = append(scales, s.Weights[i])
		}
	}
	return scales
}

func (s *Session) tensor(t desc.Tensor) engine.Tensor {
	all := s.Engine.Tensors()
	return all[slices.IndexFunc(all, func(placed engine.Tensor) bool { return placed.Name == t.Name() })]
}

func (s *Session) bounds() (bounds []engine.Bound) {
	for _, t := range s.Description.Tensors() {
		if t.Bounds != nil && s.apart[t.Name()] == nil {
			for _, i := range s.tensor(t).Indices() {
				bounds = append(bounds, engine.Bound{Index: i, Min: t.Bounds.Min, Max: t.Bounds.Max})
			}
		}
	}
	return bounds
}

// SumsOfSquares gives each target's Σ(y − f)² over the training rows, with their weights, or with error bars its Σ((y − f)/σ)².
func (s *Session) SumsOfSquares() ([]float64, error) {
	sums := make([]float64, s.Description.NumOutputs())
	return sums, s.eachBut(func(int) bool { return false }, s.Data.Train, func(r score.Row) {
		for k, y := range r.Outputs {
			if math.IsNaN(r.Targets[k]) {
				continue
			}
			miss := y - r.Targets[k]
			if len(r.Sigmas) > 0 {
				miss /= r.Sigmas[k%len(r.Sigmas)]
			}
			sums[k] += r.Weight * miss * miss
		}
	})
}
