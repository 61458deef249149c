package onnx

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// This file reads the tensors that hold shapes, axes and other settings.

// known lists the elements of a tensor that must not depend on the model's inputs.
func (c *converter) known(t tensor) []float64 {
	if !t.IsConstant() {
		c.refuseUnknown(t)
	}
	return t.Numbers()
}

func (c *converter) refuseUnknown(t tensor) {
	if length := t.SizesIn(); length.Varies() && !t.ReadsInputs() {
		draft.RefuseSize(length, "a shape or setting depends on a size in a way that nngen cannot follow")
	}
	refuse("a shape or setting depends on the values of the model's inputs, and nngen needs it to be constant%s", c.pinning(t))
}

// pinning suggests the flags that may make t constant.
func (c *converter) pinning(t tensor) string {
	var flags []string
	for _, in := range c.settable {
		if !t.Reads(in.Value) {
			continue
		}
		setting := "VALUE"
		if x, ok := t.Compared(in.Value); ok {
			setting = strconv.FormatFloat(x, 'f', -1, 64)
		}
		flags = append(flags, "--set "+shellWord(in.Name+"="+setting))
	}
	if flags == nil {
		return ""
	}
	return "; pin the input, as with " + strings.Join(flags, " ")
}

func (c *converter) scalar(t tensor) float64 {
	if !t.IsLone() {
		refuse("one value is needed where it has the shape %v", t.Shape)
	}
	return c.known(t)[0]
}

func (c *converter) integers(t tensor) []int { return draft.Dims(c.lengths(t)) }

// lengths is integers for numbers that may depend on sizes.
func (c *converter) lengths(t tensor) draft.Shape {
	if !t.IsSymbolic() {
		c.refuseUnknown(t)
	}
	return t.Lengths()
}

// sizes is a tensor that holds a shape.
func (c *converter) sizes(t tensor) draft.Shape {
	shape := c.lengths(t)
	draft.Count(shape)
	return shape
}

// fromStart counts from the start a place that counts from the end of an axis.
func fromStart(place, length draft.Extent) draft.Extent {
	if place.Min() < 0 && draft.Max(place, shapes.Of(-1)).Is(-1) {
		return place.Plus(length)
	}
	return place
}

// whole converts x to an int. The largest integers only ever mean "to the end", so they are cut
// to a size that is beyond every axis and cannot overflow.
func whole(x float64) int {
	if x != math.Trunc(x) {
		refuse("%v stands where an integer is needed", x)
	}
	return int(max(-1<<29, min(x, 1<<29)))
}

// index resolves an axis or index that may count from the end.
func index(i, size int) int {
	if i < -size || i >= size {
		refuse("the axis or index %d is out of range for %d", i, size)
	}
	return (i + size) % size
}

// distinctAxes resolves a list of axes.
func distinctAxes(axes []int, rank int) (resolved []int) {
	for _, axis := range axes {
		if axis = index(axis, rank); slices.Contains(resolved, axis) {
			refuse("it names axis %d twice", axis)
		}
		resolved = append(resolved, axis)
	}
	return resolved
}

// fitting is t, which must broadcast to shape without enlarging it.
func fitting(t tensor, shape draft.Shape) tensor {
	if !slices.Equal(draft.Joint(t.Shape, shape), shape) {
		refuse("the shape %v does not fit %v", t.Shape, shape)
	}
	return t
}

// lyingAlong is the values of t along one axis of a tensor of the given rank.
func lyingAlong(t tensor, axis, rank int) tensor {
	return t.Reshape(draft.With(draft.Ones(rank), t.Count(), axis)...)
}

// places is 0, 1, ... along one axis of a shape.
func (c *converter) places(shape draft.Shape, axis int) tensor {
	return lyingAlong(c.draft.Arange(shape[axis]), axis, len(shape))
}

// stacked joins tensors of one shape along a new axis.
func stacked(axis int, parts ...tensor) tensor {
	rows := make([]tensor, len(parts))
	for i, part := range parts {
		rows[i] = part.WithAxis(index(axis, part.Rank()+1))
	}
	return draft.Concat(index(axis, rows[0].Rank()), rows...)
}
