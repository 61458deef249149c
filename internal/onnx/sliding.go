package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// image is an input of the shape [images, channels, ...].
func (n *node) image(i int) tensor { return n.filled(i, 3, 8) }

// sliding reads how a kernel moves over an image of the given sizes.
func (n *node) sliding(image draft.Shape, kernel []int) desc.Sliding {
	rank := len(image)
	if len(kernel) != rank || slices.Contains(kernel, 0) {
		refuse("a kernel of %v does not fit an image of %v", kernel, image)
	}
	s := desc.Sliding{Kernel: kernel, Stride: n.each("strides", rank, 1, 1), Dilation: n.each("dilations", rank, 1, 1), Padding: make([][2]int, rank)}
	pads, same := n.each("pads", 2*rank, 0, 0), false
	for a, length := range image {
		switch n.autoPad() {
		case "NOTSET":
			s.Padding[a] = [2]int{pads[a], pads[rank+a]}
		case "SAME_UPPER", "SAME_LOWER":
			w, ok := s.Window(a, length).Same(length)
			total := w.Before.Plus(w.After)
			if !ok || total.Varies() && n.autoPad() == "SAME_LOWER" && n.Op != "ConvTranspose" {
				draft.RefuseSize(length, "its padding follows no one rule, unless --size makes %v a multiple of %d", length, s.Stride[a])
			}
			s.Padding[a], same = halves(total.Max(), n.autoPad() == "SAME_UPPER"), same || total.Varies()
		}
	}
	s.Same = same && n.Op != "ConvTranspose"
	return s
}

func (n *node) autoPad() string {
	return n.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
}

// halves shares padding between the start and the end of an axis.
func halves(total int, moreAtEnd bool) [2]int {
	less := total >> 1 // rounds down, also below zero
	if moreAtEnd {
		return [2]int{less, total - less}
	}
	return [2]int{total - less, less}
}

func (n *node) conv() tensor {
	weight := n.image(1)
	return n.convolve(n.image(0), weight, n.maybe(2, weight.Shape[0]))
}

func (n *node) convolve(x, weight, bias tensor) tensor {
	return draft.Conv(x, weight, bias, n.filter(x, weight))
}

// filter is sliding for a convolution of x by weight.
func (n *node) filter(x, weight tensor) desc.Sliding {
	s := n.sliding(x.Shape[2:], draft.Dims(weight.Shape[2:]))
	s.Groups = n.positive("group", 1)
	if x.Dim(1) != weight.Dim(1)*s.Groups || weight.Dim(0)%s.Groups != 0 {
		refuse("weights of the shape %v in %d groups do not fit the shape %v", weight.Shape, s.Groups, x.Shape)
	}
	return s
}

func (n *node) convTranspose() tensor {
	x, weight := n.image(0), n.image(1)
	image := x.Shape[2:]
	s := n.sliding(image, draft.Dims(weight.Shape[2:]))
	s.Transposed, s.Groups, s.OutputPadding = true, n.positive("group", 1), n.each("output_padding", len(image), 0, 0)
	if x.Shape[1] != weight.Shape[0] || x.Dim(1)%s.Groups != 0 {
		refuse("weights of the shape %v in %d groups do not fit the shape %v", weight.Shape, s.Groups, x.Shape)
	}
	wanted, same := n.list("output_shape", len(n.reads), newestOpset+1), n.autoPad() == "SAME_UPPER" || n.autoPad() == "SAME_LOWER"
	if len(wanted) > 0 && len(wanted) < len(image) {
		refuse("its output_shape %v does not fit the shape %v", wanted, x.Shape)
	}
	for a, size := range image {
		switch excess := s.Span(a) + s.OutputPadding[a] - s.Stride[a]; {
		case len(wanted) > 0:
			total := draft.Fixed(size)*s.Stride[a] + excess - wanted[len(wanted)-len(image)+a]
			s.Padding[a] = halves(total, n.autoPad() == "SAME_UPPER")
			if total < 0 {
				s.Padding[a] = [2]int{0, total}
			}
		case same:
			s.Padding[a] = halves(excess, n.autoPad() == "SAME_UPPER")
		}
	}
	return draft.Conv(x, weight, n.maybe(2, weight.Shape[1].Scaled(s.Groups)), s)
}

func (n *node) causalConv() []tensor {
	x := n.filled(0, 3, 3)
	channels, size := x.Shape[1], n.filled(1, 3, 3).Dim(2)
	dilation := n.positive("dilation", 1)
	history := draft.Size([]int{size - 1, dilation})
	all := x.PadAxis(2, history, 0, 0)
	if n.has(3) {
		all = draft.Concat(2, n.shaped(3, x.Shape[0], channels, shapes.Of(history)), x)
	}
	s := desc.Sliding{Kernel: []int{size}, Stride: []int{1}, Dilation: []int{dilation}, Padding: make([][2]int, 1), Groups: x.Dim(1)}
	y := draft.Conv(all, n.shaped(1, channels, draft.One, shapes.Of(size)), n.maybe(2, channels), s)
	if n.choice("activation", "none", "silu", "swish") != "none" {
		y = draft.Call("silu", y)
	}
	return []tensor{y, all.Between(2, x.Shape[2], all.Shape[2])}
}

func (n *node) pooling(x tensor, by desc.Pooling) desc.Sliding {
	s := n.sliding(x.Shape[2:], n.each("kernel_shape", x.Rank()-2, 1, 0))
	s.By, s.Ceil = by, n.flag("ceil_mode") && n.autoPad() == "NOTSET"
	return s
}

func (n *node) maxPool() []tensor {
	x := n.image(0)
	s := n.pooling(x, desc.MaxPool)
	y := draft.Pool(x, s)
	if !n.wants(1) {
		return []tensor{y}
	}
	places := n.draft.Arange(x.Count()).Reshape(x.Shape...)
	if n.flag("storage_order") { // the axes of an image then count from the first
		order := draft.Axes(x.Rank())
		slices.Reverse(order[2:])
		places = places.Reshape(draft.Pick(x.Shape, order)...).Transpose(order...)
	}
	windows := draft.Windows(x, s, math.Inf(-1))
	chosen := draft.Call("==", windows.Reduce("argmax", x.Rank()), n.places(windows.Shape, x.Rank()))
	n.give(1, onnxfile.Int64)
	return []tensor{y, draft.Call("*", chosen, draft.Windows(places, s, 0)).Reduce("sum", x.Rank()).Reshape(y.Shape...)}
}

func (n *node) averagePool() tensor {
	x := n.image(0)
	s := n.pooling(x, desc.MeanPool)
	s.SkipPadding = !n.flag("count_include_pad")
	return draft.Pool(x, s)
}

func (n *node) lpPool() tensor {
	x := n.image(0)
	return norm(draft.Windows(x, n.pooling(x, desc.MeanPool), 0), n.count(n.positive("p", 2)), x.Rank()).At(x.Rank(), 0)
}

func globalPool(function string) operator {
	return one(func(n *node) tensor {
		x := n.ranked(0, 2, draft.MaxRank)
		return x.Reduce(function, draft.Axes(x.Rank())[2:]...)
	})
}

func (n *node) globalLpPool() tensor {
	x := n.image(0)
	return norm(x, n.count(n.positive("p", 2)), draft.Axes(x.Rank())[2:]...)
}

func (n *node) maxUnpool() tensor {
	x := n.image(0)
	s := n.pooling(x, desc.MaxPool)
	s.Transposed, s.OutputPadding = true, make([]int, x.Rank()-2)
	shape := slices.Concat(x.Shape[:2], draft.Slid(x.Shape[2:], s))
	if n.has(2) && !slices.Equal(n.sizes(n.input(2)), shape) {
		refuse("its output_shape is not %v, and ONNX's runtimes disagree on what its indices then mean", shape)
	}
	y := n.draft.Full(shape, 0)
	return n.scatter(y, y.Rank(), n.offsets(n.shaped(1, x.Shape...), y.Count(), draft.One), x, "none")
}

// col2Im adds each value to the place of the padded image from which a window would have read it.
func (n *node) col2Im() tensor {
	x, image := n.filled(0, 3, 3), n.sizes(n.filled(1, 1, 1))
	s := n.sliding(image, draft.Dims(n.sizes(n.input(2))))
	places := draft.Slid(image, s)
	y := x.Reshape(slices.Concat(draft.Shape{x.Shape[0], x.Shape[1].Div(draft.Size(s.Kernel))}, shapes.Fixed(s.Kernel...), places)...)
	for a, length := range image {
		axis := y.Rank() - len(image) + a - 1 // of the places, once the taps have moved behind them
		y = overlapAdded(y.Move(2, axis+1), axis, s.Stride[a], s.Dilation[a])
		start := shapes.Of(s.Padding[a][0])
		if !start.Plus(length).AtMost(y.Shape[axis]) { // no window reaches the last places
			y = y.PadAxis(axis, 0, s.Stride[a], 0)
		}
		y = y.Slice(axis, start, length, 1)
	}
	return y
}

// overlapAdded joins an axis of windows and the next, of their taps. It cuts each window into pieces as long as the stride, and adds those that meet.
func overlapAdded(x tensor, axis, stride, dilation int) tensor {
	merged := func(x tensor, axis int) tensor {
		return x.Reshape(slices.Concat(x.Shape[:axis], draft.Shape{draft.Count(x.Shape[axis : axis+2])}, x.Shape[axis+2:])...)
	}
	x = merged(x.WithAxis(axis+2).PadAxis(axis+2, 0, dilation-1, 0), axis+1)
	count := (x.Dim(axis+1) + stride - 1) / stride
	x = x.PadAxis(axis+1, 0, count*stride-x.Dim(axis+1), 0)
	var pieces []tensor
	for i := range count {
		pieces = append(pieces, x.Part(axis+1, i*stride, (i+1)*stride).PadAxis(axis, i, count-1-i, 0))
	}
	return merged(joinAll("+", pieces), axis)
}
