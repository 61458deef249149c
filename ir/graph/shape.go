package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Axis is the identity of an axis. Values meet along the axes that they share, and are repeated
// along the others. So an axis that an operation does not mention, such as that of a batch or of a
// derivative's directions, passes through it untouched.
type Axis int32

// Role is what an axis counts. In memory the later roles lie further out.
type Role int32

// The roles.
const (
	Feature   Role = iota // the elements of a value of the description
	Inner                 // the terms of a sum, or a part of another axis
	Direction             // the rows or columns of a Jacobian
	Time                  // the steps of a scan
	Sample                // the rows of a batch
)

const roleShift = 27

// Batch is the one axis of samples.
const Batch = Axis(Sample << roleShift)

// FromEnd is the feature axis with k others after it. Counting from the end makes values broadcast as in NumPy.
func FromEnd(k int) Axis { return Axis(k) }

// LastAxis is the highest of a role. NewAxis comes nowhere near it.
func LastAxis(role Role) Axis { return Axis((role+1)<<roleShift - 1) }

// Role is what a counts.
func (a Axis) Role() Role { return Role(a >> roleShift) }

func (a Axis) String() string { return fmt.Sprintf("%c%d", "fidtb"[a.Role()], a&(1<<roleShift-1)) }

// NewAxis returns an axis that no value has yet.
func (g *Graph) NewAxis(role Role, size shapes.Extent) Dim {
	g.axes++
	return Dim{Axis(role<<roleShift) + g.axes, size}
}

// Dim is an axis with its size.
type Dim struct {
	Axis Axis
	Size shapes.Extent
}

// Shape lists axes, the highest first. Those of size 1 are left out, so a scalar has none.
type Shape []Dim

// NewShape puts dims in order.
func NewShape(dims ...Dim) Shape { return Shape(nil).Union(dims) }

// Features is the shape that NumPy would give as these lengths.
func Features(lengths ...shapes.Extent) Shape { return NewShape(Dims(lengths...)...) }

// Size is that of an axis, or 1 if s lacks it.
func (s Shape) Size(a Axis) shapes.Extent {
	for _, d := range s {
		if d.Axis == a {
			return d.Size
		}
	}
	return shapes.Of(1)
}

// Has reports whether a is an axis of s.
func (s Shape) Has(a Axis) bool { return !s.Size(a).Is(1) }

// Varies reports whether the length of any axis is known only at run time.
func (s Shape) Varies() bool {
	return slices.ContainsFunc(s, func(d Dim) bool { return d.Size.Varies() })
}

// Varying is the part of s whose lengths depend on sizes.
func (s Shape) Varying() Shape { return s.Where(func(a Axis) bool { return s.Size(a).Varies() }) }

// maxLen is beyond every limit, and far from overflow.
const maxLen = 1 << 52

// Len is the most elements that s has, or maxLen if that is less.
func (s Shape) Len() int {
	n := 1.0
	for _, d := range s {
		n *= float64(d.Size.Max())
	}
	return int(min(n, maxLen))
}

// Count is the number of elements, or maxLen if there can be as many.
func (s Shape) Count() shapes.Extent {
	if s.Len() == maxLen {
		return shapes.Of(maxLen)
	}
	count := shapes.Of(1)
	for _, d := range s {
		count = count.Times(d.Size)
	}
	return count
}

// Union has the axes of both. It panics if they disagree on a size.
func (s Shape) Union(dims []Dim) Shape {
	for _, d := range dims {
		i, found := slices.BinarySearchFunc(s, d.Axis, func(e Dim, a Axis) int { return int(a) - int(e.Axis) })
		switch {
		case d.Size.Is(1):
		case !found:
			s = slices.Insert(slices.Clip(s), i, d)
		case s[i].Size != d.Size:
			panic(fmt.Sprintf("graph: %v does not fit %v", Shape(dims), s))
		}
	}
	return s
}

// Without is s less the axes of t.
func (s Shape) Without(t Shape) Shape { return s.Where(func(a Axis) bool { return !t.Has(a) }) }

// Resized is s with another size along an axis.
func (s Shape) Resized(a Axis, size shapes.Extent) Shape {
	return s.Where(func(other Axis) bool { return other != a }).Union([]Dim{{a, size}})
}

// Where is the part of s that keep accepts.
func (s Shape) Where(keep func(Axis) bool) (kept Shape) {
	for _, d := range s {
		if keep(d.Axis) {
			kept = append(kept, d)
		}
	}
	return kept
}

// Covers reports whether s has every axis of t.
func (s Shape) Covers(t Shape) bool {
	return !slices.ContainsFunc(t, func(d Dim) bool { return s.Size(d.Axis) != d.Size })
}

// Flat is the place of an element of s in row-major order, if each axis has room for its greatest length.
func (s Shape) Flat() Index {
	var x Index
	stride := 1
	for _, d := range slices.Backward(s) {
		x, stride = x.Plus(Along(d.Axis).Times(stride)), stride*d.Size.Max()
	}
	return x
}

func (s Shape) String() string {
	words := make([]string, len(s))
	for i, d := range s {
		words[i] = fmt.Sprint(d.Axis, "=", d.Size)
	}
	return "[" + strings.Join(words, " ") + "]"
}
