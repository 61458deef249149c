package formula

import (
	"slices"
	"strconv"
	"strings"
)

// The limits of a value within a formula.
const (
	MaxAxes   = 8
	MaxValues = 1 << 28
)

// Shape is the size of each axis of a value. There is at least one axis; a nil Shape is one that
// a fault hides.
type Shape []int

// Size is the number of values, or 0 for a hidden shape. It stops growing beyond every limit, so
// that it cannot overflow.
func (s Shape) Size() int {
	const beyondLimits = 1 << 30
	if len(s) == 0 {
		return 0
	}
	size := int64(1)
	for _, n := range s {
		size = min(size*int64(min(n, beyondLimits)), beyondLimits)
	}
	return int(size)
}

// String spells s as a description does: [2, 3].
func (s Shape) String() string {
	axes := make([]string, len(s))
	for i, size := range s {
		axes[i] = strconv.Itoa(size)
	}
	return "[" + strings.Join(axes, ", ") + "]"
}

// Last is the size of the last axis.
func (s Shape) Last() int { return s[len(s)-1] }

// With is s with the given sizes in the place of one axis.
func (s Shape) With(axis int, sizes ...int) Shape {
	return slices.Concat(s[:axis], sizes, s[axis+1:]).orScalar()
}

func (s Shape) orScalar() Shape {
	if len(s) == 0 {
		return scalar
	}
	return s
}

var scalar = Shape{1}

// Broadcast is the shape to which NumPy repeats a and b, if there is one.
func Broadcast(a, b Shape) (Shape, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	if slices.Equal(a, b) {
		return a, true
	}
	joint := slices.Clone(a)
	for i, size := range b {
		switch at := len(a) - len(b) + i; {
		case joint[at] == 1:
			joint[at] = size
		case size != 1 && size != joint[at]:
			return nil, false
		}
	}
	return joint, true
}
