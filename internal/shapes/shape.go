package shapes

import (
	"slices"
	"strings"
)

// Shape is the length of each axis of a value. In a description there is at least one axis, and a nil Shape is one
// that a fault hides.
type Shape []Extent

// Fixed is the shape with the given lengths.
func Fixed(lengths ...int) (s Shape) {
	for _, n := range lengths {
		s = append(s, Of(n))
	}
	return s
}

// Scalar is the shape of one value.
var Scalar = Fixed(1)

// Ints lists the lengths of a shape that cannot vary, such as a tensor's. It panics on any other.
func (s Shape) Ints() (lengths []int) {
	for _, e := range s {
		lengths = append(lengths, e.Int())
	}
	return lengths
}

// Varies reports whether any axis depends on a size.
func (s Shape) Varies() bool { return slices.ContainsFunc(s, Extent.Varies) }

// beyondLimits is where counts stop growing, so that they cannot overflow.
const beyondLimits = 1 << 30

// Size is the most values that s holds, or 0 if it has no axes.
func (s Shape) Size() int {
	if len(s) == 0 {
		return 0
	}
	size := int64(1)
	for _, e := range s {
		size = min(size*int64(min(e.Max(), beyondLimits)), beyondLimits)
	}
	return int(size)
}

// Count is the number of values, or a constant beyond every limit.
func (s Shape) Count() Extent {
	if s.Size() == beyondLimits {
		return Of(beyondLimits)
	}
	count := Of(1)
	for _, e := range s {
		count = count.Times(e)
	}
	return count
}

// String spells s as a description does: [2, 3].
func (s Shape) String() string {
	axes := make([]string, len(s))
	for i, e := range s {
		axes[i] = e.String()
	}
	return "[" + strings.Join(axes, ", ") + "]"
}

// Last is the length of the last axis.
func (s Shape) Last() Extent { return s[len(s)-1] }

// With is s with the given lengths in the place of one axis.
func (s Shape) With(axis int, lengths ...Extent) Shape {
	return slices.Concat(s[:axis], lengths, s[axis+1:]).OrScalar()
}

// OrScalar is s, or Scalar if it has no axes.
func (s Shape) OrScalar() Shape {
	if len(s) == 0 {
		return Scalar
	}
	return s
}

// WhereUnlike names sizes at which two shapes do not match, from the last axis back. See [Extent.Where].
func WhereUnlike(a, b Shape) string {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if x, y := a[len(a)-i], b[len(b)-i]; !x.Is(1) && !y.Is(1) && x != y {
			return WhereDiffer(x, y)
		}
	}
	return ""
}
