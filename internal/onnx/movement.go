package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here move elements and compute nothing.

func (n *node) identity() []*value { return []*value{n.read(0)} }

func (n *node) dropout() []tensor {
	if n.scalar(n.optional(2, 0)) != 0 && n.scalar(n.optional(1, 0.5)) != 0 {
		refuse("it is in training mode, and so is random; export the model in evaluation mode")
	}
	if n.opset() >= 10 {
		n.give(1, onnxfile.Bool)
	}
	return []tensor{n.input(0), n.draft.Full(n.input(0).Shape, 1)}
}

func (n *node) reshape() tensor {
	t, asked := n.input(0), n.lengths(n.input(1))
	shape, open, copies := slices.Clone(asked), slices.Index(asked, shapes.Of(-1)), !n.flag("allowzero")
	for a, length := range shape {
		if length.Is(0) && copies {
			shape[a] = t.Shape[index(a, t.Rank())]
		}
	}
	if open >= 0 {
		shape[open] = draft.One
		if rest, divides := t.Count().Over(draft.Count(shape)); divides || t.IsEmpty() {
			shape[open] = rest
		}
	}
	switch count := draft.Count(shape); {
	case count == t.Count():
	case count.Varies() || t.Count().Varies():
		draft.RefuseSize(count.Plus(t.Count()), "the shape %v cannot become %v at all sizes, unless --size gives a multiple that suits", t.Shape, asked)
	default:
		refuse("the shape %v cannot become %v", t.Shape, asked)
	}
	return t.Reshape(shape...)
}

func (n *node) flatten() tensor {
	t, axis := n.input(0), n.integer("axis", 1)
	if axis != t.Rank() {
		axis = index(axis, t.Rank())
	}
	return flattened(t, axis)
}

// flattened is t as a matrix whose rows hold all from axis on.
func flattened(t tensor, axis int) tensor {
	return t.Reshape(draft.Count(t.Shape[:axis]), draft.Count(t.Shape[axis:]))
}

func (n *node) transpose() tensor {
	t := n.input(0)
	axes := draft.Axes(t.Rank())
	slices.Reverse(axes)
	if perm := n.setting("perm"); perm.Exists() {
		if axes = distinctAxes(n.integers(perm), t.Rank()); len(axes) != t.Rank() {
			refuse("its perm %v does not fit the shape %v", axes, t.Shape)
		}
	}
	return t.Transpose(axes...)
}

func (n *node) squeeze() tensor {
	t := n.input(0)
	axes := distinctAxes(n.list("axes", 1, 13), t.Rank())
	var shape draft.Shape
	for a, size := range t.Shape {
		switch named := slices.Contains(axes, a); {
		case named && !size.Is(1):
			refuse("axis %d of the shape %v is not of size 1", a, t.Shape)
		case !named && (!size.Is(1) || len(axes) > 0):
			shape = append(shape, size)
		}
	}
	return t.Reshape(shape...)
}

func (n *node) unsqueeze() tensor {
	t, axes := n.input(0), n.list("axes", 1, 13)
	for _, axis := range slices.Sorted(slices.Values(distinctAxes(axes, min(t.Rank()+len(axes), draft.MaxRank)))) {
		t = t.WithAxis(min(axis, t.Rank()))
	}
	return t
}

func (n *node) concat() tensor {
	parts := n.inputs()
	if n.opset() >= 4 {
		n.required("axis")
	}
	return draft.Concat(n.axis(parts[0], 1), parts...)
}

func (n *node) split() []tensor {
	t := n.input(0)
	axis := n.axis(t, 0)
	var sizes draft.Shape
	if given := n.listed("split", 1, 13); given.Exists() {
		sizes = n.lengths(given)
	}
	total, count := t.Shape[axis], len(n.Outputs)
	if len(sizes) == 0 && n.integer("num_outputs", count) == count && (total.Mod(count).Is(0) || n.opset() >= 18) {
		each := total.CeilDiv(count)
		sizes = append(slices.Repeat(draft.Shape{each}, count-1), total.Minus(each.Scaled(count-1)))
	}
	if len(sizes) != count {
		refuse("its sizes do not split %v values into %d parts", total, count)
	}
	return parts(t, axis, sizes)
}

// parts splits t along an axis.
func parts(t tensor, axis int, sizes draft.Shape) (parts []tensor) {
	start := draft.Zero
	for _, size := range sizes {
		if size.Min() < 0 || !start.Plus(size).AtMost(t.Shape[axis]) {
			break
		}
		parts = append(parts, t.Slice(axis, start, size, 1))
		start = start.Plus(size)
	}
	if start != t.Shape[axis] || len(parts) != len(sizes) {
		refuse("its sizes do not split %v values into %d parts", t.Shape[axis], len(sizes))
	}
	return parts
}

func (n *node) slice() tensor {
	t := n.input(0)
	starts, ends, axes, steps := n.listed("starts", 1, 10), n.listed("ends", 2, 10), n.list("axes", 3, 10), n.list("steps", 4, 10)
	if !starts.Exists() || !ends.Exists() {
		refuse("it lacks its starts or its ends")
	}
	count := starts.Len()
	if count > t.Rank() {
		refuse("it has %d starts for the shape %v", count, t.Shape)
	}
	if axes == nil {
		axes = draft.Axes(count)
	}
	if steps == nil {
		steps = slices.Repeat([]int{1}, count)
	}
	if ends.Len() != count || len(axes) != count || len(steps) != count || slices.Contains(steps, 0) {
		refuse("its starts, ends, axes and steps must be equally many, and no step 0")
	}
	for i, axis := range distinctAxes(axes, t.Rank()) {
		if from, to := starts.Flat().At(0, i), ends.Flat().At(0, i); from.IsSymbolic() && to.IsSymbolic() {
			t = clamped(t, axis, from.Lengths()[0], to.Lengths()[0], steps[i])
		} else {
			t = n.sliceAt(t, axis, from, to, steps[i])
		}
	}
	return t
}

// clamped is a slice whose bounds may count from the end, or lie beyond the axis.
func clamped(t tensor, axis int, start, end draft.Extent, step int) tensor {
	size := t.Shape[axis]
	lowest, highest := draft.Zero, size
	if step < 0 {
		lowest, highest = shapes.Of(-1), size.Shifted(-1)
	}
	start = draft.Min(draft.Max(fromStart(start, size), draft.Zero), highest)
	end = draft.Min(draft.Max(fromStart(end, size), lowest), highest)
	return t.Slice(axis, start, draft.Max(shapes.Steps(start, end, step), draft.Zero), step)
}

func (n *node) expand() tensor {
	t := n.input(0)
	return t.Broadcast(draft.Joint(t.Shape, n.sizes(n.input(1))))
}

func (n *node) tile() tensor {
	t, repeats := n.input(0), n.sizes(n.input(1))
	if len(repeats) != t.Rank() {
		refuse("it has %d repeats for the shape %v", len(repeats), t.Shape)
	}
	for a, times := range repeats {
		single := t.WithAxis(a)
		t = single.Broadcast(draft.With(single.Shape, times, a)).Reshape(draft.With(t.Shape, times.Times(t.Shape[a]), a)...)
	}
	return t
}

func (n *node) pad() tensor {
	t, given, axes := n.input(0), n.listed("pads", 1, 11), draft.Axes(n.input(0).Rank())
	if n.opset() == 1 {
		given = n.required("paddings")
	} else if !given.Exists() {
		refuse("it lacks its pads")
	}
	pads := n.lengths(given)
	if n.has(3) {
		axes = distinctAxes(n.integers(n.input(3)), t.Rank())
	}
	if len(pads) != 2*len(axes) {
		refuse("it has %d pads for %d axes", len(pads), len(axes))
	}
	counts := make(draft.Padding, t.Rank())
	for i, a := range axes {
		counts[a] = [2]draft.Extent{pads[i], pads[len(axes)+i]}
	}
	mode, fill := formula.Mode(n.choice("mode", "constant", "reflect", "edge", "wrap")), n.optional(2, n.float("value", 0))
	switch {
	case mode != formula.Constant || fill.IsEmpty():
		return t.Pad(counts, mode, 0)
	case fill.IsConstant():
		return t.Pad(counts, mode, n.scalar(fill))
	}
	inside := n.draft.Full(t.Shape, 1).Pad(counts, mode, 0)
	return draft.Call("where", inside, t.Pad(counts, mode, 0), fill.Reshape())
}

func (n *node) centerCropPad() tensor {
	t, sizes, axes := n.input(0), n.sizes(n.input(1)), draft.Axes(n.input(0).Rank())
	if given := n.setting("axes"); given.Exists() {
		axes = distinctAxes(n.integers(given), t.Rank())
	}
	if len(sizes) != len(axes) {
		refuse("it has %d sizes for %d axes", len(sizes), len(axes))
	}
	counts := make(draft.Padding, t.Rank())
	for i, a := range axes {
		more := sizes[i].Minus(t.Shape[a])
		half := more.Div(2)
		if draft.Min(more, draft.Zero) != draft.Zero {
			half = more.CeilDiv(2)
		}
		counts[a] = [2]draft.Extent{half, more.Minus(half)}
	}
	return t.Pad(counts, formula.Constant, 0)
}

func (n *node) depthToSpace() tensor {
	t, block := n.filled(0, 4, 4), n.positive("blocksize", 0)
	b := shapes.Of(block)
	images, channels, height, width := t.Shape[0], t.Shape[1].Div(block).Div(block), t.Shape[2], t.Shape[3]
	if n.choice("mode", "DCR", "CRD") == "DCR" {
		t = t.Reshape(images, b, b, channels, height, width).Transpose(0, 3, 4, 1, 5, 2)
	} else {
		t = t.Reshape(images, channels, b, b, height, width).Transpose(0, 1, 4, 2, 5, 3)
	}
	return t.Reshape(images, channels, height.Times(b), width.Times(b))
}

func (n *node) spaceToDepth() tensor {
	t, block := n.filled(0, 4, 4), n.positive("blocksize", 0)
	b := shapes.Of(block)
	images, channels, height, width := t.Shape[0], t.Shape[1], t.Shape[2].Div(block), t.Shape[3].Div(block)
	order := []int{0, 3, 5, 1, 2, 4}
	if n.choice("mode", "DCR", "CRD") == "CRD" {
		order = []int{0, 1, 3, 5, 2, 4}
	}
	return t.Reshape(images, channels, height, b, width, b).Transpose(order...).Reshape(images, channels.Times(b).Times(b), height, width)
}

func (n *node) triangle() tensor {
	t := n.ranked(0, 2, draft.MaxRank)
	matrix, text := t.Shape[t.Rank()-2:], "where(column - row >= k, x, 0)"
	if n.integer("upper", 1) == 0 {
		text = "where(column - row <= k, x, 0)"
	}
	return draft.Compute(text, n.places(matrix, 1), n.places(matrix, 0), n.optional(1, 0).Reshape(), t)
}
