package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A signal's last axis has one value if it is real, and two if it is complex.

// transform is a discrete Fourier transform.
type transform struct {
	length            int
	inverse, onesided bool
}

// of transforms along the axis before the last, which it cuts or fills up with zeros.
func (f transform) of(n *node, x tensor) tensor {
	axis, half := x.Rank()-2, f.length/2+1
	if f.length < 1 || x.Dim(axis+1) > 2 {
		refuse("a signal of the shape %v has no transform of length %d", x.Shape, f.length)
	}
	if f.length > formula.MaxFourier {
		refuse("its transform has %d points, over the limit of 65,536; export the model with shorter frames", f.length)
	}
	resized := func(x tensor, length int) tensor {
		padding := make(draft.Padding, x.Rank())
		padding[axis][1] = shapes.Of(length - x.Dim(axis))
		return x.Pad(padding, formula.Constant, 0)
	}
	switch {
	case f.inverse && f.onesided:
		counts := n.draft.Table([]int{half, 1}, func(k int) float64 { // of each frequency, with its mirror image
			if k == 0 || 2*k == f.length {
				return 1
			}
			return 2
		})
		return resized(draft.Call("*", resized(x, half), counts.Named("mirrored")), f.length).Fourier("ifft").Part(axis+1, 0, 1)
	case f.inverse:
		return resized(x, f.length).Fourier("ifft")
	case f.onesided:
		return resized(x, f.length).Fourier("fft").Part(axis, 0, half)
	}
	return resized(x, f.length).Fourier("fft")
}

func (n *node) dft() tensor {
	x, axis := n.filled(0, 2, draft.MaxRank), n.integer("axis", 1)
	if n.opset() >= 20 {
		axis = whole(n.scalar(n.optional(2, -2)))
	}
	if axis = index(axis, x.Rank()); axis == x.Rank()-1 {
		refuse("its axis is that of the real and imaginary parts")
	}
	f := transform{x.Dim(axis), n.flag("inverse"), n.flag("onesided")}
	if f.inverse && f.onesided {
		f.length = 2 * (f.length - 1)
	}
	f.length = whole(n.scalar(n.optional(1, float64(f.length))))
	return f.of(n, x.Move(axis, x.Rank()-2)).Move(x.Rank()-2, axis)
}

func (n *node) stft() tensor {
	x := n.filled(0, 2, 3)
	if x.Rank() == 2 {
		x = x.WithAxis(2)
	}
	length, window := 0, n.optional(2, 1)
	if n.has(2) {
		length = window.Len()
	} else if !n.has(3) {
		length = x.Dim(1)
	}
	length = whole(n.scalar(n.optional(3, float64(length))))
	frames := x.Unfold(1, length, whole(n.scalar(n.input(1))), 1)
	frames = draft.Call("*", frames, fitting(window, shapes.Fixed(length)).Named("window")).Transposed()
	return transform{length: length, onesided: n.integer("onesided", 1) != 0}.of(n, frames)
}

func (n *node) giveAskedType() {
	n.give(0, onnxfile.Type(n.integer("output_datatype", int(onnxfile.Float32))))
}

func (n *node) hammingWindow() []*value {
	if n.opset() < 29 {
		return cosineWindow(25.0/46, 21.0/46, 0)(n)
	}
	return cosineWindow(n.float("alpha", 0.54), n.float("beta", 0.46), 0)(n)
}

// cosineWindow is the operator of the window a - b cos x + c cos 2x.
func cosineWindow(a, b, c float64) operator {
	return one(func(n *node) tensor {
		size := whole(n.scalar(n.input(0)))
		period := float64(size)
		if n.giveAskedType(); n.integer("periodic", 1) == 0 {
			period--
		}
		return n.draft.Table([]int{size}, func(i int) float64 {
			x := 2 * math.Pi * float64(i) / period
			return a - b*math.Cos(x) + c*math.Cos(2*x)
		})
	})
}

func (n *node) melWeights() tensor {
	bands, length, rate := whole(n.scalar(n.input(0))), whole(n.scalar(n.input(1))), n.scalar(n.input(2))
	mel := func(i int) float64 { return 2595 * math.Log10(1+n.scalar(n.input(i))/700) }
	low, high := mel(3), mel(4)
	edge := func(i int) float64 {
		hertz := 700 * (math.Pow(10, (low+float64(i)*(high-low)/float64(bands+2))/2595) - 1)
		return math.Floor(float64(length+1) * hertz / rate)
	}
	n.giveAskedType()
	return n.draft.Table([]int{length/2 + 1, bands}, func(i int) float64 {
		switch bin, left, center, right := float64(i/bands), edge(i%bands), edge(i%bands+1), edge(i%bands+2); {
		case bin == center:
			return 1
		case bin < center:
			return max(0, (bin-left)/(center-left))
		default:
			return max(0, (right-bin)/(right-center))
		}
	})
}
