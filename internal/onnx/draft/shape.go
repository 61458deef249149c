package draft

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

type (
	// Extent is the length of an axis, which may depend on sizes that are known only at run time.
	Extent = shapes.Extent
	// Shape is the length of each axis. It is empty for a lone number.
	Shape = shapes.Shape
)

// The lengths that are most often named.
var (
	Zero = shapes.Of(0)
	One  = shapes.Of(1)
)

// MaxRank is the most axes that a value may have on the way. Those of size 1 never reach a description.
const MaxRank = 24

// Count is the number of elements of a shape. It refuses one that no tensor could have.
func Count(shape Shape) Extent {
	count, bound := One, 1.0
	for _, length := range shape {
		if length.Varies() && length.Min() < 1 {
			Refuse("an axis has %v places, and so none%s; give --size another range", length, shapes.WhereBeyond(One, length))
		}
		if bound *= float64(max(length.Max(), 1)); length.Min() < 0 || bound >= math.MaxInt32 || len(shape) > MaxRank {
			Refuse("the shape %v is negative or too large", shape[:min(len(shape), MaxRank)])
		}
		count = count.Times(length)
	}
	return count
}

// Size is Count for fixed lengths.
func Size(dims []int) int { return Count(shapes.Fixed(dims...)).Int() }

// Fixed is a length that must not depend on a size.
func Fixed(length Extent) int {
	if length.Varies() {
		RefuseSize(length, "it needs a fixed length in the place of %v", length)
	}
	return length.Int()
}

// Dims is Fixed for each axis.
func Dims(shape Shape) []int {
	dims := make([]int, len(shape))
	for a, length := range shape {
		dims[a] = Fixed(length)
	}
	return dims
}

// RefuseSize raises the Fault of an operation that cannot follow the sizes in a length.
func RefuseSize(length Extent, format string, args ...any) {
	for _, size := range length.Sizes() {
		Refuse(format+"; give --shape a number in the place of %s", append(args, size.Name)...)
	}
	Refuse(format, args...)
}

// Ordered gives the smaller and the larger of two lengths, which must be the same ones at all sizes.
func Ordered(a, b Extent) (smaller, larger Extent) {
	smaller, larger, ok := shapes.Ordered(a, b)
	if !ok {
		Refuse("it needs %v and %v in one order, but the first is greater%s and less%s; narrow --size, or give --shape numbers",
			a, b, shapes.WhereBeyond(a, b), shapes.WhereBeyond(b, a))
	}
	return smaller, larger
}

// Min is the smaller of Ordered.
func Min(a, b Extent) Extent { smaller, _ := Ordered(a, b); return smaller }

// Max is the larger of Ordered.
func Max(a, b Extent) Extent { _, larger := Ordered(a, b); return larger }

// Axes is 0, 1, ... up to rank.
func Axes(rank int) []int {
	axes := make([]int, rank)
	for a := range axes {
		axes[a] = a
	}
	return axes
}

// Pick lists the items at the given places.
func Pick[S ~[]T, T any](list S, places []int) S {
	picked := make(S, len(places))
	for i, place := range places {
		picked[i] = list[place]
	}
	return picked
}

// Without lists the axes up to rank that are not among the given ones.
func Without(rank int, axes ...int) []int {
	return slices.DeleteFunc(Axes(rank), func(a int) bool { return slices.Contains(axes, a) })
}

// With is shape with another size along the given axes.
func With[S ~[]T, T any](shape S, size T, axes ...int) S {
	shape = slices.Clone(shape)
	for _, a := range axes {
		shape[a] = size
	}
	return shape
}

// Strides is the distance between neighbours along each axis, in row-major order.
func Strides(shape Shape) Shape {
	strides := make(Shape, len(shape))
	for a := range strides {
		strides[a] = Count(shape[a+1:])
	}
	return strides
}

// Joint is the shape that the given ones broadcast to.
func Joint(all ...Shape) (joint Shape) {
	for _, shape := range all {
		wider, ok := shapes.Broadcast(joint, shape)
		if !ok {
			Refuse("the shapes %v and %v do not broadcast%s", joint, shape, shapes.WhereUnlike(joint, shape))
		}
		joint = wider
	}
	return slices.Clone(joint)
}

func jointOf(values []Value) (joint Shape) {
	for _, v := range values {
		joint = Joint(joint, v.Shape)
	}
	return joint
}

// Ones is the shape of one value with n axes.
func Ones(n int) Shape { return slices.Repeat(Shape{One}, max(n, 0)) }

func squeezed(shape Shape) Shape {
	return slices.DeleteFunc(slices.Clone(shape), func(length Extent) bool { return length.Is(1) })
}

// trimmed is shape without the leading axes of size 1, which broadcasting supplies.
func trimmed(shape Shape) Shape {
	for len(shape) > 0 && shape[0].Is(1) {
		shape = shape[1:]
	}
	return shape
}

func inverse(order []int) []int {
	places := make([]int, len(order))
	for place, a := range order {
		places[a] = place
	}
	return places
}

// lean drops the axes that have size 1 in all of args, but for the given ones, which it renumbers.
func lean(axes []int, args ...Value) ([]int, []Value) {
	kept := slices.DeleteFunc(Axes(args[0].Rank()), func(a int) bool {
		return !slices.Contains(axes, a) && !slices.ContainsFunc(args, func(v Value) bool { return !v.Shape[a].Is(1) })
	})
	renumbered, leaner := make([]int, len(axes)), make([]Value, len(args))
	for i, a := range axes {
		renumbered[i] = slices.Index(kept, a)
	}
	for i, v := range args {
		leaner[i] = v.Reshape(Pick(v.Shape, kept)...)
	}
	return renumbered, leaner
}

// counterpart finds the axis of the shape to that is the given axis of from, if a reshape keeps it whole.
func counterpart(from Shape, axis int, to Shape) (int, bool) {
	stride := Count(from[axis+1:])
	for a, length := range to {
		if length == from[axis] && Count(to[a+1:]) == stride {
			return a, true
		}
	}
	return 0, false
}

// refined is a shape that has the axes of two with one count, where those can be cut alike. For each of its axes,
// it also gives the one of the first shape that holds it.
func refined(a, b Shape) (fine Shape, owners []int, ok bool) {
	b = squeezed(b)
	for axis, left := range a {
		for !left.Is(1) {
			piece := b[0]
			if _, holds := left.Over(piece); !holds {
				piece = left
			}
			rest, holds := b[0].Over(piece)
			if !holds || rest.Min() < 1 {
				return nil, nil, false
			}
			if b[0] = rest; rest.Is(1) {
				b = b[1:]
			}
			left, _ = left.Over(piece)
			fine, owners = append(fine, piece), append(owners, axis)
		}
	}
	return fine, owners, true
}

// unmerged is the shape of v, cut where its term has axes of their own. It is nil unless v has merged axes
// with sizes, whose elements would have to be copied to lie end to end.
func (v Value) unmerged() (fine Shape, owners []int) {
	fine, owners, ok := refined(v.Shape, v.term.shape)
	for a := 1; ok && a < len(fine); a++ {
		if owners[a] == owners[a-1] && fine[a].Varies() {
			return fine, owners
		}
	}
	return nil, nil
}

// splitsRows reports whether the last axis of v has a size, and is a part of that of its term.
func (v Value) splitsRows() bool {
	if !v.Shape.Last().Varies() {
		return false
	}
	parts, divides := v.term.shape.Last().Over(v.Shape.Last())
	return divides && !parts.Is(1)
}

// regroup follows a reshape of the shape from into to. part broadcasts to from, and the result is
// the shape in which its elements broadcast to to alike. There is none if an axis of to would hold
// both axes along which part varies and axes along which it is repeated.
func regroup(part, from, to Shape) (Shape, bool) {
	type run struct {
		length Extent
		varies bool
	}
	var runs []run
	for a, length := range from {
		switch varies, last := part[a].Max() > 1, len(runs)-1; {
		case length.Is(1):
		case last >= 0 && runs[last].varies == varies:
			runs[last].length = runs[last].length.Times(length)
		default:
			runs = append(runs, run{length, varies})
		}
	}
	shape := Ones(len(to))
	for a, length := range to {
		if length.Is(1) {
			continue
		}
		if len(runs) == 0 {
			return nil, false
		}
		rest, divides := runs[0].length.Over(length)
		if !divides {
			return nil, false
		}
		if runs[0].varies {
			shape[a] = length
		}
		runs[0].length = rest
		if rest.Is(1) {
			runs = runs[1:]
		}
	}
	return shape, len(runs) == 0
}
