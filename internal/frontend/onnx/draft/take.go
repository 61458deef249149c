package draft

import (
	"math"
	"slices"
)

// maxRuns is the most slices that stand for a constant list of places.
const maxRuns = 8

// Take picks the places ids along an axis, which ids' own axes replace. A negative place counts from
// the end. A computed one that is out of range gives NaN.
func (v Value) Take(axis int, ids Value) Value {
	shape := slices.Concat(v.Shape[:axis], ids.Shape, v.Shape[axis+1:])
	switch {
	case Size(shape) == 0:
		return v.term.draft.Full(shape, 0)
	case v.Len() == 0:
		Refuse("it picks from a tensor without values")
	case ids.IsConstant():
		if picked := v.takeByViews(axis, ids.Places(v.Shape[axis])); picked.Exists() {
			return picked.Reshape(shape...)
		}
	case axis == 0 && v.isWeight() && v.term.purpose != Buffer:
		return embed(v.Reshape(v.Shape[0], v.Len()/v.Shape[0]), ids.fromStart(v.Shape[0])).Reshape(shape...)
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
		op: take, shape: With(x.Shape, ids.Len(), axes...), args: []Value{x, ids.Flat().Named("places")}, axes: axes,
		redo: func(args ...Value) Value { return args[0].Take(axes[0], args[1]) },
	})
}

// fromStart counts from the start those places along an axis of the given size that count from the end.
func (v Value) fromStart(size int) Value {
	if v.NonNegative() {
		return v
	}
	return Compute("where(id < 0, id + size, id)", v, v.term.draft.Number(float64(size)))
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

// takeByViews picks places by slices or a sliding window, if they are that regular.
// The result has the right elements in some shape.
func (v Value) takeByViews(axis int, places []int) Value {
	type run struct{ start, count, step int }
	var runs []run
	for rest := places; len(rest) > 0; {
		r := run{rest[0], 1, 1}
		if len(rest) > 1 {
			r.step = rest[1] - rest[0]
		}
		for r.count < len(rest) && rest[r.count] == r.start+r.count*r.step {
			r.count++
		}
		if r.count == 2 && len(rest) > 2 && rest[2] == rest[1]+1 && r.step != 1 {
			r = run{rest[0], 1, 1} // the second place begins a plain run
		}
		runs, rest = append(runs, r), rest[r.count:]
	}

	first, regular := runs[0], len(runs) > 1
	for i, r := range runs {
		regular = regular && r == run{first.start + i*(runs[1].start-first.start), first.count, first.step}
	}
	if regular {
		stride := runs[1].start - first.start
		switch last := runs[len(runs)-1].start + (first.count-1)*first.step; {
		case stride > 0 && first.step == 0:
			rows := v.Slice(axis, first.start, len(runs), stride)
			rows = rows.Reshape(slices.Insert(slices.Clone(rows.Shape), axis+1, 1)...)
			return rows.Broadcast(With(rows.Shape, first.count, axis+1))
		case stride > 0 && first.step > 0 && len(runs) > maxRuns:
			return v.Part(axis, first.start, last+1).Unfold(axis, first.count, stride, first.step).Move(v.Rank(), axis+1)
		}
	}
	if len(runs) > maxRuns {
		return Value{}
	}
	parts := make([]Value, len(runs))
	for i, r := range runs {
		if r.step == 0 {
			parts[i] = v.Slice(axis, r.start, 1, 1).Broadcast(With(v.Shape, r.count, axis))
		} else {
			parts[i] = v.Slice(axis, r.start, r.count, r.step)
		}
	}
	return Concat(axis, parts...)
}

// ScatterAdd adds each row of the matrix updates to the row of the matrix v that ids names.
func (v Value) ScatterAdd(ids, updates Value) Value {
	if updates.Len() == 0 {
		return v
	}
	return add(term{
		op: scatterAdd, shape: v.Shape, args: []Value{v, ids.Flat().Named("places"), updates}, axes: []int{0},
		redo: func(args ...Value) Value { return args[0].ScatterAdd(args[1], args[2]) },
	})
}
