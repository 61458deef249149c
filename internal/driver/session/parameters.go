package session

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Parameter is a trained weight of a formula.
type Parameter struct {
	Name   string // "curve.a", "curve.k[1]" or "curve.m[0][2]"
	Value  float64
	StdErr float64 // zero without the statistics of a least-squares fit
}

// Parameters lists the weights that the network's formulas learn. statistics may be nil.
func (s *Session) Parameters(statistics *fit.LeastSquares) (parameters []Parameter) {
	free := s.Problem().Free
	for k, t := range s.Description.Tensors() {
		if t.Frozen || s.Description.Node(t.Node).Kind != desc.Formula {
			continue
		}
		for element, i := range s.Layout[k].Indices() {
			p := Parameter{Name: elementName(t, element), Value: s.Weights[i]}
			if at, ok := slices.BinarySearch(free, i); ok && statistics != nil {
				p.StdErr = statistics.StdErr(at)
			}
			parameters = append(parameters, p)
		}
	}
	return parameters
}

func elementName(t desc.Tensor, element int) string {
	switch {
	case t.Len() == 1:
		return t.Name()
	case len(t.Shape) == 1:
		return fmt.Sprintf("%s[%d]", t.Name(), element)
	}
	return fmt.Sprintf("%s[%d][%d]", t.Name(), element/t.Shape[1], element%t.Shape[1])
}
