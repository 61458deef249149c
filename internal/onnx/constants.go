package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

func (n *node) constant() tensor {
	for _, name := range []string{"value", "value_float", "value_floats", "value_int", "value_ints"} {
		if a := n.attribute(name); a != nil && a.Tensor != nil {
			n.give(0, a.Tensor.Type)
			return n.load(a.Tensor, n.Outputs[0]+":0")
		}
	}
	refuse("it holds text or a sparse tensor, and nngen reads only dense numbers")
	return tensor{}
}

func (n *node) constantOfShape() tensor {
	shape, fill := n.sizes(n.input(0)), n.setting("value")
	if !fill.Exists() {
		n.give(0, onnxfile.Float32)
		return n.draft.Full(shape, 0)
	}
	n.give(0, n.attribute("value").Tensor.Type)
	if math.Abs(n.scalar(fill)) < 0x1p53 {
		return n.draft.Full(shape, n.scalar(fill))
	}
	return fill.Reshape().Broadcast(shape) // with all its digits
}

func (n *node) eyeLike() tensor {
	shape := n.ranked(0, 2, 2).Shape
	n.give(0, onnxfile.Type(n.integer("dtype", int(n.dtype(0)))))
	return draft.Compute("column - row == k", n.places(shape, 1), n.places(shape, 0), n.count(n.integer("k", 0)))
}

func (n *node) shape() tensor {
	shape := n.input(0).Shape
	within := func(axis int) int {
		if axis < 0 {
			axis += len(shape)
		}
		return min(max(axis, 0), len(shape))
	}
	start := within(n.integer("start", 0))
	return n.draft.Lengths(shape[start:max(start, within(n.integer("end", len(shape))))])
}

func (n *node) size() tensor { return n.length(n.input(0).Count()) }

func (n *node) arange() tensor {
	if start, end := n.input(0), n.input(1); start.IsSymbolic() && end.IsSymbolic() && (!start.IsConstant() || !end.IsConstant()) {
		return n.sizedRange(start.Reshape(), end.Reshape(), n.input(2).Reshape())
	}
	if !n.input(0).IsConstant() && n.isWhole() {
		return n.steps(n.input(0), n.input(1), whole(n.scalar(n.input(2))))
	}
	start, limit, delta := n.scalar(n.input(0)), n.scalar(n.input(1)), n.scalar(n.input(2))
	count := whole(max(0, math.Ceil((limit-start)/delta)))
	return n.draft.Table([]int{count}, func(i int) float64 { return start + float64(float64(i)*delta) })
}

// sizedRange is a range whose ends depend on sizes.
func (n *node) sizedRange(start, end, step tensor) tensor {
	count := n.lengths(draft.Compute("ceil((end - start) / step)", end, start, step))[0]
	if count.Max() <= 0 {
		count = draft.Zero
	}
	return n.exactly(func() tensor { return draft.Compute("i * step + start", n.draft.Arange(count), step, start) })
}

// truePlaces lists the places at which a constant is not 0.
func (n *node) truePlaces(t tensor) tensor {
	if !t.IsConstant() {
		draft.Dims(t.Shape)
		refuse("the size of its result depends on the values of the model's inputs%s", n.pinning(t))
	}
	var places []int
	for i, x := range t.Numbers() {
		if x != 0 {
			places = append(places, i)
		}
	}
	n.draft.Reserve(len(places))
	return draft.Vector(n.draft, places)
}

func (n *node) compress() tensor {
	x := n.input(0)
	if !n.setting("axis").Exists() {
		x = x.Flat()
	}
	return x.Take(n.axis(x, 0), n.truePlaces(n.input(1)))
}

func (n *node) nonZero() tensor {
	x := n.filled(0, 1, draft.MaxRank)
	strides, sizes := n.draft.Lengths(draft.Strides(x.Shape)).WithAxis(1), n.draft.Lengths(x.Shape).WithAxis(1)
	return draft.Compute("mod(floor(place / stride), size)", n.truePlaces(x), strides, sizes)
}
