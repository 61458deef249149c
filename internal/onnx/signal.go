package onnx

import (
	"math"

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

// of transforms along the axis before the last, as a product with a matrix.
func (f transform) of(n *node, x tensor) tensor {
	last := x.Rank() - 1
	in, out, parts, outParts, sign, scale := f.length, f.length, x.Dim(last), 2, -1.0, 1.0
	if f.length < 1 || parts > 2 {
		refuse("a signal of the shape %v has no transform of length %d", x.Shape, f.length)
	}
	switch {
	case f.inverse && f.onesided:
		in, outParts = f.length/2+1, 1
	case f.onesided:
		out = f.length/2 + 1
	}
	if f.inverse {
		sign, scale = 1, 1/float64(f.length)
	}
	in = min(in, x.Dim(last-1)) // the rest would be zeros
	matrix := n.draft.Table([]int{in * parts, out * outParts}, func(i int) float64 {
		row, column := i/(out*outParts), i%(out*outParts)
		j, k, weight := row/parts, column/outParts, scale
		if outParts == 1 && j > 0 && 2*j < f.length {
			weight *= 2 // for its mirror image
		}
		sin, cos := math.Sincos(sign * 2 * math.Pi * float64(int64(j)*int64(k)%int64(f.length)) / float64(f.length))
		return weight * [2][2]float64{{cos, sin}, {-sin, cos}}[row%parts][column%outParts]
	})
	rows := x.Shape[: last-1 : last-1]
	return draft.MatMul(x.Part(last-1, 0, in).Reshape(append(rows, shapes.Of(in*parts))...), matrix.Named("fourier")).Reshape(append(rows, shapes.Of(out), shapes.Of(outParts))...)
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
