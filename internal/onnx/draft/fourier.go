package draft

import "github.com/nngen-go/nngen/internal/shapes"

// Fourier applies fft or ifft along the axis before the last, which holds the one or two parts of each number.
func (v Value) Fourier(function string) Value {
	two := shapes.Of(2)
	axes, args := lean([]int{v.Rank() - 2, v.Rank() - 1}, v)
	return add(term{
		op: fourier, function: function, shape: With(args[0].Shape, two, axes[1]), args: args, axes: axes,
		redo: func(args ...Value) Value { return args[0].Fourier(function) },
	}).Reshape(With(v.Shape, two, v.Rank()-1)...)
}

// fourierSteps is about the most work for each value of a transform.
const fourierSteps = 200
