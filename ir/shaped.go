package ir

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// last is the last axis of every value of a description.
var last = graph.FromEnd(0)

// of is a constant length.
var of = shapes.Of

// shaped is a value with the shape that the description gives it. The value itself lacks the axes
// along which it is repeated.
type shaped struct {
	*graph.Value
	shape formula.Shape
}

func (x shaped) dims() []graph.Dim { return graph.Dims(x.shape...) }

// over is some axes of x.
func (x shaped) over(axes ...int) (over graph.Shape) {
	dims := x.dims()
	for _, axis := range axes {
		over = over.Union(dims[axis : axis+1])
	}
	return over
}

// whole is all axes of x.
func (x shaped) whole() graph.Shape { return graph.Features(x.shape...) }

func along(d graph.Dim) graph.Index { return graph.Along(d.Axis) }

func alongEach(dims []graph.Dim) []graph.Index {
	indices := make([]graph.Index, len(dims))
	for i, d := range dims {
		indices[i] = along(d)
	}
	return indices
}

// inner makes an axis for the terms of a sum, or for a part of another axis.
func (l *lowering) inner(size shapes.Extent) graph.Dim { return l.NewAxis(graph.Inner, size) }

func (l *lowering) inners(sizes shapes.Shape) []graph.Dim {
	dims := make([]graph.Dim, len(sizes))
	for i, size := range sizes {
		dims[i] = l.inner(size)
	}
	return dims
}

// at is x[indices...], where the indices are functions of the axes over.
func (l *lowering) at(x shaped, over []graph.Dim, indices ...graph.Index) *graph.Value {
	m := graph.Map{Over: graph.NewShape(over...)}
	for i, d := range x.dims() {
		m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: indices[i]})
	}
	return l.moved(x.Value, func(v *graph.Value) *graph.Value { return l.View(v, m) })
}

// onto moves each axis of x to one of dims.
func (l *lowering) onto(x shaped, dims ...graph.Dim) *graph.Value {
	return l.at(x, dims, alongEach(dims)...)
}

func (l *lowering) reshape(x shaped, shape formula.Shape) shaped {
	if slices.Equal(x.shape, shape) {
		return x
	}
	return shaped{l.Reshape(x.Value, x.dims(), graph.Dims(shape...)), shape}
}

func (l *lowering) flat(x shaped) shaped { return l.reshape(x, shapes.Shape{x.shape.Count()}) }

// slice keeps the positions r along one axis.
func (l *lowering) slice(x shaped, axis int, r formula.Range) shaped {
	shape := x.shape.With(axis, r.Count)
	dims := graph.Dims(shape...)
	indices := alongEach(dims)
	indices[axis] = indices[axis].Times(r.Step).Plus(graph.From(r.Start))
	return shaped{l.at(x, dims, indices...), shape}
}

// part is count positions along an axis, from a start, where neither depends on a size.
func (l *lowering) part(v *graph.Value, a graph.Axis, start, count int) *graph.Value {
	return l.Slice(v, a, of(start), of(count))
}

func (l *lowering) concat(axis int, parts ...shaped) shaped {
	if len(parts) == 1 {
		return parts[0]
	}
	sizes, values, size := make(shapes.Shape, len(parts)), make([]*graph.Value, len(parts)), of(0)
	for i, part := range parts {
		sizes[i], values[i], size = part.shape[axis], part.Value, size.Plus(part.shape[axis])
	}
	return shaped{l.Concat(parts[0].dims()[axis].Axis, sizes, values...), parts[0].shape.With(axis, size)}
}

// padded has so many values of fill before and after x, along each of its last axes.
func (l *lowering) padded(x shaped, padding [][2]shapes.Extent, fill float64) shaped {
	shape := slices.Clone(x.shape)
	var whole graph.Shape
	var m graph.Map
	for i, pair := range padding {
		axis := len(shape) - len(padding) + i
		if d := x.dims()[axis]; pair != [2]shapes.Extent{} {
			shape[axis] = shape[axis].Plus(pair[0]).Plus(pair[1])
			whole, m.Over = whole.Union([]graph.Dim{{Axis: d.Axis, Size: shape[axis]}}), m.Over.Union([]graph.Dim{d})
			m.To = append(m.To, graph.Coordinate{Axis: d.Axis, Index: along(d).Plus(graph.From(pair[0]))})
		}
	}
	if whole == nil {
		return x
	}
	return shaped{l.Place(whole, fill, graph.Part{Value: x.Value, Map: m}), shape}
}
