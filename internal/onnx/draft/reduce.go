package draft

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// ofNothing is the result of each reduction over no values.
var ofNothing = map[string]float64{
	"prod": 1, "mean": math.NaN(), "amax": math.Inf(-1), "amin": math.Inf(1), "logsumexp": math.Inf(-1),
}

// Reduce applies a reduction of the formula language along some axes, which stay with size 1.
func (v Value) Reduce(function string, axes ...int) Value {
	shape, d := With(v.Shape, One, axes...), v.term.draft
	axes = slices.DeleteFunc(slices.Sorted(slices.Values(axes)), func(a int) bool { return v.Shape[a].Is(1) })
	switch {
	case v.IsEmpty():
		return d.Full(shape, ofNothing[function])
	case len(axes) > 0:
	case function == "norm":
		return Call("abs", v)
	case function == "argmax", function == "argmin":
		return d.Full(shape, 0)
	default:
		return v
	}
	if fine, owners := v.unmerged(); fine != nil && function[:3] != "arg" {
		parts := slices.DeleteFunc(Axes(len(fine)), func(a int) bool { return !slices.Contains(axes, owners[a]) })
		return v.Reshape(fine...).Reduce(function, parts...).Reshape(shape...)
	}
	axes, args := lean(axes, v)
	if t := v.term; t.op == transpose && slices.Equal(args[0].Shape, t.shape) && (len(axes) == 1 || function[:3] != "arg") {
		return t.redo(t.args[0].Reduce(function, Pick(t.axes, axes)...)).Reshape(shape...)
	}
	return add(term{
		op: reduce, function: function, shape: With(args[0].Shape, One, axes...), args: args, axes: axes,
		redo: func(args ...Value) Value { return args[0].Reduce(function, axes...) },
	}).Reshape(shape...)
}

// Along applies softmax, log_softmax or cumsum along an axis.
func (v Value) Along(function string, axis int) Value {
	axes, args := lean([]int{axis}, v)
	return add(term{
		op: along, function: function, shape: args[0].Shape, args: args, axes: axes,
		redo: func(args ...Value) Value { return args[0].Along(function, axes[0]) },
	}).Reshape(v.Shape...)
}

// MatMul multiplies as NumPy does: vectors count as matrices, and leading axes broadcast.
func MatMul(a, b Value) Value {
	if a.Rank() == 0 || b.Rank() == 0 || a.Shape[a.Rank()-1] != shapes.Terms(b.Shape) {
		Refuse("the shapes %v and %v cannot be multiplied", a.Shape, b.Shape)
	}
	switch {
	case a.Rank() == 1:
		y := MatMul(a.Ranked(2), b)
		return y.At(max(0, y.Rank()-2), 0)
	case b.Rank() == 1:
		y := MatMul(a, b.WithAxis(1))
		return y.At(y.Rank()-1, 0)
	}
	rank := max(a.Rank(), b.Rank())
	a, b = a.Ranked(rank), b.Ranked(rank)
	rows, links, columns := a.Shape[rank-2], a.Shape[rank-1], b.Shape[rank-1]
	shape, fits := shapes.Matmul(a.Shape, b.Shape)
	switch {
	case !fits:
		Refuse("the shapes %v and %v cannot be multiplied", a.Shape, b.Shape)
	case links.Is(0) || Count(shape).Is(0):
		return a.term.draft.Full(shape, 0)
	case a.Is(0) && !a.Learns() && b.All(isFinite): // as a recurrence begins; what is added to this stays as it is
		return a.term.draft.Full(shape, 0)
	case a.term.draft.inIntegers():
	case a.isComputed() && b.isWeight() && b.Count() == links.Times(columns):
		return Dense(a, b.Reshape(links, columns).Transposed(), Value{}).Reshape(shape...)
	case b.isComputed() && a.isWeight() && a.Count() == rows.Times(links):
		return Dense(b.Transposed(), a.Reshape(rows, links), Value{}).Transposed().Reshape(shape...)
	}
	return product(a, b).Reshape(shape...)
}

// product is the matmul of two stacks of matrices of one rank, and never a layer.
func product(a, b Value) Value {
	_, args := lean([]int{a.Rank() - 2, a.Rank() - 1}, a.Learnt("weight"), b.Learnt("weight"))
	a, b = args[0], args[1]
	shape, _ := shapes.Matmul(a.Shape, b.Shape)
	return add(term{
		op: matmul, shape: shape, args: args,
		redo: func(args ...Value) Value { return MatMul(args[0], args[1]) },
	})
}
