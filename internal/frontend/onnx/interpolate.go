package onnx

import "math"

// PyTorch's exporters write a Resize for interpolate that, by the specification, does not always do the same.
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
