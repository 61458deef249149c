package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Transpose puts the axes in the given order.
func (v Value) Transpose(order ...int) Value {
	shape := Pick(v.Shape, order)
	if fine, owners := v.unmerged(); fine != nil {
		parts := Axes(len(fine))
		slices.SortStableFunc(parts, func(a, b int) int { return slices.Index(order, owners[a]) - slices.Index(order, owners[b]) })
		return v.Reshape(fine...).Transpose(parts...).Reshape(shape...)
	}
	axes, args := lean(slices.DeleteFunc(slices.Clone(order), func(a int) bool { return v.Shape[a].Is(1) }), v)
	switch x, t := args[0], v.term; {
	case slices.IsSorted(axes) || v.IsEmpty():
		return v.Reshape(shape...)
	case t.op == transpose && slices.Equal(x.Shape, t.shape):
		return t.args[0].Transpose(Pick(t.axes, axes)...).Reshape(shape...)
	case v.Unrepeated().term != t:
		return v.Unrepeated().Transpose(order...).Broadcast(shape)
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

// Between is the elements from start up to end along an axis.
func (v Value) Between(axis int, start, end Extent) Value {
	return v.Slice(axis, start, end.Minus(start), 1)
}

// Part is Between for fixed places.
func (v Value) Part(axis, start, end int) Value {
	return v.Between(axis, shapes.Of(start), shapes.Of(end))
}

// At is the elements at one place along an axis, which is dropped.
func (v Value) At(axis, place int) Value {
	return v.Part(axis, place, place+1).Reshape(Pick(v.Shape, Without(v.Rank(), axis))...)
}

// Flip reverses an axis.
func (v Value) Flip(axis int) Value {
	return v.Slice(axis, v.Shape[axis].Shifted(-1), v.Shape[axis], -1)
}

// Slice is the count elements along an axis that begin at start and lie step apart.
func (v Value) Slice(axis int, start, count Extent, step int) Value {
	shape, size := With(v.Shape, count, axis), v.Shape[axis]
	if count.Is(1) {
		step = 1
	}
	switch last := start.Plus(count.Shifted(-1).Scaled(step)); {
	case Count(shape).Is(0):
		return v.term.draft.Full(shape, 0)
	case min(start.Min(), last.Min()) < 0 || !start.Below(size) || !last.Below(size):
		Refuse("it reads the places %v to %v along an axis of size %v%s", start, last, size, shapes.WhereBeyond(last.Shifted(1), size))
	case count == size && step == 1:
		return v
	case shape.Varies() && v.IsConstant() && !v.Learns():
		if x, ok := v.Uniform(); ok {
			return v.term.draft.Full(shape, x)
		}
	}
	if a, ok := counterpart(v.Shape, axis, v.term.shape); ok {
		if inner := v.term.sliceWithin(a, start, count, step); inner.Exists() {
			return inner.Reshape(shape...)
		}
	}
	if step == 1 && axis < v.Rank()-1 && v.splitsRows() {
		// That split is a copy, and the next reshape may undo it, as when scores are shifted by their relative positions.
		rest := Count(v.Shape[axis+1:])
		first, length, all := start.Times(rest), count.Times(rest), size.Times(rest)
		if first.Min() >= 0 && min(length.Min(), all.Min()) > 0 && first.Below(all) && first.Plus(length).AtMost(all) { // bounds of products may be loose
			return v.Reshape(slices.Concat(v.Shape[:axis], Shape{all})...).Slice(axis, first, length, 1).Reshape(shape...)
		}
	}
	axes, args := lean([]int{axis}, v)
	return add(term{
		op: slice, shape: With(args[0].Shape, count, axes...), args: args, axes: axes, numbers: []Extent{start, shapes.Of(step)},
		redo: func(args ...Value) Value { return args[0].Slice(axes[0], start, count, step) },
	}).Reshape(shape...)
}

// step is the distance between the places that a slice reads.
func (t *term) step() int { return t.numbers[1].Int() }

// sliceWithin takes a slice of t from its operands, where t only moves them.
func (t *term) sliceWithin(axis int, start, count Extent, step int) Value {
	switch {
	case t.op == transpose:
		return t.redo(t.args[0].Slice(t.axes[axis], start, count, step))
	case t.op == repeat && slices.Contains(t.axes, axis):
		return t.args[0].Broadcast(With(t.shape, count, axis))
	case t.op == slice && t.axes[0] == axis:
		return t.args[0].Slice(axis, t.numbers[0].Plus(start.Scaled(t.step())), count, step*t.step())
	case t.op == concat && t.axes[0] == axis && (step == 1 || step > 1 && !t.shape.Varies() && !start.Varies()):
		var parts []Value
		for _, part := range t.args {
			// Of the slice's places, those from enters on lie in this part or after it, and those from leaves on after it.
			enters, leaves := start.Scaled(-1).CeilDiv(step), part.Shape[axis].Minus(start).CeilDiv(step)
			_, from, fromKnown := shapes.Ordered(enters, Zero)
			to, _, toKnown := shapes.Ordered(leaves, count)
			switch {
			case fromKnown && toKnown && from.Below(to):
				parts = append(parts, part.Slice(axis, start.Plus(from.Scaled(step)), to.Minus(from), step))
			case !leaves.AtMost(Zero) && !count.AtMost(enters) && enters != leaves:
				return Value{} // it meets the part at only some sizes
			}
			start = start.Minus(part.Shape[axis])
		}
		return Concat(axis, parts...)
	}
	return Value{}
}

// maxParts is the most operands of one concat.
const maxParts = 64

// Concat joins values along an axis.
func Concat(axis int, parts ...Value) Value {
	shape := With(parts[0].Shape, Zero, axis)
	var merged []Value
	for _, part := range parts {
		if part.Rank() != len(shape) || !slices.Equal(With(part.Shape, Zero, axis), With(shape, Zero, axis)) {
			Refuse("the shapes %v and %v cannot be joined along axis %d", parts[0].Shape, part.Shape, axis)
		}
		shape[axis] = shape[axis].Plus(part.Shape[axis])
		if Count(shape); !part.IsEmpty() {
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
	if row := last.Unrepeated(); v.isComputed() && row.Same(v) && row.Shape[axis].Is(1) && slices.Equal(row.Shape, v.Shape) {
		*last = v.Broadcast(With(v.Shape, last.Shape[axis].Shifted(1), axis))
		return parts
	}
	a, b := last.term, v.term
	if a.op != slice || b.op != slice || !a.args[0].Same(b.args[0]) || !slices.Equal(a.args[0].Shape, b.args[0].Shape) {
		return append(parts, v)
	}
	along, start := a.axes[0], a.numbers[0]
	if b.axes[0] != along || a.step() != 1 || b.step() != 1 || b.numbers[0] != start.Plus(a.shape[along]) ||
		Count(a.shape[:along]) != Count(v.Shape[:axis]) {
		return append(parts, v)
	}
	*last = a.args[0].Between(along, start, b.numbers[0].Plus(b.shape[along])).Reshape(With(v.Shape, last.Shape[axis].Plus(v.Shape[axis]), axis)...)
	return parts
}

// Overwrite is v with block in the place that begins at the given corner.
func (v Value) Overwrite(corner Shape, block Value) Value {
	for a, start := range corner {
		if end := start.Plus(block.Shape[a]); block.Shape[a] != v.Shape[a] {
			middle := v.Between(a, start, end).Overwrite(With(corner, Zero, a), block)
			return Concat(a, v.Between(a, Zero, start), middle, v.Between(a, end, v.Shape[a]))
		}
	}
	return block
}

// Broadcast repeats v to fill a shape.
func (v Value) Broadcast(shape Shape) Value {
	if !slices.Equal(Joint(v.Shape, shape), shape) {
		Refuse("the shape %v does not fit %v", v.Shape, shape)
	}
	switch Count(shape) {
	case v.Count():
		return v.Reshape(shape...)
	case Zero:
		return v.term.draft.Full(shape, 0)
	}
	x, lean := v.Unrepeated().Ranked(len(shape)), squeezed(shape)
	part, _ := regroup(x.Shape, shape, lean)
	axes := slices.DeleteFunc(Axes(len(lean)), func(a int) bool { return part[a].Max() > 1 })
	return add(term{
		op: repeat, shape: lean, args: []Value{x.Reshape(part...)}, axes: axes,
		redo: func(args ...Value) Value {
			return args[0].Broadcast(Joint(args[0].Shape, With(lean, One, Without(len(lean), axes...)...)))
		},
	}).Reshape(shape...)
}

// Unrepeated is v with size 1 along the axes where it is plainly repeated.
func (v Value) Unrepeated() Value {
	if t := v.term; t.op == repeat {
		if shape, ok := regroup(t.args[0].Shape, t.shape, v.Shape); ok {
			return t.args[0].Reshape(shape...)
		}
	}
	return v
}
