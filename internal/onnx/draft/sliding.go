package draft

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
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

// Slid is the sizes that an image has after s.
func Slid(image Shape, s desc.Sliding) Shape {
	sizes := make(Shape, len(image))
	for a, length := range image {
		if w := s.Window(a, length); s.Transposed {
			sizes[a] = w.Spread(length).Shifted(s.OutputPadding[a])
		} else {
			sizes[a] = w.Places(length)
		}
		if sizes[a].Min() < 1 || length.Min() < 1 {
			Refuse("a kernel of %v does not fit an image of %v%s", s.Kernel, image, shapes.WhereBeyond(One, sizes[a]))
		}
	}
	return sizes
}

// Windows gives x one more axis, which runs through the window of each place. Padding is fill.
func Windows(x Value, s desc.Sliding, fill float64) Value {
	sizes := Slid(x.Shape[2:], s)
	shape, counts := slices.Concat(x.Shape[:2], sizes, shapes.Fixed(Size(s.Kernel))), make(Padding, x.Rank())
	for a, places := range sizes {
		w := s.Window(a, x.Shape[2+a])
		after := w.Spread(places).Plus(w.After).Minus(x.Shape[2+a])
		if after.Varies() {
			after = shapes.Of(after.Max())
		}
		counts[2+a] = [2]Extent{w.Before, after}
	}
	x = x.Pad(counts, formula.Constant, fill)
	for a, places := range sizes {
		x = x.Unfold(2+a, s.Kernel[a], s.Stride[a], s.Dilation[a]).Between(2+a, Zero, places)
	}
	return x.Reshape(shape...)
}

func isPadded(s desc.Sliding) bool {
	return slices.ContainsFunc(s.Padding, func(p [2]int) bool { return p != [2]int{} })
}

// coversImage reports whether s has one window, which is all of x.
func coversImage(x Value, s desc.Sliding) bool {
	return slices.Equal(shapes.Fixed(s.Kernel...), x.Shape[2:]) && !isPadded(s) && slices.Max(s.Dilation) == 1
}

// withoutFlatAxes drops the axes along which nothing slides, but keeps one.
func withoutFlatAxes(x Value, s desc.Sliding) (Value, desc.Sliding) {
	sizes := Slid(x.Shape[2:], s)
	axes := slices.DeleteFunc(Axes(len(sizes)), func(a int) bool {
		return x.Shape[2+a].Is(1) && sizes[a].Is(1) && s.Kernel[a] == 1 && s.Padding[a] == [2]int{}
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
	if coversImage(x, s) {
		return x.Reduce(function, image...)
	}
	s.SkipPadding = s.SkipPadding && isPadded(s) && s.By == desc.MeanPool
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
	total, counted := Windows(x, s, 0).Reduce("sum", x.Rank()), x.term.draft.Full(With(x.Shape, One, 0, 1), 1)
	if !s.SkipPadding {
		counted = counted.Pad(FixedPadding(slices.Concat(make([][2]int, 2), s.Padding)), formula.Constant, 1)
		s.Padding = make([][2]int, len(s.Padding))
	}
	counts := Windows(counted, s, 0).Reduce("sum", x.Rank())
	for a, size := range total.Shape[2:] {
		counts = counts.Between(2+a, Zero, size)
	}
	return Call("/", total, counts)
}

// Conv is a convolution. weight has PyTorch's shape, and bias may be left out.
func Conv(x, weight, bias Value, s desc.Sliding) Value {
	if s.Transposed {
		return convTransposed(x, weight, bias, s)
	}
	channels := weight.Shape[0]
	shape := slices.Concat(Shape{x.Shape[0], channels}, Slid(x.Shape[2:], s))
	if patches := patchesBy(x, weight, s); patches.Exists() {
		return patches.Reshape(shape...).plusChannels(bias)
	}
	if s = cloned(s); !s.Same {
		x = absorbPadding(x, &s)
		for a, places := range shape[2:] {
			x, weight = cropUnread(x, weight, &s, a, places)
		}
	}
	if s.Groups == 1 && coversImage(x, s) {
		links := Count(x.Shape[1:])
		return Dense(x.Reshape(x.Shape[0], links), weight.Reshape(channels, links), bias).Reshape(shape...)
	}
	return convLayer(x, weight, bias, s, channels).Reshape(shape...)
}

// patchesBy is the windows of x, if a filter only gives each of their values a channel: by tap, or by channel of x.
// ONNX has no operator that cuts an image into patches, so exporters write such a convolution.
func patchesBy(x, weight Value, s desc.Sliding) Value {
	taps, links := Size(s.Kernel), weight.Dim(1)*Size(s.Kernel)
	if taps == 1 || s.Groups != 1 || weight.Dim(0) != links || !weight.IsConstant() {
		return Value{}
	}
	for tapAxis, channelOf := range []func(link int) int{
		func(link int) int { return link%taps*(links/taps) + link/taps },
		func(link int) int { return link },
	} {
		seen := 0
		picks := func(w float64) bool {
			isOwn := channelOf(seen%links) == seen/links
			seen++
			return isOwn && w == 1 || !isOwn && w == 0
		}
		if weight.All(picks) && seen == links*links {
			return Windows(x, s, 0).Move(x.Rank(), 1+tapAxis)
		}
	}
	return Value{}
}

func convLayer(x, weight, bias Value, s desc.Sliding, channels Extent) Value {
	x, s = withoutFlatAxes(x, s)
	switch weight = weight.Reshape(slices.Concat(weight.Shape[:2], shapes.Fixed(s.Kernel...))...); {
	case len(s.Kernel) > maxImageRank || x.IsConstant() || !canHold(weight):
		return convByFormula(x, weight, bias, s)
	case !canHold(bias):
		return convLayer(x, weight, Value{}, s, channels).plusChannels(bias)
	}
	l := layer{
		Node:    desc.Node{Kind: desc.Conv, Units: channels.Int(), Sliding: s, Frozen: !weight.isWeight()},
		tensors: map[string]Value{"weight": weight, "bias": bias}, channel: 1,
	}
	redo := func(args ...Value) Value { return Conv(args[0], weight, bias, s) }
	return l.on(slices.Concat(Shape{x.Shape[0], channels}, Slid(x.Shape[2:], s)), redo, x)
}

func (v Value) plusChannels(bias Value) Value {
	if !bias.Exists() {
		return v
	}
	return v.plus(bias.Reshape(With(Ones(v.Rank()-1), bias.Count(), 0)...))
}

// absorbPadding makes zeros that were added to the image part of the convolution.
func absorbPadding(x Value, s *desc.Sliding) Value {
	t := x.term
	if t.op != pad || t.function != string(formula.Constant) || t.fill != 0 || Shape(t.numbers).Varies() {
		return x
	}
	shape, padding := slices.Clone(x.Shape), slices.Clone(s.Padding)
	for i, padded := range t.axes {
		a, ok := counterpart(t.shape, padded, x.Shape)
		if !ok || a < 2 {
			return x
		}
		shape[a] = t.args[0].Shape[padded]
		padding[a-2][0] += t.numbers[2*i].Int()
		padding[a-2][1] += t.numbers[2*i+1].Int()
	}
	s.Padding = padding
	return t.args[0].Reshape(shape...)
}

// cropUnread turns negative padding into a slice of the image. Along an axis with one window, it also
// drops the part of the kernel that meets only padding, and the part of the image that is not read.
func cropUnread(x, weight Value, s *desc.Sliding, a int, windows Extent) (Value, Value) {
	before, after, length, dilation := s.Padding[a][0], s.Padding[a][1], x.Shape[2+a], s.Dilation[a]
	first, last := (max(before, 0)+dilation-1)/dilation, min(s.Kernel[a]-1, (before+length.Max()-1)/dilation)
	if windows.Is(1) && !length.Varies() && first <= last && before+length.Max() > 0 {
		s.Kernel[a], s.Stride[a], s.Dilation[a], s.Padding[a] = last-first+1, 1, 1, [2]int{}
		return x.Slice(2+a, shapes.Of(first*dilation-before), shapes.Of(s.Kernel[a]), dilation), weight.Part(2+a, first, last+1)
	}
	s.Padding[a] = [2]int{max(before, 0), max(after, 0)}
	return x.Between(2+a, shapes.Of(max(-before, 0)), length.Shifted(min(after, 0))), weight
}

func convByFormula(x, weight, bias Value, s desc.Sliding) Value {
	if s.Transposed {
		x, weight, s = asPlainConv(x, weight, s)
	}
	sizes, groups := Slid(x.Shape[2:], s), shapes.Of(s.Groups)
	images, links, channels := x.Shape[0], Count(weight.Shape[1:]), weight.Shape[0]
	columns := Windows(x, s, 0).Move(x.Rank(), 2).Reshape(images, groups, links, Count(sizes))
	y := product(weight.Reshape(One, groups, channels.Div(s.Groups), links), columns)
	return y.Reshape(slices.Concat(Shape{images, channels}, sizes)...).plusChannels(bias)
}

func convTransposed(x, weight, bias Value, s desc.Sliding) Value {
	channels := weight.Shape[1].Scaled(s.Groups)
	shape := slices.Concat(Shape{x.Shape[0], channels}, Slid(x.Shape[2:], s))
	strided, usual := false, true
	for a, stride := range s.Stride {
		strided = strided || stride > 1 && !x.Shape[2+a].Is(1)
		usual = usual && min(s.Padding[a][0], s.Padding[a][1]) >= 0 && s.OutputPadding[a] < max(stride, s.Dilation[a])
	}
	if !strided || !usual {
		x, weight, s = asPlainConv(x, weight, s)
		return Conv(x, weight, bias, s)
	}
	return convLayer(x, weight, bias, s, channels).Reshape(shape...)
}

// asPlainConv restates a transposed convolution: the kernel, mirrored, slides over the image with
// zeros between its values.
func asPlainConv(x, weight Value, s desc.Sliding) (Value, Value, desc.Sliding) {
	s = cloned(s)
	for a, stride := range s.Stride {
		length, overlap := x.Shape[2+a], s.Span(a)-1
		if !length.Is(1) {
			spread := x.WithAxis(3+a).PadAxis(3+a, 0, stride-1, 0)
			x = spread.Reshape(With(x.Shape, length.Scaled(stride), 2+a)...).Between(2+a, Zero, length.Scaled(stride).Shifted(1-stride))
		}
		weight = weight.Flip(2 + a)
		s.Stride[a], s.Padding[a] = 1, [2]int{overlap - s.Padding[a][0], overlap - s.Padding[a][1] + s.OutputPadding[a]}
	}
	in, out := weight.Dim(0)/s.Groups, weight.Dim(1)
	weight = weight.Shaped(s.Groups, in, out, Size(s.Kernel)).Move(2, 1).Shaped(slices.Concat([]int{s.Groups * out, in}, s.Kernel)...)
	s.Transposed, s.OutputPadding = false, nil
	return x, weight, s
}
