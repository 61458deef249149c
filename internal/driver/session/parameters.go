package session

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Parameter is a trained weight.
type Parameter struct {
	Name    string // "curve.a", "curve.k[1]" or "curve.m[0][2]"
	Value   float64
	StdErr  float64 // as in fit.LeastSquares; zero without one
	AtBound bool
	Place   int // in fit.Problem.Free, and so in a covariance
}

// Parameters lists the weights that the network's formulas learn, after a training with this result.
func (s *Session) Parameters(result fit.Result) []Parameter {
	parameters := s.learning(func(t desc.Tensor) bool { return s.Description.Node(t.Node).Kind == desc.Formula })
	for i, p := range parameters {
		_, parameters[i].AtBound = slices.BinarySearch(result.OnBound, p.Place)
		if result.LeastSquares != nil {
			parameters[i].StdErr = result.LeastSquares.StdErrs[p.Place]
		}
	}
	return parameters
}

// learning lists the weights of the chosen tensors that learn, in the description's order.
func (s *Session) learning(chosen func(desc.Tensor) bool) (parameters []Parameter) {
	free := fit.Free(s.Engine.Tensors(), s.Weights)
	for _, t := range s.Description.Tensors() {
		if t.Frozen || !chosen(t) {
			continue
		}
		for element, i := range s.tensor(t).Indices() {
			if place, learns := slices.BinarySearch(free, i); learns {
				parameters = append(parameters, Parameter{Name: elementName(t, element), Value: s.Weights[i], Place: place})
			}
		}
	}
	return parameters
}

func elementName(t desc.Tensor, element int) string {
	if t.Len() == 1 {
		return t.Name()
	}
	indices := ""
	for _, size := range slices.Backward(t.Shape) {
		indices, element = fmt.Sprintf("[%d]%s", element%size, indices), element/size
	}
	return t.Name() + indices
}

// uncertainty is what bands are made from. It is nil unless a few weights were all determined at a minimum.
func (s *Session) uncertainty(result fit.Result) *weightfile.Uncertainty {
	statistics := result.LeastSquares
	if statistics == nil || result.Stop != fit.Converged || len(statistics.StdErrs) > fit.MostParameters ||
		slices.Contains(statistics.StdErrs, math.Inf(1)) {
		return nil
	}
	u := &weightfile.Uncertainty{Sigma: s.Data.Schema.Sigma}
	for _, p := range s.learning(func(desc.Tensor) bool { return true }) {
		u.Parameters = append(u.Parameters, p.Name)
		u.Factor = append(u.Factor, statistics.Factor.RawRowView(p.Place)...)
		if statistics.SlopesAt != nil {
			u.SlopesAt = append(u.SlopesAt, statistics.SlopesAt[p.Place])
		}
	}
	for _, t := range s.noises(statistics.Targets) {
		u.Noise, u.Freedom = append(u.Noise, t.Variance()), append(u.Freedom, t.DegreesOfFreedom)
	}
	if slices.ContainsFunc(slices.Concat(u.Factor, u.Noise), func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }) {
		return nil
	}
	return u
}

// noises takes the targets' residuals to the units of their error bars. Those that have their own share one noise.
func (s *Session) noises(targets []fit.Residuals) []fit.Residuals {
	if s.Data.Sigmas == nil {
		return targets
	}
	_, typical := s.errorBarWeights()
	var all fit.Residuals
	targets = slices.Clone(targets)
	for k := range targets {
		t, bar := &targets[k], typical[k%len(typical)]
		t.SumOfSquares = t.SumOfSquares / bar / bar
		all.SumOfSquares, all.DegreesOfFreedom = all.SumOfSquares+t.SumOfSquares, all.DegreesOfFreedom+t.DegreesOfFreedom
	}
	if len(typical) > 1 {
		return slices.Repeat([]fit.Residuals{all}, len(targets))
	}
	return targets
}
