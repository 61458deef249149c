package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// Transpose puts the axes in the given order.
func (v Value) Transpose(order ...int) Value {
	shape := Pick(v.Shape, order)
	axes, args := lean(slices.DeleteFunc(slices.Clone(order), func(a int) bool { return v.Shape[a] == 1 }), v)
	switch x, t := args[0], v.term; {
	case slices.IsSorted(axes) || v.Len() == 0:
		return v.Reshape(shape...)
	case t.op == transpose && slices.Equal(x.Shape, t.shape):
		return t.args[0].Transpose(Pick(t.axes, axes)...).Reshape(shape...)
	case v.unrepeated().term != t:
		return v.unrepeated().Transpose(order...).Broadcast(shape)
	}
	return add(term{
		op: transpose, shape: squeezed(shape), args: args, axes: axes,
		redo: func(args ...Value) Value { return args[0].Transpose(axes...) },
	}).Reshape(shape...)
}

// Move takes an axis to another place.
func (v Value) Move(from, to int) Value {
	return v.Transpose(slices.Insert(Without(v.Rank(), from), to, from)...)
}

// Transposed is v with its last two axes exchanged.
func (v Value) Transposed() Value { return v.Move(v.Rank()-1, v.Rank()-2) }

// Part is the elements from start up to end along an axis.
func (v Value) Part(axis, start, end int) Value { return v.Slice(axis, start, end-start, 1) }

// At is the elements at one place along an axis, which is dropped.
func (v Value) At(axis, place int) Value {
	return v.Slice(axis, place, 1, 1).Reshape(Pick(v.Shape, Without(v.Rank(), axis))...)
}

// Flip reverses an axis.
func (v Value) Flip(axis int) Value { return v.Slice(axis, v.Shape[axis]-1, v.Shape[axis], -1) }

// Slice is the count elements along an axis that begin at start and lie step apart.
func (v Value) Slice(axis, start, count, step int) Value {
	shape, size := With(v.Shape, count, axis), v.Shape[axis]
	if count == 1 {
		step = 1
	}
	switch last := start + (count-1)*step; {
	case Size(shape) == 0:
		return v.term.draft.Full(shape, 0)
	case min(start, last) < 0 || max(start, last) >= size:
		Refuse("it reads the places %d to %d along an axis of size %d", start, last, size)
	case count == size && step == 1:
		return v
	}
	if a, ok := counterpart(v.Shape, axis, v.term.shape); ok {
		if inner := v.term.sliceWithin(a, start, count, step); inner.Exists() {
			return inner.Reshape(shape...)
		}
	}
	axes, args := lean([]int{axis}, v)
	return add(term{
		op: slice, shape: With(args[0].Shape, count, axes...), args: args, axes: axes, numbers: []int{start, step},
		redo: func(args ...Value) Value { return args[0].Slice(axes[0], start, count, step) },
	}).Reshape(shape...)
}

// sliceWithin takes a slice of t from its operands, where t only moves them.
func (t *term) sliceWithin(axis, start, count, step int) Value {
	switch {
	case t.op == transpose:
		return t.redo(t.args[0].Slice(t.axes[axis], start, count, step))
	case t.op == repeat && slices.Contains(t.axes, axis):
		return t.args[0].Broadcast(With(t.shape, count, axis))
	case t.op == slice && t.axes[0] == axis:
		return t.args[0].Slice(axis, t.numbers[0]+start*t.numbers[1], count, step*t.numbers[1])
	case t.op == concat && t.axes[0] == axis && step == 1:
		var parts []Value
		for _, part := range t.args {
			size := part.Shape[axis]
			if from, to := max(start, 0), min(start+count, size); from < to {
				parts = append(parts, part.Part(axis, from, to))
			}
			start -= size
		}
		return Concat(axis, parts...)
	}
	return Value{}
}

// maxParts is the most operands of one concat.
const maxParts = 64

// Concat joins values along an axis.
func Concat(axis int, parts ...Value) Value {
	shape := With(parts[0].Shape, 0, axis)
	var merged []Value
	for _, part := range parts {
		if part.Rank() != len(shape) || !slices.Equal(With(part.Shape, 0, axis), With(shape, 0, axis)) {
			Refuse("the shapes %v and %v cannot be joined along axis %d", parts[0].Shape, part.Shape, axis)
		}
		shape[axis] += part.Shape[axis]
		if Size(shape); part.Len() > 0 {
			for _, piece := range part.pieces(axis, maxParts-len(parts)-len(merged)) {
				merged = appendPiece(merged, piece, axis)
			}
		}
	}
	switch {
	case len(merged) == 0:
		return parts[0].term.draft.Full(shape, 0)
	case len(merged) == 1:
		return merged[0]
	case len(merged) > maxParts:
		var groups []Value
		for group := range slices.Chunk(merged, maxParts) {
			groups = append(groups, Concat(axis, group...))
		}
		return Concat(axis, groups...)
	}
	axes, args := lean([]int{axis}, merged...)
	return add(term{
		op: concat, shape: With(args[0].Shape, shape[axis], axes...), args: args, axes: axes,
		redo: func(args ...Value) Value { return Concat(axes[0], args...) },
	}).Reshape(shape...)
}

// pieces gives the operands of a concat along the same axis if they are few enough, and else v.
func (v Value) pieces(axis, most int) (pieces []Value) {
	t := v.term
	if a, ok := counterpart(v.Shape, axis, t.shape); !ok || t.op != concat || t.axes[0] != a || len(t.args) > most {
		return []Value{v}
	}
	for _, part := range t.args {
		pieces = append(pieces, part.Reshape(With(v.Shape, part.Shape[t.axes[0]], axis)...))
	}
	return pieces
}

// appendPiece adds v to the operands of a concat. Neighbouring slices of one value become one,
// and so do copies of one row.
func appendPiece(parts []Value, v Value, axis int) []Value {
	if len(parts) == 0 {
		return append(parts, v)
	}
	last := &parts[len(parts)-1]
	if row := last.unrepeated(); v.isComputed() && row.Same(v) && row.Shape[axis] == 1 && slices.Equal(row.Shape, v.Shape) {
		*last = v.Broadcast(With(v.Shape, last.Shape[axis]+1, axis))
		return parts
	}
	a, b := last.term, v.term
	if a.op != slice || b.op != slice || !a.args[0].Same(b.args[0]) || !slices.Equal(a.args[0].Shape, b.args[0].Shape) {
		return append(parts, v)
	}
	along, start := a.axes[0], a.numbers[0]
	if b.axes[0] != along || a.numbers[1] != 1 || b.numbers[1] != 1 || b.numbers[0] != start+a.shape[along] ||
		Size(a.shape[:along]) != Size(v.Shape[:axis]) {
		return append(parts, v)
	}
	*last = a.args[0].Part(along, start, b.numbers[0]+b.shape[along]).Reshape(With(v.Shape, last.Shape[axis]+v.Shape[axis], axis)...)
	return parts
}

// Overwrite is v with block in the place that begins at the given corner.
func (v Value) Overwrite(corner []int, block Value) Value {
	for a, start := range corner {
		if end := start + block.Shape[a]; end-start < v.Shape[a] {
			middle := v.Part(a, start, end).Overwrite(With(corner, 0, a), block)
			return Concat(a, v.Part(a, 0, start), middle, v.Part(a, end, v.Shape[a]))
		}
	}
	return block
}

// Broadcast repeats v to fill a shape.
func (v Value) Broadcast(shape []int) Value {
	if !slices.Equal(Joint(v.Shape, shape), shape) {
		Refuse("the shape %v does not fit %v", v.Shape, shape)
	}
	switch Size(shape) {
	case v.Len():
		return v.Reshape(shape...)
	case 0:
		return v.term.draft.Full(shape, 0)
	}
	x, lean := v.unrepeated().Ranked(len(shape)), squeezed(shape)
	part, _ := regroup(x.Shape, shape, lean)
	axes := slices.DeleteFunc(Axes(len(lean)), func(a int) bool { return part[a] > 1 })
	return add(term{
		op: repeat, shape: lean, args: []Value{x.Reshape(part...)}, axes: axes,
		redo: func(args ...Value) Value {
			return args[0].Broadcast(Joint(args[0].Shape, With(lean, 1, Without(len(lean), axes...)...)))
		},
	}).Reshape(shape...)
}

// unrepeated is v with size 1 along the axes where it is plainly repeated.
func (v Value) unrepeated() Value {
	if t := v.term; t.op == repeat {
		if shape, ok := regroup(t.args[0].Shape, t.shape, v.Shape); ok {
			return t.args[0].Reshape(shape...)
		}
	}
	return v
}

// Pad adds places before and after each axis, or removes them where a count is negative.
// fill is what the mode formula.Constant puts there.
func (v Value) Pad(counts [][2]int, mode formula.Mode, fill float64) Value {
	var axes, numbers []int
	shape := slices.Clone(v.Shape)
	for a, count := range counts {
		if shape[a] += count[0] + count[1]; max(count[0], count[1]) > 0 {
			axes, numbers = append(axes, a), append(numbers, max(count[0], 0), max(count[1], 0))
		}
		v = v.Part(a, max(-count[0], 0), v.Shape[a]+min(count[1], 0))
	}
	switch {
	case len(axes) == 0:
		return v
	case v.Len() == 0 && mode == formula.Constant:
		return v.term.draft.Full(shape, fill)
	case v.Len() == 0:
		Refuse("it pads a tensor without values")
	}
	axes, args := lean(axes, v)
	t := term{op: pad, shape: slices.Clone(args[0].Shape), args: args, axes: axes, numbers: numbers, function: string(mode), fill: fill}
	counts = t.padding()
	for a, count := range counts {
		t.shape[a] += count[0] + count[1]
	}
	t.redo = func(args ...Value) Value { return args[0].Pad(counts, mode, fill) }
	return add(t).Reshape(shape...)
}

// padding is the counts of a pad for each of its axes.
func (t *term) padding() [][2]int {
	counts := make([][2]int, len(t.shape))
	for i, a := range t.axes {
		counts[a] = [2]int(t.numbers[2*i:])
	}
	return counts
}

// PadAxis pads one axis with a number.
func (v Value) PadAxis(axis, before, after int, fill float64) Value {
	counts := make([][2]int, v.Rank())
	counts[axis] = [2]int{before, after}
	return v.Pad(counts, formula.Constant, fill)
}

// Unfold slides a window along an axis, which then counts the windows. A new last axis runs within one.
func (v Value) Unfold(axis, size, step, dilation int) Value {
	span := (size-1)*dilation + 1
	if min(size, step, dilation) < 1 || span > v.Shape[axis] || v.Len() == 0 {
		Refuse("a window of %d with the step %d and the dilation %d does not fit the shape %v", size, step, dilation, v.Shape)
	}
	count := (v.Shape[axis]-span)/step + 1
	shape := append(With(v.Shape, count, axis), size)
	switch {
	case size == 1:
		return v.Slice(axis, 0, count, step).Reshape(shape...)
	case count == 1:
		return v.Slice(axis, 0, size, dilation).Move(axis, v.Rank()-1).Reshape(shape...)
	}
	axes, args := lean([]int{axis}, v)
	windows := add(term{
		op: unfold, shape: append(With(args[0].Shape, count, axes...), span), args: args, axes: axes, numbers: []int{span, step},
		redo: func(args ...Value) Value { return args[0].Unfold(axes[0], span, step, 1) },
	})
	return windows.Slice(windows.Rank()-1, 0, size, dilation).Reshape(shape...)
}

// Resize gives the last axes other sizes, as the formula function of that name does.
func (v Value) Resize(sizes []int, mode formula.Mode, alignCorners bool) Value {
	first := v.Rank() - len(sizes)
	axes, args := lean(Axes(v.Rank())[first:], v)
	t := term{
		op: resize, shape: slices.Concat(args[0].Shape[:axes[0]], sizes), args: args, axes: axes, function: string(mode),
		redo: func(args ...Value) Value { return args[0].Resize(sizes, mode, alignCorners) },
	}
	if alignCorners {
		t.numbers = []int{1}
	}
	return add(t).Reshape(slices.Concat(v.Shape[:first], sizes)...)
}
