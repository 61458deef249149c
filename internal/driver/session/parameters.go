package session

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// MostParameters is the most weights that are worth listing one by one, or keeping a covariance for.
const MostParameters = 100

// Parameter is a trained weight.
type Parameter struct {
	Name    string // "curve.a", "curve.k[1]" or "curve.m[0][2]"
	Value   float64
	StdErr  float64 // zero without the statistics of a least-squares fit
	AtBound bool
	Place   int // in fit.Problem.Free, and so in a covariance
}

// Parameters lists the weights that the network's formulas learn. statistics may be nil.
func (s *Session) Parameters(statistics *fit.LeastSquares) []Parameter {
	parameters := s.learning(func(t desc.Tensor) bool { return s.Description.Node(t.Node).Kind == desc.Formula })
	if statistics != nil {
		for i := range parameters {
			parameters[i].StdErr = statistics.StdErr(parameters[i].Place)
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
				v := s.Weights[i]
				parameters = append(parameters, Parameter{Name: elementName(t, element), Value: v, AtBound: s.atBound(t, v), Place: place})
			}
		}
	}
	return parameters
}

// atBound allows for float32, which may not hold the bound itself.
func (s *Session) atBound(t desc.Tensor, v float64) bool {
	slack := 0.0
	if s.Description.Precision == desc.Float32 {
		slack = 0x1p-23 * math.Abs(v)
	}
	return t.Bounds != nil && (v <= t.Bounds.Min+slack || v >= t.Bounds.Max-slack)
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

// Doubts tells what is not to be trusted in the parameters of formulas, after a training with this result.
func (s *Session) Doubts(result fit.Result) (notes []string) {
	statistics := result.LeastSquares
	parameters := s.Parameters(statistics)
	if len(parameters) == 0 || len(parameters) > MostParameters {
		return nil
	}
	note := func(format string, args ...any) {
		notes = append(notes, s.Description.Path+": "+fmt.Sprintf(format, args...))
	}
	switch {
	case result.Stop == fit.Stalled:
		note(`the fit may not be at a minimum; start the parameters nearer to their values, or try precision = "float64" and optimizer = "lm"`)
	case statistics == nil && result.Stop == fit.EpochLimit && len(parameters) == len(s.Problem().Free) && s.scales() != nil && !s.Description.HasState():
		note(`the fit may not be at a minimum; optimizer = "lm" finds one, and gives standard errors`)
	case statistics != nil && result.Stop == fit.EpochLimit:
		note("the fit is not yet at a minimum, so it has no standard errors; raise epochs")
	case statistics != nil && result.Stop != fit.Converged:
		note("the fit stopped before a minimum, so it has no standard errors; for those, set validation = 0 and no goal")
	case statistics != nil && statistics.DegreesOfFreedom <= 0:
		note("there are no more points than parameters, so their errors are not determined by the data; measure more, or fix a parameter")
	}
	var loose, bound []string
	for _, p := range parameters {
		if p.AtBound {
			bound = append(bound, p.Name)
		}
		tied := func(q Parameter) bool { return q != p && math.Abs(statistics.Correlation(p.Place, q.Place)) > 0.999 }
		if math.IsInf(p.StdErr, 0) || p.StdErr > math.Abs(p.Value) && slices.ContainsFunc(parameters, tied) {
			loose = append(loose, p.Name)
		}
	}
	if loose != nil {
		note("warning: not determined by the data: %s; other values fit as well, so fix a parameter or simplify the formula", diag.Join(loose, "and"))
	}
	if bound != nil {
		note("on a bound: %s; a standard error does not allow for that", diag.Join(bound, "and"))
	}
	return notes
}

// uncertainty is what bands are made from. It is nil unless a few weights were all determined at a minimum.
func (s *Session) uncertainty(result fit.Result) *weightfile.Uncertainty {
	statistics := result.LeastSquares
	if statistics == nil || result.Stop != fit.Converged || statistics.Covariance.SymmetricDim() > MostParameters {
		return nil
	}
	u := &weightfile.Uncertainty{DegreesOfFreedom: statistics.DegreesOfFreedom, Sigma: s.Data.Schema.Sigma}
	parameters := s.learning(func(desc.Tensor) bool { return true })
	for _, p := range parameters {
		u.Parameters = append(u.Parameters, p.Name)
		for _, q := range parameters {
			u.Covariance = append(u.Covariance, statistics.Covariance.At(p.Place, q.Place))
		}
	}
	_, typical := s.Data.errorBarWeights()
	for _, scale := range s.scales() {
		u.Noise = append(u.Noise, statistics.ResidualSum/float64(statistics.DegreesOfFreedom)*(scale/typical)*(scale/typical))
	}
	if slices.ContainsFunc(slices.Concat(u.Covariance, u.Noise), func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }) {
		return nil
	}
	return u
}
