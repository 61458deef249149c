package desc

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Sliding says how the window of a convolution or pool moves. Each list has an item for each axis
// after the channels.
type Sliding struct {
	Kernel, Stride, Dilation []int
	Padding                  [][2]int // before and after
	Same                     bool     // the padding is "same", and depends on a size; Padding is then unused

	Groups        int   // Conv
	Transposed    bool  // Conv
	OutputPadding []int // Conv, if Transposed

	By          Pooling // Pool
	Ceil        bool    // Pool: a last window may reach beyond the padding
	SkipPadding bool    // Pool: a mean does not count the padding
}

// Span is the number of positions from a window's first to its last, along one axis.
func (s Sliding) Span(axis int) int { return (s.Kernel[axis]-1)*s.Dilation[axis] + 1 }

// Window is how the window moves along one axis of some length.
func (s Sliding) Window(axis int, length shapes.Extent) shapes.Window {
	w := shapes.Window{Span: s.Span(axis), Stride: s.Stride[axis], Ceil: s.Ceil}
	if s.Same {
		w, _ = w.Same(length)
	} else {
		w.Before, w.After = shapes.Of(s.Padding[axis][0]), shapes.Of(s.Padding[axis][1])
	}
	return w
}

// Pooling is what a pool takes of each window.
type Pooling string

// The poolings.
const (
	MaxPool  Pooling = "max"
	MeanPool Pooling = "mean"
)

// Poolings lists the choices of a pool's key by. The first is the default.
var Poolings = []Pooling{MaxPool, MeanPool}

const maxSpatialAxes = 3

// perAxis reads one whole number, or a list with one for each axis.
func (n *pending) perAxis(key string, least int64, otherwise ...int) []int {
	value, ok := get[any](n.table, key, "")
	if !ok {
		return otherwise
	}
	shape, items := flatten(value, 1)
	counts, ok := wholeNumbers(items, least)
	if !ok || shapes.Fixed(shape...).Size() > maxSpatialAxes {
		n.wrongType(key, fmt.Sprintf("a whole number from %d to 16,777,216, or a list with one for each axis", least))
	}
	return counts
}

func wholeNumbers(items []any, least int64) (numbers []int, ok bool) {
	for _, item := range items {
		number, ok := item.(int64)
		if !ok || number < least || number > MaxCount {
			return nil, false
		}
		numbers = append(numbers, int(number))
	}
	return numbers, len(numbers) > 0
}

func (n *pending) readPadding() {
	value, written := get[any](n.table, "padding", "")
	n.Sliding.Same = value == "same"
	if !written || n.Sliding.Same || value == "valid" {
		n.Sliding.Padding = [][2]int{{}}
		return
	}
	shape, items := flatten(value, 2)
	counts, ok := wholeNumbers(items, 0)
	if !ok || len(shape) == 2 && shape[1] != 2 {
		n.wrongType("padding", `"same", a whole number from 0, or a list with a number or a pair [before, after] for each axis`)
		return
	}
	for pair := range slices.Chunk(counts, max(len(shape), 1)) {
		n.Sliding.Padding = append(n.Sliding.Padding, [2]int{pair[0], pair[len(pair)-1]})
	}
}

func (n *pending) readWindowKeys() {
	n.require("kernel", "3")
	n.Sliding.Kernel = n.perAxis("kernel", 1)
	n.Sliding.Stride = n.perAxis("stride", 1, usualStride(n.Node)...)
	n.readPadding()
	n.Sliding.Dilation = n.perAxis("dilation", 1, 1)
	n.Batched = n.flag("batched", false)
}

func usualStride(n *Node) []int {
	if n.Kind == Pool {
		return n.Sliding.Kernel
	}
	return []int{1}
}

func (n *pending) readConv() {
	s := &n.Sliding
	n.Units = n.requiredCount("channels")
	n.readWindowKeys()
	s.Groups = max(n.count("groups"), 1)
	n.Activation = n.activation("activation", Identity)
	n.Bias = n.flag("bias", true)
	s.Transposed = n.flag("transposed", false)
	s.OutputPadding = n.perAxis("output_padding", 0, 0)
	if n.has("output_padding") && !s.Transposed {
		n.faultf("output_padding", "output_padding belongs to a transposed convolution; remove it, or add transposed = true")
	}
	if s.Same && s.Transposed {
		n.faultf("padding", `a transposed convolution has no padding "same"; give the number of positions to crop`)
	}
}

func (n *pending) readPool() {
	n.Sliding.By, _ = choice(n.table, "by", Poolings)
	n.readWindowKeys()
	n.Sliding.Ceil = n.flag("ceil", false)
	n.Sliding.SkipPadding = !n.flag("count_padding", true)
}

// ChannelAxis is the axis of a convolution's or pool's channels, in its source and in its value.
func (n *Node) ChannelAxis() int {
	if n.Batched {
		return 1
	}
	return 0
}

// slide gives the shape of the source, and the number of windows along each axis after its
// channels. Both are nil after a fault.
func (n *pending) slide() (source, windows Shape) {
	source = n.joined(n.ChannelAxis(), 2, 1+maxSpatialAxes, "[channels, length], [channels, height, width] or [channels, depth, height, width]")
	if source == nil {
		return nil, nil
	}
	s, image, faults := &n.Sliding, source[n.ChannelAxis()+1:], n.r.faults.Len()
	s.Kernel, s.Dilation = forEachAxis(n, "kernel", s.Kernel, source), forEachAxis(n, "dilation", s.Dilation, source)
	if n.r.faults.Len() == faults { // a pool's stride may be its kernel
		s.Stride, s.Padding = forEachAxis(n, "stride", s.Stride, source), forEachAxis(n, "padding", s.Padding, source)
		s.OutputPadding = forEachAxis(n, "output_padding", s.OutputPadding, source)
	}
	padded, paddingVaries := slices.Clone(source[:n.ChannelAxis()+1]), false
	for axis, size := range image {
		if n.r.faults.Len() > faults {
			break
		}
		windows = append(windows, n.windows(axis, size, source))
		w := s.Window(axis, size)
		padded = append(padded, size.Plus(w.Before).Plus(w.After))
		s.Padding[axis], paddingVaries = [2]int{w.Before.Max(), w.After.Max()}, paddingVaries || w.Before.Plus(w.After).Varies()
	}
	s.Same = paddingVaries
	if n.r.faults.Len() == faults && padded.Size() > MaxValues {
		n.faultf("padding", "with its padding, the source has the shape %s, over the limit of 268,435,456 values; pad less", padded)
	}
	if n.r.faults.Len() > faults {
		return nil, nil
	}
	return source, windows
}

func forEachAxis[T any](n *pending, key string, items []T, source Shape) []T {
	axes := len(source) - n.ChannelAxis() - 1
	if len(items) <= 1 {
		return slices.Repeat(items, axes)
	}
	if len(items) != axes {
		n.faultf(key, "%s has %d items, but the shape %s has %d after its channels; give one number, or one for each of those axes", key, len(items), source, axes)
	}
	return items
}

func (n *pending) windows(axis int, length shapes.Extent, source Shape) shapes.Extent {
	s := &n.Sliding
	w, along := s.Window(axis, length), fmt.Sprintf("axis %d of the shape %s", len(source)-len(s.Kernel)+axis, source)
	padding, shortest, one := w.Before.Plus(w.After), length.Min(), shapes.Of(1)
	if s.Transposed {
		places := w.Spread(length).Shifted(s.OutputPadding[axis])
		if places.Min() < 1 {
			n.faultf("padding", "the padding crops %v of the %d positions that come of %s%s; crop less",
				padding, places.Plus(padding).Min(), along, shapes.WhereBeyond(one, places))
		}
		return places
	}
	places, before, widest := w.Places(length), w.Before.Max(), max(w.Before.Max(), w.After.Max())
	switch _, isOneRule := w.Same(length); {
	case s.Same && !isOneRule:
		n.faultf("padding", `with a kernel shorter than its stride, "same" pads %s at only some sizes; give numbers, or the size a multiple of %d`, along, w.Stride)
	case places.Min() < 1:
		n.faultf("kernel", "the kernel spans %d positions, but %s has %d%s, padding included; use a smaller kernel, or more padding",
			w.Span, along, length.Plus(padding).Min(), shapes.WhereBeyond(one, places))
	case n.Kind == Pool && widest >= w.Span:
		n.faultf("padding", "the padding is %d and the kernel spans %d, so a window would hold only padding; pad less", widest, w.Span)
	}
	for i := 0; n.Kind == Pool && s.Dilation[axis] > shortest && i < places.Min() && i*w.Stride < before; i++ {
		if dilation := s.Dilation[axis]; dilation-1-(before-i*w.Stride-1)%dilation >= shortest { // the first tap after the padding
			n.faultf("dilation", "the dilation is %d, but %s has %d positions, so a window would hold only padding; use a smaller one", dilation, along, shortest)
			break
		}
	}
	return places
}

func (n *pending) resolveConv() {
	source, windows := n.slide()
	if source == nil {
		return
	}
	s, channels := n.Sliding, n.width(source[n.ChannelAxis()], "the channels")
	if channels == 0 {
		return
	}
	if channels%s.Groups != 0 || n.Units%s.Groups != 0 {
		n.faultf("groups", "groups is %d; it must divide both the source's %d channels and the node's %d", s.Groups, channels, n.Units)
		return
	}
	n.setShape("channels", slices.Concat(source[:n.ChannelAxis()], shapes.Fixed(n.Units), windows))
	weight, taps := []int{n.Units, channels / s.Groups}, shapes.Fixed(s.Kernel...).Size()
	if s.Transposed {
		weight = []int{channels, n.Units / s.Groups}
	}
	n.addTensor("weight", denseStart(n.Activation, n.Units/s.Groups*taps, channels/s.Groups*taps), append(weight, s.Kernel...)...)
	if n.Bias {
		n.addTensor("bias", Start{}, n.Units)
	}
}

func (n *pending) resolvePool() {
	if source, windows := n.slide(); source != nil {
		n.setShape("from", slices.Concat(source[:n.ChannelAxis()+1], windows))
	}
}

func convSettings(n *Node) []setting {
	return slices.Concat([]setting{countSetting("channels", n.Units, 0)}, windowSettings(n), []setting{
		countSetting("groups", n.Sliding.Groups, 1),
		flagSetting("transposed", n.Sliding.Transposed, false),
		axesSetting("output_padding", n.Sliding.OutputPadding, 0),
		textSetting("activation", n.Activation, Identity),
		flagSetting("bias", n.Bias, true),
	})
}

func poolSettings(n *Node) []setting {
	return slices.Concat([]setting{textSetting("by", n.Sliding.By, MaxPool)}, windowSettings(n), []setting{
		flagSetting("ceil", n.Sliding.Ceil, false),
		flagSetting("count_padding", !n.Sliding.SkipPadding, true),
	})
}

func windowSettings(n *Node) []setting {
	s := n.Sliding
	return []setting{
		axesSetting("kernel", s.Kernel, 0),
		axesSetting("stride", s.Stride, usualStride(n)...),
		{"padding", formatPadding(s), "0"},
		axesSetting("dilation", s.Dilation, 1),
		flagSetting("batched", n.Batched, false),
	}
}

func axesSetting(key string, values []int, usual ...int) setting {
	if values == nil {
		values = usual
	}
	return setting{key, formatPerAxis(values), formatPerAxis(usual)}
}

func formatPerAxis(values []int) string {
	if len(slices.Compact(slices.Clone(values))) == 1 {
		return strconv.Itoa(values[0])
	}
	return FormatShape(values)
}

func formatPadding(s Sliding) string {
	padding := s.Padding
	if s.Same {
		return quote("same")
	}
	if len(padding) == 0 {
		return "0"
	}
	var even []int
	for _, pair := range padding {
		if pair[0] != pair[1] {
			return formatList(spell(padding, func(pair [2]int) string { return FormatShape(pair[:]) }))
		}
		even = append(even, pair[0])
	}
	return formatPerAxis(even)
}
