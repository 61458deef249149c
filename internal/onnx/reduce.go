package onnx

import (
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// reduction is the operator that applies the formula before, a reduction of the formula language
// along some axes, and the formula after.
func reduction(before, function, after string) operator {
	return one(func(n *node) tensor {
		x, since := n.input(0), 18
		if n.Op == "ReduceSum" {
			since = 13
		}
		axes := distinctAxes(n.list("axes", 1, since), x.Rank())
		if len(axes) == 0 && !n.flag("noop_with_empty_axes") {
			axes = draft.Axes(x.Rank())
		}
		reduced := func(function string) tensor { return draft.Compute(before, x).Reduce(function, axes...) }
		var y tensor
		switch {
		case !n.isWhole():
			y = draft.Compute(after, reduced(function))
		case function == "mean":
			y = n.exactly(func() tensor { return n.over(reduced("sum"), n.length(draft.Count(draft.Pick(x.Shape, axes)))) })
		case after != "x" || function == "norm" || function == "logsumexp":
			y = n.wholeIn(n.dtype(0), draft.Compute(after, reduced(function)), onnxfile.Float64)
		default:
			y = n.exactly(func() tensor { return reduced(function) })
		}
		return n.keepOrDrop(y, axes...)
	})
}

func (n *node) keepOrDrop(y tensor, axes ...int) tensor {
	if n.integer("keepdims", 1) == 0 {
		return y.Reshape(draft.Pick(y.Shape, draft.Without(y.Rank(), axes...))...)
	}
	return y
}

// extremePlace is the operator that gives the place of the largest or the smallest value.
func extremePlace(function string) operator {
	return giving(onnxfile.Int64, one(func(n *node) tensor {
		x := n.filled(0, 1, draft.MaxRank)
		axis := n.axis(x, 0)
		return n.keepOrDrop(n.ranking(func() tensor {
			if n.flag("select_last_index") {
				return draft.Call("-", n.length(x.Shape[axis].Shifted(-1)), x.Flip(axis).Reduce(function, axis))
			}
			return x.Reduce(function, axis)
		}), axis)
	}))
}

// acrossAxis is Softmax, LogSoftmax or Hardmax.
func acrossAxis(function string) operator {
	return one(func(n *node) tensor {
		x := n.filled(0, 1, draft.MaxRank)
		shape, axis := x.Shape, 1
		if n.opset() < 13 { // then it ran over all axes from the given one on
			if first := n.axis(x, 1); draft.Count(shape[first+1:]).Is(1) {
				axis = first
			} else {
				x = flattened(x, first)
			}
		} else {
			axis = n.axis(x, -1)
		}
		if function == "hardmax" {
			return draft.Call("==", x.Reduce("argmax", axis), n.places(x.Shape, axis)).Reshape(shape...)
		}
		y := x.Along(function, axis).Reshape(shape...)
		if mask := n.attentionMask(); mask.Exists() && function == "softmax" && x.Shape[axis] == shape[len(shape)-1] && axis == x.Rank()-1 {
			return unlessBlind(y, mask)
		}
		return y
	})
}

// cumulative is the operator that joins each value with all before it, by a function of two.
func cumulative(function string, neutral float64) operator {
	return exact(func(n *node) tensor {
		x := n.filled(0, 1, draft.MaxRank)
		axis, reverse := index(whole(n.scalar(n.input(1))), x.Rank()), n.flag("reverse")
		if reverse {
			x = x.Flip(axis)
		}
		if n.flag("exclusive") {
			x = x.PadAxis(axis, 1, -1, neutral)
		}
		if function == "+" {
			x = x.Along("cumsum", axis)
		}
		for reach := 1; function != "+" && reach < x.Dim(axis); reach *= 2 {
			x = draft.Call(function, x, x.PadAxis(axis, reach, -reach, neutral))
		}
		if reverse {
			return x.Flip(axis)
		}
		return x
	})
}

// topK finds the rank of each value by counting those that come before it.
func (n *node) topK() []tensor {
	x, k := n.filled(0, 1, draft.MaxRank), n.list("k", 1, 10)
	axis, last := n.axis(x, -1), x.Rank()-1
	if len(k) != 1 || k[0] < 0 || k[0] > x.Shape[axis].Min() {
		refuse("its k must be one number, and at most %d", x.Shape[axis].Min())
	}
	rows, places := x.Move(axis, last), n.draft.Arange(x.Shape[axis])
	other, own := rows.WithAxis(last), rows.WithAxis(last+1)
	if n.integer("largest", 1) == 0 {
		other, own = own, other
	}
	before := n.ranking(func() tensor {
		return draft.Compute("where(j < i, other >= own, other > own)", places, places.WithAxis(1), other, own)
	})
	ranks := before.Reduce("sum", last+1).Transposed()
	indices := draft.Compute("(rank == wanted) * place", ranks, n.draft.Count(k[0]).WithAxis(1), places).Reduce("sum", last+1)
	indices = indices.At(last+1, 0).Move(last, axis)
	n.give(1, onnxfile.Int64)
	return []tensor{n.takeAlong(x, indices, axis), indices}
}

func (n *node) likelihoodLoss() tensor { return n.lossOf(n.filled(0, 2, draft.MaxRank)) }

func (n *node) crossEntropyLoss() []tensor {
	logs := n.filled(0, 2, draft.MaxRank).Along("log_softmax", 1)
	return []tensor{n.lossOf(logs), logs}
}

// lossOf is the negative log likelihood of the classes in input 1, which input 2 may weigh.
func (n *node) lossOf(logs tensor) tensor {
	target, weight := n.shaped(1, draft.Pick(logs.Shape, draft.Without(logs.Rank(), 1))...), n.number(1)
	if ignored := n.setting("ignore_index"); ignored.Exists() {
		weight = draft.Call("!=", target, ignored.Reshape())
		target = draft.Compute("where(counts, target, 0)", weight, target)
	}
	loss := draft.Compute("where(counts, -x, 0)", weight, n.takeAlong(logs, target.WithAxis(1), 1).At(1, 0))
	if n.has(2) {
		ofClass := n.shaped(2, logs.Shape[1]).Take(0, target)
		loss, weight = draft.Call("*", loss, ofClass), draft.Call("*", weight, ofClass)
	}
	total := func(t tensor) tensor { return t.Broadcast(loss.Shape).Flat().Reduce("sum", 0).Reshape() }
	switch n.choice("reduction", "mean", "sum", "none") {
	case "mean":
		return draft.Call("/", total(loss), total(weight))
	case "sum":
		return total(loss)
	}
	return loss
}
