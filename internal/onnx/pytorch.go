package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// What PyTorch's exporters write does not always mean, by the specification, what the model did.
// A model that PyTorch has exported gets what it gave there, on the CPU.

// sizeInPyTorch scales a size in float64. The file has the scale only in float32.
func sizeInPyTorch(size int, scale float64) int {
	from := float64(size)
	if ratio := math.Round(from*scale) / from; float32(ratio) == float32(scale) {
		scale = ratio
	}
	return whole(math.Floor(from * scale))
}

// smallImage is the height and width, taken together, up to which PyTorch has another kernel for the nearest value.
const smallImage = 128

// asInPyTorch corrects r and the stretches.
func (r resizing) asInPyTorch(stretches []stretch) resizing {
	if r.coordinates == "pytorch_half_pixel" {
		r.coordinates = "half_pixel"
	}
	aligned := r.coordinates == "align_corners"
	if r.antialias {
		r.cubic, r.insideOnly, r.coordinates = -0.5, true, "half_pixel"
	}
	small := r.mode == "nearest" && len(stretches) == 4 && stretches[2].to+stretches[3].to <= smallImage
	for a := range stretches {
		switch s := &stretches[a]; {
		case s.to == s.from && (small || r.mode == "linear" || r.antialias), s.to == 2*s.from && small:
			s.scale = float64(s.to / s.from)
		case r.antialias && aligned && s.to > 1:
			s.scale = float64(s.to-1) / float64(max(s.from-1, 1))
		}
	}
	return r
}

// maker is the node that makes a value, if it is of the given operator and has two inputs.
func (s *scope) maker(name, op string) *onnxfile.Node {
	if n := s.producers[name]; n != nil && n.Domain == "" && n.Op == op && len(n.Inputs) == 2 {
		return n
	}
	return nil
}

// attentionMask is the mask of the scaled_dot_product_attention whose softmax n is, or else the zero tensor.
// That is written with the root of its scale on both factors. It gives 0 for a query that sees no key, but the
// exporters add a guard for that only if the mask is of booleans.
func (n *node) attentionMask() tensor {
	sum := n.maker(n.Inputs[0], "Add")
	if !n.model.IsPyTorch() || sum == nil || n.maker(sum.Inputs[0], "MatMul") == nil || n.tested[n.Outputs[0]] {
		return tensor{}
	}
	var scales []float64
	for _, factor := range n.producers[sum.Inputs[0]].Inputs {
		if scaled := n.maker(factor, "Mul"); scaled != nil {
			if scale, ok := n.get(scaled.Inputs[1]).tensor.Uniform(); ok {
				scales = append(scales, scale)
			}
		}
	}
	if len(scales) != 2 || scales[0] != scales[1] {
		return tensor{}
	}
	return n.get(sum.Inputs[1]).tensor
}
