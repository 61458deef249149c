package draft

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// maxRuns is the most slices that stand for a constant list of places.
const maxRuns = 8

// Take picks the places ids along an axis, which ids' own axes replace. A negative place counts from
// the end. A computed one that is out of range gives NaN.
func (v Value) Take(axis int, ids Value) Value {
	shape := slices.Concat(v.Shape[:axis], ids.Shape, v.Shape[axis+1:])
	ids = ids.fromEnd(v.Shape[axis])
	switch {
	case Count(shape).Is(0):
		return v.term.draft.Full(shape, 0)
	case v.IsEmpty():
		Refuse("it picks from a tensor without values")
	case ids.IsConstant() && !v.Shape[axis].Varies():
		if picked := v.takeByViews(axis, shapes.Fixed(ids.Places(v.Dim(axis))...)); picked.Exists() {
			return picked.Reshape(shape...)
		}
	case ids.isKnown():
		if picked := v.takeByViews(axis, ids.placesAlong(v.Shape[axis])); picked.Exists() {
			return picked.Reshape(shape...)
		}
	default:
		if start, step, ok := ids.progression(); ok && start.Min() >= 0 && step > 0 {
			if v.isWeight() && v.term.purpose != Buffer {
				v.Learnt("weight")
			}
			return v.Slice(axis, start, ids.Count(), step).Reshape(shape...)
		}
		if picked := v.takeRow(axis, ids); picked.Exists() {
			return picked.Reshape(shape...)
		}
		if picked := v.takeWindows(axis, ids); picked.Exists() {
			return picked.Reshape(shape...)
		}
		if axis == 0 && v.isWeight() && v.term.purpose != Buffer {
			return embed(v.Shaped(v.Dim(0), v.Len()/v.Dim(0)), ids.fromStart(v.Dim(0))).Reshape(shape...)
		}
	}
	return taken(v, axis, ids).Reshape(shape...)
}

// Lookup is Take from a table that is no weight, whatever it comes from.
func (v Value) Lookup(axis int, ids Value) Value {
	if v.isWeight() {
		v = v.Copy()
		v.term.source = ""
	}
	return v.Take(axis, ids)
}

func taken(v Value, axis int, ids Value) Value {
	axes, args := lean([]int{axis}, v)
	x := args[0]
	return add(term{
		op: take, shape: With(x.Shape, ids.Count(), axes...), args: []Value{x, ids.Flat().Named("places")}, axes: axes,
		redo: func(args ...Value) Value { return args[0].Take(axes[0], args[1]) },
	})
}

// TakeAlong picks along an axis as Take does, but each row of v has ids of its own. The other axes broadcast.
func (v Value) TakeAlong(axis int, ids Value) Value {
	shapeFor := func(x, ids Value, axis int) Shape { return Joint(With(x.Shape, One, axis), ids.Shape) }
	distinct := ids.Unrepeated()
	axes, args := lean([]int{axis}, v, distinct)
	return add(term{
		op: take, function: takeAlong, shape: shapeFor(args[0], args[1], axes[0]), args: args, axes: axes,
		redo: func(args ...Value) Value { return args[0].TakeAlong(axes[0], args[1]) },
	}).Reshape(shapeFor(v, distinct, axis)...).Broadcast(shapeFor(v, ids, axis))
}

// Diagonal is that of the last two axes, which must be equal.
func (v Value) Diagonal() Value {
	axis, size := v.Rank()-2, v.Shape.Last()
	if size.Varies() { // a slice's step cannot
		return v.TakeAlong(axis+1, v.term.draft.Arange(size).WithAxis(1).Ranked(v.Rank())).At(axis+1, 0)
	}
	return v.Reshape(slices.Concat(v.Shape[:axis], Shape{size.Times(size)})...).Slice(axis, Zero, size, size.Int()+1)
}

const takeAlong = "take_along_axis"

// fromStart counts from the start those places along an axis of the given size that count from the end.
func (v Value) fromStart(size int) Value {
	t := v.term
	for t.function == "cast" {
		t = t.args[0].term
	}
	if v.NonNegative() || t.draft.ChecksIDs && t.op == input && t.integer.exists() {
		return v
	}
	return Compute("where(id < 0, id + size, id)", v, v.term.draft.Number(float64(size)))
}

// fromEnd undoes fromStart, which Keras does itself before every embedding.
func (v Value) fromEnd(size Extent) Value {
	t := v.term
	if v.IsConstant() || t.function != "where" || size.Varies() {
		return v
	}
	ids := t.args[2]
	isOfIDs := func(v Value, function string, number float64) bool {
		return v.isComputed() && v.term.function == function && v.Count() == ids.Count() && v.term.args[0].Same(ids) && v.term.args[1].Is(number)
	}
	if !isOfIDs(t.args[0], "<", 0) || !isOfIDs(t.args[1], "+", float64(size.Int())) || t.args[1].term.wrapsToSmall() {
		return v
	}
	return ids.Indexes(t.indexes).Reshape(v.Shape...)
}

// Places lists a constant's elements as places from the start of an axis of the given size.
func (v Value) Places(size int) []int {
	numbers := v.Numbers()
	places := make([]int, len(numbers))
	for i, x := range numbers {
		if x != math.Trunc(x) || x < -float64(size) || x >= float64(size) {
			Refuse("the index %v is out of range for %d", x, size)
		}
		places[i] = (int(x) + size) % size
	}
	return places
}

// placesAlong is Places where they or the axis depend on sizes.
func (v Value) placesAlong(size Extent) Shape {
	places := v.Lengths()
	for i, place := range places {
		if place.Max() < 0 {
			places[i] = place.Plus(size)
		}
	}
	return places
}

// Run tells where the places in v begin, if they are neighbours along an axis of the given size.
func (v Value) Run(size Extent) (start Extent, ok bool) {
	start, step, ok := v.progression()
	if v.IsSymbolic() {
		places := v.placesAlong(size)
		start, step, ok = places[0], 1, isSpaced(places, 1)
	}
	return start, ok && step == 1 && start.Min() >= 0 && start.Plus(v.Count()).AtMost(size)
}

// isSpaced reports whether each place lies a step beyond the one before it.
func isSpaced(places Shape, step int) bool {
	for i, place := range places {
		if place != places[0].Shifted(i*step) {
			return false
		}
	}
	return true
}

// takeByViews picks places by slices or a sliding window, if they are that regular.
// The result has the right elements in some shape.
func (v Value) takeByViews(axis int, places Shape) Value {
	type run struct {
		start       Extent
		count, step int
	}
	var runs []run
	for rest := places; len(rest) > 0; {
		r := run{rest[0], 1, 1}
		if len(rest) > 1 && !rest[1].Minus(rest[0]).Varies() {
			r.step = rest[1].Minus(rest[0]).Int()
		}
		for r.count < len(rest) && rest[r.count] == r.start.Shifted(r.count*r.step) {
			r.count++
		}
		if r.count == 2 && len(rest) > 2 && rest[2] == rest[1].Shifted(1) && r.step != 1 {
			r = run{rest[0], 1, 1} // the second place begins a plain run
		}
		runs, rest = append(runs, r), rest[r.count:]
	}

	first, regular := runs[0], len(runs) > 1 && !places.Varies()
	for i, r := range runs {
		regular = regular && r == run{first.start.Plus(runs[1].start.Minus(first.start).Scaled(i)), first.count, first.step}
	}
	if regular {
		stride := runs[1].start.Minus(first.start).Int()
		switch last := runs[len(runs)-1].start.Shifted((first.count - 1) * first.step); {
		case stride > 0 && first.step == 0:
			rows := v.Slice(axis, first.start, shapes.Of(len(runs)), stride).WithAxis(axis + 1)
			return rows.Broadcast(With(rows.Shape, shapes.Of(first.count), axis+1))
		case stride > 0 && first.step > 0 && len(runs) > maxRuns:
			return v.Between(axis, first.start, last.Shifted(1)).Unfold(axis, first.count, stride, first.step).Move(v.Rank(), axis+1)
		}
	}
	if len(runs) > maxRuns {
		return Value{}
	}
	parts := make([]Value, len(runs))
	for i, r := range runs {
		if r.step == 0 {
			parts[i] = v.Slice(axis, r.start, One, 1).Broadcast(With(v.Shape, shapes.Of(r.count), axis))
		} else {
			parts[i] = v.Slice(axis, r.start, shapes.Of(r.count), r.step)
		}
	}
	return Concat(axis, parts...)
}

// takeWindows picks by a sliding window, if ids is a column of evenly spaced taps plus a row of places that has a size.
// That is how PyTorch writes unfold.
func (v Value) takeWindows(axis int, ids Value) Value {
	t := ids.term
	if t.op != call || t.function != "+" || t.wrapsToSmall() || len(t.shape) != 2 {
		return Value{}
	}
	for i, taps := range t.args {
		start, step, ok := t.args[1-i].progression()
		if !ok || step < 1 || !taps.isKnown() || !taps.IsConstant() || taps.Count() != t.shape[0] || taps.Shape[0] != t.shape[0] || t.args[1-i].Count() != t.shape[1] {
			continue
		}
		offsets := taps.Lengths()
		first, dilation := start.Plus(offsets[0]), offsets[1].Minus(offsets[0]).Int()
		end := first.Plus(t.shape[1].Shifted(-1).Scaled(step)).Shifted((len(offsets)-1)*dilation + 1)
		if dilation > 0 && isSpaced(offsets, dilation) && first.Min() >= 0 && end.AtMost(v.Shape[axis]) {
			return v.Between(axis, first, end).Unfold(axis, len(offsets), step, dilation).Move(v.Rank(), axis)
		}
	}
	return Value{}
}

// Scatter puts updates where Take would read. Of those with one id, the last stands.
func (v Value) Scatter(axis int, ids, updates Value) Value {
	return v.scattered(scatter, axis, ids, updates)
}

// ScatterAdd adds them there.
func (v Value) ScatterAdd(axis int, ids, updates Value) Value {
	return v.scattered(scatterAdd, axis, ids, updates)
}

func (v Value) scattered(op operation, axis int, ids, updates Value) Value {
	if updates.IsEmpty() || v.IsEmpty() {
		return v
	}
	axes, args := lean([]int{axis}, v, updates.Reshape(With(v.Shape, ids.Count(), axis)...))
	return add(term{
		op: op, shape: args[0].Shape, args: []Value{args[0], ids.Flat().Named("places"), args[1]}, axes: axes,
		redo: func(args ...Value) Value { return args[0].scattered(op, axes[0], args[1], args[2]) },
	}).Reshape(v.Shape...)
}
