package draft

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// The values here have the shape [images, channels, ...], and a desc.Sliding has an entry for each of
// their other axes.

// maxImageRank is the most axes that a conv or pool node slides along.
const maxImageRank = 3

func cloned(s desc.Sliding) desc.Sliding { return keepAxes(s, Axes(len(s.Kernel))) }

func keepAxes(s desc.Sliding, axes []int) desc.Sliding {
	s.Kernel, s.Stride, s.Dilation, s.Padding = Pick(s.Kernel, axes), Pick(s.Stride, axes), Pick(s.Dilation, axes), Pick(s.Padding, axes)
	if s.Transposed {
		s.OutputPadding = Pick(s.OutputPadding, axes)
	}
	return s
}

// Span is the distance that a window covers along axis a.
func Span(s desc.Sliding, a int) int { return (s.Kernel[a]-1)*s.Dilation[a] + 1 }

// Slid is the sizes that an image has after s.
func Slid(image []int, s desc.Sliding) []int {
	sizes := make([]int, len(image))
	for a, size := range image {
		before, padding := s.Padding[a][0], s.Padding[a][0]+s.Padding[a][1]
		switch room := size + padding - Span(s, a); {
		case s.Transposed:
			sizes[a] = (size-1)*s.Stride[a] + Span(s, a) + s.OutputPadding[a] - padding
		case s.Ceil && room > -s.Stride[a]:
			sizes[a] = min((room+s.Stride[a]-1)/s.Stride[a], (size+before-1)/s.Stride[a]) + 1
		case room >= 0:
			sizes[a] = room/s.Stride[a] + 1
		}
		if sizes[a] < 1 || size < 1 {
			Refuse("a kernel of %v does not fit an image of %v", s.Kernel, image)
		}
	}
	return sizes
}

// Windows gives x one more axis, which runs through the window of each place. Padding is fill.
func Windows(x Value, s desc.Sliding, fill float64) Value {
	sizes := Slid(x.Shape[2:], s)
	shape, counts := slices.Concat(x.Shape[:2], sizes, []int{Size(s.Kernel)}), make([][2]int, x.Rank())
	for a, size := range sizes {
		before := s.Padding[a][0]
		counts[2+a] = [2]int{before, (size-1)*s.Stride[a] + Span(s, a) - before - x.Shape[2+a]}
	}
	x = x.Pad(counts, formula.Constant, fill)
	for a := range sizes {
		x = x.Unfold(2+a, s.Kernel[a], s.Stride[a], s.Dilation[a])
	}
	return x.Reshape(shape...)
}

// withoutFlatAxes drops the axes along which nothing slides, but keeps one.
func withoutFlatAxes(x Value, s desc.Sliding) (Value, desc.Sliding) {
	sizes := Slid(x.Shape[2:], s)
	axes := slices.DeleteFunc(Axes(len(sizes)), func(a int) bool {
		return x.Shape[2+a] == 1 && sizes[a] == 1 && s.Kernel[a] == 1 && s.Padding[a] == [2]int{}
	})
	if len(axes) == 0 {
		axes = []int{0}
	}
	return x.Reshape(slices.Concat(x.Shape[:2], Pick(x.Shape[2:], axes))...), keepAxes(s, axes)
}

// Pool takes the maximum or the mean of each window.
func Pool(x Value, s desc.Sliding) Value {
	shape, image := slices.Concat(x.Shape[:2], Slid(x.Shape[2:], s)), Axes(x.Rank())[2:]
	function := map[desc.Pooling]string{desc.MaxPool: "amax", desc.MeanPool: "mean"}[s.By]
	padded := slices.ContainsFunc(s.Padding, func(p [2]int) bool { return p != [2]int{} })
	if slices.Equal(s.Kernel, x.Shape[2:]) && !padded && slices.Max(s.Dilation) == 1 {
		return x.Reduce(function, image...)
	}
	s.SkipPadding = s.SkipPadding && padded && s.By == desc.MeanPool
	if x, s = withoutFlatAxes(x, s); len(s.Kernel) > maxImageRank || x.IsConstant() {
		return poolByFormula(x, s).Reshape(shape...)
	}
	l := layer{Node: desc.Node{Kind: desc.Pool, Sliding: s}}
	redo := func(args ...Value) Value { return Pool(args[0], s) }
	return l.on(slices.Concat(x.Shape[:2], Slid(x.Shape[2:], s)), redo, x).Reshape(shape...)
}

func poolByFormula(x Value, s desc.Sliding) Value {
	if s.By == desc.MaxPool {
		return Windows(x, s, math.Inf(-1)).Reduce("amax", x.Rank())
	}
	total, counted := Windows(x, s, 0).Reduce("sum", x.Rank()), x.term.draft.Full(With(x.Shape, 1, 0, 1), 1)
	if !s.SkipPadding {
		counted = counted.Pad(slices.Concat(make([][2]int, 2), s.Padding), formula.Constant, 1)
		s.Padding = make([][2]int, len(s.Padding))
	}
	counts := Windows(counted, s, 0).Reduce("sum", x.Rank())
	for a, size := range total.Shape[2:] {
		counts = counts.Part(2+a, 0, size)
	}
	return Call("/", total, counts)
}

// Conv is a convolution. weight has PyTorch's shape, and bias may be left out.
func Conv(x, weight, bias Value, s desc.Sliding) Value {
	if s.Transposed {
		return convTransposed(x, weight, bias, s)
	}
	channels := weight.Shape[0]
	shape := slices.Concat([]int{x.Shape[0], channels}, Slid(x.Shape[2:], s))
	s = cloned(s)
	x = absorbPadding(x, &s)
	for a, size := range shape[2:] {
		x, weight = cropUnread(x, weight, &s, a, size)
	}
	if s.Groups == 1 && Size(shape[2:]) == 1 && slices.Equal(s.Kernel, x.Shape[2:]) && slices.Max(s.Dilation) == 1 &&
		!slices.ContainsFunc(s.Padding, func(p [2]int) bool { return p != [2]int{} }) {
		links := Size(x.Shape[1:])
		return Dense(x.Reshape(x.Shape[0], links), weight.Reshape(channels, links), bias).Reshape(shape...)
	}
	x, s = withoutFlatAxes(x, s)
	return convLayer(x, weight.Reshape(slices.Concat(weight.Shape[:2], s.Kernel)...), bias, s, channels).Reshape(shape...)
}

func convLayer(x, weight, bias Value, s desc.Sliding, channels int) Value {
	switch {
	case len(s.Kernel) > maxImageRank || x.IsConstant() || !canHold(weight):
		return convByFormula(x, weight, bias, s)
	case !canHold(bias):
		return convLayer(x, weight, Value{}, s, channels).plusChannels(bias)
	}
	l := layer{
		Node:    desc.Node{Kind: desc.Conv, Units: channels, Sliding: s, Frozen: !weight.isWeight()},
		tensors: map[string]Value{"weight": weight, "bias": bias}, channel: 1,
	}
	redo := func(args ...Value) Value { return Conv(args[0], weight, bias, s) }
	return l.on(slices.Concat([]int{x.Shape[0], channels}, Slid(x.Shape[2:], s)), redo, x)
}

func (v Value) plusChannels(bias Value) Value {
	if !bias.Exists() {
		return v
	}
	return v.plus(bias.Reshape(With(ones(v.Rank()-1), bias.Len(), 0)...))
}

// absorbPadding makes zeros that were added to the image part of the convolution.
func absorbPadding(x Value, s *desc.Sliding) Value {
	t := x.term
	if t.op != pad || t.function != string(formula.Constant) || t.fill != 0 {
		return x
	}
	shape, padding := slices.Clone(x.Shape), slices.Clone(s.Padding)
	for i, padded := range t.axes {
		a, ok := counterpart(t.shape, padded, x.Shape)
		if !ok || a < 2 {
			return x
		}
		shape[a] = t.args[0].Shape[padded]
		padding[a-2][0] += t.numbers[2*i]
		padding[a-2][1] += t.numbers[2*i+1]
	}
	s.Padding = padding
	return t.args[0].Reshape(shape...)
}

// cropUnread turns negative padding into a slice of the image. Along an axis with one window, it also
// drops the part of the kernel that meets only padding, and the part of the image that is not read.
func cropUnread(x, weight Value, s *desc.Sliding, a, windows int) (Value, Value) {
	before, after, size, dilation := s.Padding[a][0], s.Padding[a][1], x.Shape[2+a], s.Dilation[a]
	first, last := (max(before, 0)+dilation-1)/dilation, min(s.Kernel[a]-1, (before+size-1)/dilation)
	if windows == 1 && first <= last && before+size > 0 {
		s.Kernel[a], s.Stride[a], s.Dilation[a], s.Padding[a] = last-first+1, 1, 1, [2]int{}
		return x.Slice(2+a, first*dilation-before, s.Kernel[a], dilation), weight.Part(2+a, first, last+1)
	}
	s.Padding[a] = [2]int{max(before, 0), max(after, 0)}
	return x.Part(2+a, max(-before, 0), size+min(after, 0)), weight
}

func convByFormula(x, weight, bias Value, s desc.Sliding) Value {
	if s.Transposed {
		x, weight, s = asPlainConv(x, weight, s)
	}
	sizes, groups := Slid(x.Shape[2:], s), s.Groups
	images, links, channels := x.Shape[0], Size(weight.Shape[1:]), weight.Shape[0]
	columns := Windows(x, s, 0).Move(x.Rank(), 2).Reshape(images, groups, links, Size(sizes))
	y := product(weight.Reshape(1, groups, channels/groups, links), columns)
	return y.Reshape(slices.Concat([]int{images, channels}, sizes)...).plusChannels(bias)
}

func convTransposed(x, weight, bias Value, s desc.Sliding) Value {
	channels := weight.Shape[1] * s.Groups
	shape := slices.Concat([]int{x.Shape[0], channels}, Slid(x.Shape[2:], s))
	strided, usual := false, true
	for a, stride := range s.Stride {
		strided = strided || stride > 1 && x.Shape[2+a] > 1
		usual = usual && min(s.Padding[a][0], s.Padding[a][1]) >= 0 && s.OutputPadding[a] < max(stride, s.Dilation[a])
	}
	if !strided || !usual {
		x, weight, s = asPlainConv(x, weight, s)
		return Conv(x, weight, bias, s)
	}
	x, s = withoutFlatAxes(x, s)
	return convLayer(x, weight.Reshape(slices.Concat(weight.Shape[:2], s.Kernel)...), bias, s, channels).Reshape(shape...)
}

// asPlainConv restates a transposed convolution: the kernel, mirrored, slides over the image with
// zeros between its values.
func asPlainConv(x, weight Value, s desc.Sliding) (Value, Value, desc.Sliding) {
	s = cloned(s)
	for a, stride := range s.Stride {
		size, overlap := x.Shape[2+a], Span(s, a)-1
		if size > 1 {
			spread := x.Reshape(slices.Insert(slices.Clone(x.Shape), 3+a, 1)...).PadAxis(3+a, 0, stride-1, 0)
			x = spread.Reshape(With(x.Shape, size*stride, 2+a)...).Part(2+a, 0, (size-1)*stride+1)
		}
		weight = weight.Flip(2 + a)
		s.Stride[a], s.Padding[a] = 1, [2]int{overlap - s.Padding[a][0], overlap - s.Padding[a][1] + s.OutputPadding[a]}
	}
	in, out := weight.Shape[0]/s.Groups, weight.Shape[1]
	weight = weight.Reshape(s.Groups, in, out, Size(s.Kernel)).Move(2, 1).Reshape(slices.Concat([]int{s.Groups * out, in}, s.Kernel)...)
	s.Transposed, s.OutputPadding = false, nil
	return x, weight, s
}
