package session

import (
	"math"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/scaling"
)

// rateScales gives a factor, by its index in s.Weights, to each weight with which a convolution, a cell or
// attention reads large raw inputs, such as pixels from 0 to 255. Its start and Adam's steps are multiplied by that.
// This trains as if those inputs were divided by their size, and yet needs no tensor that the description lacks.
func (s *Session) rateScales() map[int]float64 {
	if optimizer := fit.Optimizer(s.Description.Train.Optimizer); optimizer != "" && optimizer != fit.Adam {
		return nil
	}
	rateScales := map[int]float64{}
	for _, n := range s.Description.Nodes {
		for _, t := range n.Tensors {
			if t.Frozen || !readsSource(n, t) {
				continue
			}
			// The second axis of the tensor is the source's channels, or the width of its rows.
			columns, taps, run := t.Shape[1], t.Len()/t.Shape[0]/t.Shape[1], 1
			if n.Kind == desc.Conv {
				run = n.FanIn() / columns
			}
			sizes, squares := s.sourceSizes(n), make([]scaling.Squares, columns)
			for i, size := range sizes {
				squares[i/run%columns].Add(size)
			}
			for element, i := range s.tensor(t).Indices() {
				const large = 2
				if size := squares[element/taps%columns].RootMean(len(sizes) / columns); size > large {
					rateScales[i] = 1 / size
				}
			}
		}
	}
	return rateScales
}

// readsSource reports whether t multiplies n's sources, as they lie end to end.
func readsSource(n *desc.Node, t desc.Tensor) bool {
	switch {
	case n.Kind == desc.Conv:
		return t.Param == "weight" && n.Sliding.Groups == 1 && !n.Sliding.Transposed && !n.Batched
	case n.Kind.Recurrent():
		return strings.HasPrefix(t.Param, "weight_ih") && (n.Cell.Stream || len(n.From) == 1)
	}
	return n.Kind == desc.Attention && t.Param == "in_weight" && len(n.From) == 1
}

// sourceSizes gives the root mean square of each value that n reads from a raw input, and 1 for any other.
func (s *Session) sourceSizes(n *desc.Node) (sizes []float64) {
	starts := inputStarts(s.Description)
	for _, from := range n.From {
		for i := range from.Len() {
			size := 1.0
			if isRaw(from) {
				column := s.Data.inputs[starts[from.Node]+from.Start+i]
				size = math.Hypot(column.Mean, column.Deviation())
			}
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// isRaw reports whether a source is a run of the table's own numbers.
func isRaw(from desc.Slice) bool {
	return from.Node.Kind == desc.Input && !from.Node.Standardize && from.Value == nil
}

// inputStarts gives where each input begins in the Input array.
func inputStarts(d *desc.Description) map[*desc.Node]int {
	starts, at := map[*desc.Node]int{}, 0
	for _, n := range d.Inputs {
		starts[n], at = at, at+n.Size
	}
	return starts
}
