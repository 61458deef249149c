package sparse

import "github.com/nngen-go/nngen/ir/graph"

// array is something for each element of a value. It has only the axes along which that differs,
// and a view shares the items of its source.
type array[T any] struct {
	items []T
	at    graph.Index
}

func newArray[T any](shape graph.Shape) array[T] {
	return array[T]{make([]T, shape.Len()), shape.Flat()}
}

func uniform[T any](item T) array[T] { return array[T]{items: []T{item}} }

func (a array[T]) through(m graph.Coordinates) array[T] { return array[T]{a.items, m.Substitute(a.at)} }

// list is the items in the row-major order of a shape that covers the axes of a.
func (a array[T]) list(shape graph.Shape) []T {
	items := make([]T, 0, shape.Len())
	walk(shape, []graph.Index{a.at}, func(at []int) { items = append(items, a.items[at[0]]) })
	return items
}

// used is the part of a shape along which any of some indices moves.
func used(shape graph.Shape, indices ...graph.Index) graph.Shape {
	return shape.Where(func(a graph.Axis) bool {
		for _, x := range indices {
			if x.Stride(a) != 0 {
				return true
			}
		}
		return false
	})
}

// walk calls visit with the values of some indices at each point of a shape, in row-major order.
func walk(shape graph.Shape, indices []graph.Index, visit func(at []int)) {
	at, strides := make([]int, len(indices)), make([][]int, len(shape))
	for i, x := range indices {
		at[i] = x.Offset.Int()
		for k, d := range shape {
			strides[k] = append(strides[k], x.Stride(d.Axis))
		}
	}
	var along func(k int)
	along = func(k int) {
		if k == len(shape) {
			visit(at)
			return
		}
		size := shape[k].Size.Int()
		for range size {
			along(k + 1)
			for i, stride := range strides[k] {
				at[i] += stride
			}
		}
		for i, stride := range strides[k] {
			at[i] -= size * stride
		}
	}
	along(0)
}

// block is a value whose elements are some rows or columns of a matrix, from start on, in row-major order.
type block struct {
	value *graph.Value
	shape graph.Shape // for one sample, with any axes along which the value repeats
	start int
}

// blocks lie end to end.
type blocks []block

func (bs blocks) len() int {
	if len(bs) == 0 {
		return 0
	}
	last := bs[len(bs)-1]
	return last.start + last.shape.Len()
}

func (bs blocks) with(v *graph.Value, shape graph.Shape) blocks {
	return append(bs, block{v, oneSample(shape), bs.len()})
}

func (bs blocks) values() []*graph.Value {
	values := make([]*graph.Value, len(bs))
	for i, b := range bs {
		values[i] = b.value
	}
	return values
}

func oneSample(shape graph.Shape) graph.Shape {
	return shape.Where(func(a graph.Axis) bool { return a != graph.Batch })
}
