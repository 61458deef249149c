package onnx

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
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
		term, own := x.Unrepeated(), 1
		if n.flag("exclusive") {
			x, own = x.PadAxis(axis, 1, -1, neutral), 0
		}
		if function == "+" && n.isWhole() && x.Shape[axis].Varies() && term.Shape[axis].Is(1) { // a way to number the places
			x = draft.Compute("term * (place + own)", term, n.places(x.Shape, axis), n.count(own)).Broadcast(x.Shape)
		} else if function == "+" {
			x = x.Along("cumsum", axis)
		}
		for reach := 1; function != "+" && reach < x.Shape[axis].Max(); reach *= 2 {
			x = draft.Call(function, x, x.PadAxis(axis, reach, -reach, neutral))
		}
		if reverse {
			return x.Flip(axis)
		}
		return x
	})
}

// topK finds each place from the one before, so that it goes through the values three times for each.
func (n *node) topK() []tensor {
	x, k := n.filled(0, 1, draft.MaxRank), n.list("k", 1, 10)
	axis := n.axis(x, -1)
	if len(k) != 1 || k[0] < 0 || k[0] > x.Shape[axis].Min() {
		refuse("its k must be one number, and at most %d", x.Shape[axis].Min())
	}
	place := n.draft.Full(draft.With(x.Shape, draft.One, axis), -1)
	indices := n.draft.Full(draft.With(x.Shape, draft.Zero, axis), 0)
	if k[0] > 1 && !x.IsConstant() {
		before := place.Carried(interval.Of(-1, float64(x.Shape[axis].Max())))
		after := n.nextInOrder(x, axis, before)
		loop := draft.Loop{Count: shapes.Of(k[0]), States: []draft.Carry{{Before: before, After: after}}}
		indices = loop.Each(after.At(axis, 0)).Move(0, axis)
	} else {
		for range k[0] {
			place = n.nextInOrder(x, axis, place)
			indices = draft.Concat(axis, indices, place)
		}
	}
	n.give(1, onnxfile.Int64)
	return []tensor{n.takeAlong(x, indices, axis), indices}
}

// nextInOrder is the place along an axis whose value comes next after that at the given one, or first if that is −1.
// Equal values come in the order of their places, and NaN counts as +∞.
func (n *node) nextInOrder(x tensor, axis int, place tensor) tensor {
	places := n.draft.Positions(x.Shape[axis])
	if x.IsConstant() {
		places = n.draft.Arange(x.Shape[axis])
	}
	places = places.Reshape(draft.With(draft.Ones(x.Rank()), x.Shape[axis], axis)...)
	if n.dtype(0).IsFloat() {
		x = draft.Compute("where(x <= inf, x, inf)", x)
	}
	best, follows, worst := "amax", "<", n.number(math.Inf(-1))
	if n.integer("largest", 1) == 0 {
		best, follows, worst = "amin", ">", n.number(math.Inf(1))
	}
	bestOf := func(among tensor) tensor { return draft.Call("where", among, x, worst).Reduce(best, axis) }
	compare := func(how string, other tensor) tensor {
		return n.ranking(func() tensor { return draft.Call(how, x, other) })
	}
	left := n.number(1)
	if !place.Is(-1) {
		taken := bestOf(draft.Call("==", places, place))
		left = draft.Compute("where(place < 0, 1, where(ties, places > place, follows))", place, compare("==", taken), places, compare(follows, taken))
	}
	last := n.length(x.Shape[axis].Shifted(-1))
	return draft.Compute("where(left * isBest, places, last)", left, compare("==", bestOf(left)), places, last).Reduce("amin", axis)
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
