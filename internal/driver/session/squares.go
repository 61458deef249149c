package session

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// WantsLeastSquares reports whether LM is the default optimizer of d. It is for a small fit with error bars or
// with constrained parameters, whose user wants the minimum itself.
func WantsLeastSquares(d *desc.Description) bool {
	measured, weights := d.Train.Sigma != "", 0
	for _, n := range d.Nodes {
		weights += n.NumTrainable()
		measured = measured || !n.Frozen && slices.ContainsFunc(n.Tensors, func(t desc.Tensor) bool {
			statistic := n.Standardize && (t.Param == "mean" || t.Param == "scale")
			return t.Bounds != nil || t.Frozen && !statistic
		})
	}
	return measured && !d.HasState() && weights <= MostParameters && d.Loss.Kind == desc.SSE && d.Train.LearningRate == nil && d.Train.Batch == nil
}

// validationShare holds no rows out of a least-squares fit unasked: its statistics are those of a minimum.
func validationShare(t desc.Train) float64 {
	if fit.Optimizer(t.Optimizer) == fit.LM || t.Sigma != "" {
		return or(t.Validation, 0)
	}
	return or(t.Validation, DefaultValidation)
}

// checkSquares refuses what only a sum of squares can give, of a description with another loss.
func checkSquares(d *desc.Description) error {
	var faults diag.List
	switch sigma := d.Train.Sigma != ""; {
	case d.Loss.Kind != desc.SSE && fit.Optimizer(d.Train.Optimizer) == fit.LM:
		faults.Addf(d.Path, d.Line("loss", "kind"), "%v", fit.ErrNotSquares)
	case d.Loss.Kind != desc.SSE && sigma:
		faults.Addf(d.Path, d.Line("train", "sigma"), `error bars weigh squared misses, but the loss is %q; use "sse", or remove sigma`, d.Loss.Kind)
	case sigma && d.NumOutputs() > 1 && slices.ContainsFunc(d.Outputs, func(n *desc.Node) bool { return n.Standardize }):
		faults.Addf(d.Path, d.Line("train", "sigma"), "the error bars hold for all targets alike, which standardize would scale apart; remove it from the outputs")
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
		if t.Bounds != nil {
			for _, i := range s.tensor(t).Indices() {
				bounds = append(bounds, engine.Bound{Index: i, Min: t.Bounds.Min, Max: t.Bounds.Max})
			}
		}
	}
	return bounds
}

// errorBarWeights gives each row the weight (typical/σ)², or is nil. The typical error bar is that which
// makes their mean 1, so that the loss keeps the size that learning rates and penalties are chosen for.
func (data *Data) errorBarWeights() (weights []float64, typical float64) {
	if data.Sigmas == nil {
		return nil, 1
	}
	least := slices.Min(data.Sigmas)
	for _, sigma := range data.Sigmas {
		weights = append(weights, (least/sigma)*(least/sigma))
	}
	mean := floats.Sum(weights) / float64(len(weights))
	floats.Scale(1/mean, weights)
	return weights, least / math.Sqrt(mean)
}

// ChiSquare is Σ((y − f)/σ)² over the training rows, whose mean loss is given, with its degrees of freedom.
func (s *Session) ChiSquare(loss float64) (chiSquare float64, freedom int) {
	p := s.Problem()
	_, typical := s.Data.errorBarWeights()
	unit := p.Scales[0] / typical
	return 2 * loss * float64(len(p.Train)) * unit * unit, len(p.Train)*len(p.Scales) - len(p.Free)
}
