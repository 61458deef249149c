package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Padding is the places to add before and after each axis. Negative ones are removed.
type Padding [][2]Extent

// FixedPadding is the Padding of the given numbers.
func FixedPadding(counts [][2]int) (padding Padding) {
	for _, count := range counts {
		padding = append(padding, [2]Extent(shapes.Fixed(count[:]...)))
	}
	return padding
}

// Pad lengthens or shortens the axes. fill is what the mode formula.Constant puts into new places.
func (v Value) Pad(counts Padding, mode formula.Mode, fill float64) Value {
	var axes []int
	var numbers []Extent
	whole, shape := v, slices.Clone(v.Shape)
	for a, count := range counts {
		cutBefore, before := Ordered(count[0], Zero)
		cutAfter, after := Ordered(count[1], Zero)
		shape[a] = shape[a].Plus(count[0]).Plus(count[1])
		if kept := v.Shape[a].Plus(cutBefore).Plus(cutAfter); mode == formula.Constant && kept.Varies() && kept.Min() < 1 && before.Plus(after) != Zero {
			// No axis may be empty at only some sizes, so this one grows first.
			return whole.Pad(With(counts, [2]Extent{before, after}, a), mode, fill).Between(a, cutBefore.Scaled(-1), shape[a].Minus(cutBefore))
		}
		if before != Zero || after != Zero {
			axes, numbers = append(axes, a), append(numbers, before, after)
		}
		v = v.Between(a, cutBefore.Scaled(-1), v.Shape[a].Plus(cutAfter))
	}
	switch {
	case len(axes) == 0:
		return v
	case v.IsEmpty() && mode == formula.Constant:
		return v.term.draft.Full(shape, fill)
	case v.IsEmpty():
		Refuse("it pads a tensor without values")
	}
	axes, args := lean(axes, v)
	t := term{op: pad, shape: slices.Clone(args[0].Shape), args: args, axes: axes, numbers: numbers, function: string(mode), fill: fill}
	counts = t.padding()
	for a, count := range counts {
		t.shape[a] = t.shape[a].Plus(count[0]).Plus(count[1])
	}
	t.redo = func(args ...Value) Value { return args[0].Pad(counts, mode, fill) }
	return add(t).Reshape(shape...)
}

// padding is the counts of a pad for each of its axes.
func (t *term) padding() Padding {
	counts := make(Padding, len(t.shape))
	for i, a := range t.axes {
		counts[a] = [2]Extent(t.numbers[2*i:])
	}
	return counts
}

// PadAxis pads one axis with a number.
func (v Value) PadAxis(axis, before, after int, fill float64) Value {
	return v.Pad(FixedPadding(With(make([][2]int, v.Rank()), [2]int{before, after}, axis)), formula.Constant, fill)
}

// PadEnd is PadAxis for the end alone, by a length that may depend on sizes.
func (v Value) PadEnd(axis int, after Extent, fill float64) Value {
	return v.Pad(With(make(Padding, v.Rank()), [2]Extent{Zero, after}, axis), formula.Constant, fill)
}

// Unfold slides a window along an axis, which then counts the windows. A new last axis runs within one.
func (v Value) Unfold(axis, size, step, dilation int) Value {
	span := (size-1)*dilation + 1
	if min(size, step, dilation) < 1 || span > v.Shape[axis].Min() || v.IsEmpty() {
		Refuse("a window of %d with the step %d and the dilation %d does not fit the shape %v%s",
			size, step, dilation, v.Shape, shapes.WhereBeyond(shapes.Of(span), v.Shape[axis]))
	}
	count, taps := shapes.Window{Span: span, Stride: step}.Places(v.Shape[axis]), shapes.Of(size)
	shape := append(With(v.Shape, count, axis), taps)
	switch {
	case size == 1:
		return v.Slice(axis, Zero, count, step).Reshape(shape...)
	case count.Is(1):
		return v.Slice(axis, Zero, taps, dilation).Move(axis, v.Rank()-1).Reshape(shape...)
	}
	axes, args := lean([]int{axis}, v)
	windows := add(term{
		op: unfold, shape: append(With(args[0].Shape, count, axes...), shapes.Of(span)), args: args, axes: axes, numbers: shapes.Fixed(span, step),
		redo: func(args ...Value) Value { return args[0].Unfold(axes[0], span, step, 1) },
	})
	return windows.Slice(windows.Rank()-1, Zero, taps, dilation).Reshape(shape...)
}

// Resize gives the last axes other sizes, as the formula function of that name does.
func (v Value) Resize(sizes Shape, mode formula.Mode, alignCorners bool) Value {
	first := v.Rank() - len(sizes)
	axes, args := lean(Axes(v.Rank())[first:], v)
	t := term{
		op: resize, shape: slices.Concat(args[0].Shape[:axes[0]], sizes), args: args, axes: axes, function: string(mode),
		redo: func(args ...Value) Value { return args[0].Resize(sizes, mode, alignCorners) },
	}
	if alignCorners {
		t.numbers = []Extent{One}
	}
	return add(t).Reshape(slices.Concat(v.Shape[:first], sizes)...)
}
