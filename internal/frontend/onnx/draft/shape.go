package draft

import (
	"math"
	"slices"
)

// MaxRank is the most axes that a value may have on the way. Those of size 1 never reach a description.
const MaxRank = 24

// Size is the number of elements of a shape. It refuses one that no tensor could have.
func Size(shape []int) int {
	size, bound := 1, 1.0
	for _, n := range shape {
		if bound *= float64(max(n, 1)); n < 0 || bound >= math.MaxInt32 || len(shape) > MaxRank {
			Refuse("the shape %v is negative or too large", shape[:min(len(shape), MaxRank)])
		}
		size *= n
	}
	return size
}

// Axes is 0, 1, ... up to rank.
func Axes(rank int) []int {
	axes := make([]int, rank)
	for a := range axes {
		axes[a] = a
	}
	return axes
}

// Pick lists the items at the given places.
func Pick[T any](list []T, places []int) []T {
	picked := make([]T, len(places))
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
func With(shape []int, size int, axes ...int) []int {
	shape = slices.Clone(shape)
	for _, a := range axes {
		shape[a] = size
	}
	return shape
}

// Strides is the distance between neighbours along each axis, in row-major order.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	for a := range strides {
		strides[a] = Size(shape[a+1:])
	}
	return strides
}

// Joint is the shape that the given ones broadcast to.
func Joint(shapes ...[]int) (joint []int) {
	for _, shape := range shapes {
		wider := slices.Concat(ones(len(shape)-len(joint)), joint)
		for i, size := range shape {
			switch own := &wider[len(wider)-len(shape)+i]; {
			case *own == 1:
				*own = size
			case size != 1 && size != *own:
				Refuse("the shapes %v and %v do not broadcast", joint, shape)
			}
		}
		joint = wider
	}
	return joint
}

func jointOf(values []Value) (joint []int) {
	for _, v := range values {
		joint = Joint(joint, v.Shape)
	}
	return joint
}

func ones(n int) []int { return slices.Repeat([]int{1}, max(n, 0)) }

func squeezed(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(size int) bool { return size == 1 })
}

// trimmed is shape without the leading axes of size 1, which broadcasting supplies.
func trimmed(shape []int) []int {
	for len(shape) > 0 && shape[0] == 1 {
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
		return !slices.Contains(axes, a) && !slices.ContainsFunc(args, func(v Value) bool { return v.Shape[a] != 1 })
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
func counterpart(from []int, axis int, to []int) (int, bool) {
	stride := Size(from[axis+1:])
	for a, size := range to {
		if size == from[axis] && Size(to[a+1:]) == stride {
			return a, true
		}
	}
	return 0, false
}

// regroup follows a reshape of the shape from into to. part broadcasts to from, and the result is
// the shape in which its elements broadcast to to alike. There is none if an axis of to would hold
// both axes along which part varies and axes along which it is repeated.
func regroup(part, from, to []int) ([]int, bool) {
	type run struct {
		size   int
		varies bool
	}
	var runs []run
	for a, size := range from {
		switch varies, last := part[a] > 1, len(runs)-1; {
		case size == 1:
		case last >= 0 && runs[last].varies == varies:
			runs[last].size *= size
		default:
			runs = append(runs, run{size, varies})
		}
	}
	shape := ones(len(to))
	for a, size := range to {
		if size == 1 {
			continue
		}
		if len(runs) == 0 || runs[0].size%size != 0 {
			return nil, false
		}
		if runs[0].varies {
			shape[a] = size
		}
		if runs[0].size /= size; runs[0].size == 1 {
			runs = runs[1:]
		}
	}
	return shape, len(runs) == 0
}
