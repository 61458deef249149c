package onnx

import "slices"

// reduction is the operator that applies the formula before, joins the values along some axes by
// a function of two, "mean" or "logsumexp", and applies the formula after.
// Its axes are an input from the given opset on.
func reduction(before, function, after string, since int) operator {
	return one(func(n *node) *tensor {
		t := n.compute(before, operands{"x": n.input(0)})
		axes := distinctAxes(n.list("axes", 1, since), t.rank())
		if len(axes) == 0 && !n.flag("noop_with_empty_axes") {
			axes = upTo(t.rank())
		}
		y := n.compute(after, operands{"x": n.reduce(function, t, axes)})
		if n.integer("keepdims", 1) == 0 {
			return y.reshaped(pick(t.dims, otherAxes(axes, t.rank()))...)
		}
		return y
	})
}

func otherAxes(axes []int, rank int) []int {
	return slices.DeleteFunc(upTo(rank), func(a int) bool { return slices.Contains(axes, a) })
}

// reduce joins the values along axes, which stay with size 1.
func (n *node) reduce(function string, t *tensor, axes []int) *tensor {
	slices.Sort(axes)
	others := otherAxes(axes, t.rank())
	count, width := product(pick(t.dims, others)), product(pick(t.dims, axes))
	if width == 0 {
		refuse("it reduces an axis of size 0")
	}
	rows := t.permuted(slices.Concat(others, axes)).reshaped(count, width)

	var y *tensor
	switch across := map[string]string{"+": "sum", "mean": "mean"}[function]; {
	case width == 1:
		y = rows
	case !t.constant && across != "" && (count <= n.batch || axes[len(axes)-1] == t.rank()-1):
		y = n.acrossRows(across, 1, rows)
	case function == "logsumexp":
		peak := n.foldRows("max", rows)
		total := n.reduce("+", n.compute("exp(x - peak)", operands{"x": rows, "peak": peak}), []int{1})
		y = n.compute("log(x) + peak", operands{"x": total, "peak": peak})
	case function == "mean":
		y = n.apply("/", n.foldRows("+", rows), constantOf(t.dtype, nil, float64(width)))
	default:
		y = n.foldRows(function, rows)
	}
	dims := slices.Clone(t.dims)
	for _, axis := range axes {
		dims[axis] = 1
	}
	return y.reshaped(dims...)
}

// foldRows joins the values along the last axis, which stays with size 1, by a function of two.
func (n *node) foldRows(function string, t *tensor) *tensor {
	last := t.rank() - 1
	width, dims := t.dims[last], append(slices.Clone(t.dims[:last]), 1)
	if width == 0 {
		refuse("it reduces an axis of size 0")
	}
	if f := folds[function]; t.constant {
		n.spend(t.len() * t.cost)
		return constantOf(t.dtype, dims, storeAll(n.converter, product(dims), 8, func(row int) float64 {
			total := t.at(row * width).Number
			for i := 1; i < width; i++ {
				total = f(total, t.at(row*width+i).Number)
			}
			return t.dtype.Round(total)
		})...)
	}
	// Halving takes few steps, each on a whole vector.
	columns := t.flattened(last).transposed()
	for ; width > 1; width = columns.dims[0] {
		half := width / 2
		halved := n.apply(function, columns.part(0, 0, half, 1), columns.part(0, half, half, 1))
		columns = n.settled(joined(0, halved, columns.part(0, 2*half, width%2, 1)))
	}
	return columns.reshaped(dims...)
}
