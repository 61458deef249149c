package graph

import (
	"fmt"
	"iter"
	"strings"
)

// Axis is one of the four axes that every value has. Values combine axis by axis,
// and an extent of 1 is repeated, so a product of a matrix and a vector needs no primitive of its own.
type Axis int8

// The axes.
const (
	Unit  Axis = iota // the elements of a vector, and the rows of a weight matrix
	Link              // the columns of a weight matrix: what each unit reads
	Row               // the samples of a batch, or the directions of a Jacobian
	Outer             // a second axis of directions, for the derivative by a matrix
	NumAxes

	NoAxis Axis = -1
)

func (a Axis) String() string { return [...]string{"none", "unit", "link", "row", "outer"}[a+1] }

// Shape is an extent for each axis.
type Shape [NumAxes]int

// Strides is a distance between neighbours for each axis.
type Strides [NumAxes]int

// Scalar is the shape of a single number.
var Scalar = Shape{1, 1, 1, 1}

// Vector is the shape of n numbers.
func Vector(n int) Shape { return Scalar.With(Unit, n) }

// With returns s with another extent on one axis.
func (s Shape) With(a Axis, n int) Shape {
	s[a] = n
	return s
}

// Union is the shape that both s and t can be repeated to.
func (s Shape) Union(t Shape) Shape {
	for a := range s {
		s[a] = max(s[a], t[a])
	}
	return s
}

// Covers reports whether t can be repeated to s.
func (s Shape) Covers(t Shape) bool {
	for a := range s {
		if t[a] != 1 && t[a] != s[a] {
			return false
		}
	}
	return true
}

// Len is the number of elements.
func (s Shape) Len() int { return s[Unit] * s[Link] * s[Row] * s[Outer] }

// IsMatrix reports whether s has both units and links. Such values can be as large as the weights,
// so they are computed where they are used and never kept.
func (s Shape) IsMatrix() bool { return s[Unit] > 1 && s[Link] > 1 }

// Axes lists the axes whose extent is not 1.
func (s Shape) Axes() (axes []Axis) {
	for a := range NumAxes {
		if s[a] > 1 {
			axes = append(axes, a)
		}
	}
	return axes
}

func (s Shape) String() string {
	var parts []string
	for _, a := range s.Axes() {
		parts = append(parts, fmt.Sprint(a, " ", s[a]))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Index picks one element.
type Index [NumAxes]int

// Indices yields every index of s in row-major order.
func (s Shape) Indices() iter.Seq[Index] {
	return func(yield func(Index) bool) {
		for position := range s.Len() {
			var i Index
			for a := NumAxes - 1; a >= 0; a-- {
				i[a], position = position%s[a], position/s[a]
			}
			if !yield(i) {
				return
			}
		}
	}
}

// Position is the place of i in row-major order. Along an axis of extent 1, every index is the same.
func (s Shape) Position(i Index) (position int) {
	for a := range s {
		position *= s[a]
		if s[a] > 1 {
			position += i[a]
		}
	}
	return position
}

// Offset is the distance of element i from the first.
func (s Strides) Offset(i Index) (offset int) {
	for a := range s {
		offset += s[a] * i[a]
	}
	return offset
}

// Mapping sends each axis of a value to an axis of its view.
type Mapping [NumAxes]Axis

// Unmoved leaves every axis in place.
var Unmoved = Mapping{Unit, Link, Row, Outer}

// Swapping exchanges two axes.
func Swapping(a, b Axis) Mapping {
	m := Unmoved
	m[a], m[b] = b, a
	return m
}

// Apply gives the shape of the view.
func (m Mapping) Apply(s Shape) Shape {
	view := Scalar
	for _, a := range s.Axes() {
		view[m[a]] = s[a]
	}
	return view
}
