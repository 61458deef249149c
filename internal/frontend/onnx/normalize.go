package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// softmax is the operator of the formula function of that name.
func softmax(function string) operator {
	return one(func(n *node) *tensor {
		t := n.input(0)
		if n.opset() < 13 { // then it ran over all axes from the given one on
			rows := t.flattened(index(n.integer("axis", 1), t.rank()))
			return n.acrossRows(function, rows.dims[1], rows).reshaped(t.dims...)
		}
		axis, last := index(n.integer("axis", -1), t.rank()), t.rank()-1
		return n.acrossRows(function, t.dims[axis], t.swapped(axis, last)).swapped(axis, last)
	})
}

func (n *node) batchNorm() *tensor {
	x := n.input(0)
	if n.flag("training_mode") || n.opset() < 14 && slices.ContainsFunc(n.Outputs[1:], func(name string) bool { return name != "" }) {
		refuse("it is in training mode, and so mixes the samples of a batch; export the model in evaluation mode")
	}
	channels := slices.Repeat([]int{1}, max(0, x.rank()-1))
	if copy(channels, x.dims[min(1, x.rank()):min(2, x.rank())]); n.integer("spatial", 1) == 0 {
		channels = x.dims[min(1, x.rank()):]
	}
	perChannel := func(i int) *tensor {
		t := *n.input(i)
		if t.len() != product(channels) {
			refuse("its input %d has the shape %v, and needs %d values", i+1, t.dims, product(channels))
		}
		t.dtype, t.dims = n.input(0).dtype, channels
		return &t
	}
	variance := perChannel(4)
	if variance.constant {
		variance.dtype = onnxfile.Float64 // rounded once, when it is written
	}
	deviation := n.compute("sqrt(x + epsilon)", operands{"x": variance, "epsilon": n.factor("epsilon", 1e-5)})
	return n.compute("(x - mean) / deviation * weight + bias", operands{
		"x": x, "mean": perChannel(3).as("mean", false), "deviation": deviation.as("deviation", false),
		"weight": perChannel(1).as("weight", true), "bias": perChannel(2).as("bias", true),
	})
}

func (n *node) layerNorm() []*tensor {
	x := n.input(0)
	axis := index(n.integer("axis", -1), x.rank())
	weight, bias, epsilon := fitting(n.input(1), x.dims), fitting(n.optional(2, 0), x.dims), n.float("epsilon", 1e-5)
	if len(n.Outputs) == 1 && !x.constant && weight.constant && bias.constant && epsilon > 0 {
		rows := x.flattened(axis)
		y := n.eachRow(rows.dims[1], func(_ int, rows ...[]draft.Element) *draft.Term {
			layer := n.draft.LayerNorm(n.draft.Vector(rows[0]), epsilon, numbers(rows[1]), numbers(rows[2]))
			layer.Origin.Paths = []string{weight.source}
			return layer
		}, rows, weight.repeated(x.dims).flattened(axis), bias.repeated(x.dims).flattened(axis))
		return []*tensor{y.reshaped(x.dims...)}
	}
	mean := n.reduce("mean", x, upTo(x.rank())[axis:])
	centered := n.apply("-", x, mean)
	deviation := n.rootMeanSquare(centered, axis)
	y := n.compute("x / deviation * weight + bias", operands{"x": centered, "deviation": deviation, "weight": weight, "bias": bias})
	return []*tensor{y, mean, n.compute("1 / x", operands{"x": deviation})}
}

func (n *node) rmsNorm() *tensor {
	x := n.input(0)
	return n.compute("x / size * weight", operands{
		"x": x, "size": n.rootMeanSquare(x, index(n.integer("axis", -1), x.rank())), "weight": fitting(n.input(1), x.dims).as("weight", true),
	})
}

// rootMeanSquare runs over all axes from the given one on.
func (n *node) rootMeanSquare(x *tensor, axis int) *tensor {
	square := n.reduce("mean", n.apply("*", x, x), upTo(x.rank())[axis:])
	return n.compute("sqrt(x + epsilon)", operands{"x": square, "epsilon": n.factor("epsilon", 1e-5)})
}

func (n *node) lpNorm() *tensor {
	return n.overNorm(n.input(0), index(n.integer("axis", -1), n.input(0).rank()), n.integer("p", 2))
}

// overNorm divides x by its norm of order p along an axis. Zeros stay zeros.
func (n *node) overNorm(x *tensor, axis, p int) *tensor {
	var norm *tensor
	switch p {
	case 1:
		norm = n.reduce("+", n.apply("abs", x), []int{axis})
	case 2:
		norm = n.apply("sqrt", n.reduce("+", n.apply("*", x, x), []int{axis}))
	default:
		refuse("only the norms L1 and L2 are supported")
	}
	least := math.SmallestNonzeroFloat32
	if x.dtype == onnxfile.Float64 {
		least = math.SmallestNonzeroFloat64
	}
	return n.compute("x / max(norm, least)", operands{"x": x, "norm": norm, "least": constantOf(x.dtype, nil, least)})
}
