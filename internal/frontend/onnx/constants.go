package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

func (n *node) constant() *tensor {
	for _, name := range []string{"value", "value_float", "value_floats", "value_int", "value_ints"} {
		if t := n.setting(name); t != nil {
			return t
		}
	}
	refuse("it holds text or a sparse tensor, and nngen reads only dense numbers")
	return nil
}

func (n *node) constantOfShape() *tensor {
	fill := n.setting("value")
	if fill == nil {
		fill = constantOf(onnxfile.Float32, nil, 0)
	}
	return constantOf(fill.dtype, nil, n.scalar(fill)).repeated(checkDims(n.integers(n.input(0))))
}

func (n *node) shape() *tensor {
	dims := n.condition(0).dims
	within := func(axis int) int {
		if axis < 0 {
			axis += len(dims)
		}
		return min(max(axis, 0), len(dims))
	}
	var sizes []float64
	for a, end := within(n.integer("start", 0)), within(n.integer("end", len(dims))); a < end; a++ {
		sizes = append(sizes, float64(dims[a]))
	}
	return constantOf(onnxfile.Int64, []int{len(sizes)}, sizes...)
}

func (n *node) size() *tensor { return constantOf(onnxfile.Int64, nil, float64(n.condition(0).len())) }

func (n *node) arange() *tensor {
	dtype := n.input(0).dtype
	start, limit, delta := n.scalar(n.input(0)), n.scalar(n.input(1)), n.scalar(n.input(2))
	count := whole(max(0, math.Ceil((limit-start)/delta)))
	return &tensor{dims: []int{count}, dtype: dtype, constant: true, cost: 1, at: func(i int) element {
		return number(dtype.Round(start + float64(float64(i)*delta)))
	}}
}
