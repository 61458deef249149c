package formula

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

const wantedSizes, wantedCount = "whole numbers from 1", "one whole number from 1"

func (c *call) reshape() Shape {
	const wanted = wantedSizes + ", of which one may be -1"
	of, written := c.operand(0), c.lengths("shape", -1, wanted)
	shape := slices.Clone(written)
	open := slices.Index(shape, shapes.Of(-1))
	if open >= 0 {
		shape[open] = shapes.Of(1)
	}
	if slices.ContainsFunc(shape, func(length shapes.Extent) bool { return length.Min() < 1 }) {
		c.wrong("shape", wanted)
		return nil
	}
	if rest, divides := of.Count().Over(shape.Count()); open >= 0 && divides {
		shape[open] = rest
	} else if open >= 0 && !shape.Varies() {
		shape[open] = of.Count().Div(shape.Size())
	}
	if shape.Count() != of.Count() {
		return c.refuse("reshape cannot give the shape %s to the %v values of the shape %s%s; the sizes must multiply to %[2]v",
			written, of.Count(), of, shapes.WhereDiffer(shape.Count(), of.Count()))
	}
	return shape
}

func (c *call) transpose() Shape {
	of := c.operand(0)
	order := inOrder(len(of))
	if c.has("axes") {
		if order = c.axes("axes", of); len(order) != len(of) {
			return c.refuse("transpose has the axes %s for the shape %s; list each of its %d axes once", shapes.Fixed(order...), of, len(of))
		}
	} else {
		slices.Reverse(order[max(len(of)-2, 0):])
	}
	c.Settings.Axes = order
	shape := make(Shape, len(of))
	for i, axis := range order {
		shape[i] = of[axis]
	}
	return shape
}

func (c *call) broadcastTo() Shape {
	of, shape := c.operand(0), c.lengths("shape", 1, wantedSizes)
	if joint, _ := shapes.Broadcast(of, shape); !slices.Equal(joint, shape) {
		return c.refuse("broadcast_to cannot repeat the shape %s to %s%s; from the last axis back, its sizes must be the same or 1",
			of, shape, shapes.WhereUnlike(of, shape))
	}
	return shape
}

// trailing is the first of the operand's last count axes.
func (c *call) trailing(count int, what string) int {
	of := c.operand(0)
	if count > len(of) {
		c.refuse("%s has %d %s, but the shape %s has only %d axes; give one for each of the last axes", c.Name, count, what, of, len(of))
		return -1
	}
	return len(of) - count
}

func (c *call) tile() Shape {
	counts := c.lengths("counts", 1, wantedSizes)
	first := c.trailing(len(counts), "counts")
	if first < 0 {
		return nil
	}
	shape := slices.Clone(c.operand(0))
	for i, count := range counts {
		shape[first+i] = Shape{shape[first+i], count}.Count()
	}
	return shape
}

func (c *call) resize() Shape {
	sizes := c.lengths("sizes", 1, wantedSizes)
	c.Settings.AlignCorners = c.flag("align_corners")
	if c.mode(Nearest, Linear) == Nearest && c.Settings.AlignCorners {
		return c.refuse("align_corners needs mode='linear'; add that, or remove it")
	}
	first := c.trailing(len(sizes), "sizes")
	if first < 0 {
		return nil
	}
	return slices.Concat(c.operand(0)[:first], sizes)
}

func (c *call) concat() Shape {
	first, axis := c.operand(0), c.axis(0)
	var size shapes.Extent
	for _, arg := range c.Args {
		if len(arg.Shape) != len(first) || !slices.Equal(arg.Shape.With(axis), first.With(axis)) {
			return c.refuse("concat has the shapes %s and %s; they must be equal but for axis %d, along which it joins", first, arg.Shape, axis)
		}
		size = size.Plus(arg.Shape[axis])
	}
	return first.With(axis, size)
}

func (c *call) pad() Shape {
	const wanted = "a list of pairs of whole numbers from 0, as in [[1, 1], [2, 0]]"
	counts := c.lengths("padding", 0, wanted)
	if list := c.options["padding"]; list == nil || list.Form != List || len(list.Shape) > 2 || !list.Shape.Last().Is(2) || len(counts) < 2 {
		c.wrong("padding", wanted)
		return nil
	}
	mode := c.mode(Constant, Reflect, Edge, Wrap)
	if c.has("value") {
		var ok bool
		c.Settings.Fill, ok = literal(c.options["value"])
		if !ok || mode != Constant {
			c.wrong("value", "a number, and goes only with mode='constant'")
		}
	}
	first := c.trailing(len(counts)/2, "pairs")
	if first < 0 {
		return nil
	}
	shape := slices.Clone(c.operand(0))
	c.Settings.Padding = make([][2]shapes.Extent, first)
	for pair := range slices.Chunk(counts, 2) {
		axis := len(c.Settings.Padding)
		shape[axis] = shape[axis].Plus(pair[0]).Plus(pair[1])
		c.Settings.Padding = append(c.Settings.Padding, [2]shapes.Extent(pair))
	}
	return shape
}

func (c *call) unfold() Shape {
	of, axis, size := c.operand(0), c.axis(-1), c.count("size")
	c.Settings.Step = 1
	if c.has("step") {
		c.Settings.Step = c.count("step")
	}
	if size > of[axis].Min() {
		return c.refuse("unfold has windows of %d, but axis %d of the shape %s has size %d%s; use smaller ones, or pad first",
			size, axis, of, of[axis].Min(), shapes.WhereBeyond(shapes.Of(size), of[axis]))
	}
	return append(of.With(axis, shapes.Window{Span: size, Stride: c.Settings.Step}.Places(of[axis])), shapes.Of(size))
}

func (c *call) arange() Shape {
	shape := c.lengths("size", 1, wantedCount)
	if len(shape) > 1 {
		c.wrong("size", wantedCount)
	}
	return shape
}

func (c *call) take() Shape { return c.operand(0).With(c.axis(0), c.operand(1)...) }

func (c *call) takeAlongAxis() Shape {
	of, ids, axis := c.operand(0), c.operand(1), c.axis(-1)
	shape, ok := shapes.Broadcast(of.With(axis, shapes.Of(1)), ids)
	if !ok || len(of) != len(ids) {
		return c.refuse("take_along_axis has the shapes %s and %s; they must have as many axes, and but for axis %d, sizes that are equal or 1", of, ids, axis)
	}
	return shape
}

func (c *call) scatter() Shape {
	if want, updates := c.take(), c.operand(2); !slices.Equal(want, updates) {
		return c.refuse("%s has updates of the shape %s; for the shape %s and ids of the shape %s, they must have the shape %s",
			c.Name, updates, c.operand(0), c.operand(1), want)
	}
	return c.operand(0)
}
