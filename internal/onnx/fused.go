package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// The operators here are what ONNX Runtime's optimiser makes of the parts of a transformer.

func (n *node) refuseStatistics(outputs ...int) {
	if slices.ContainsFunc(outputs, n.wants) {
		refuse("it gives the statistics that only training needs; export the model in evaluation mode")
	}
}

func (n *node) simplifiedLayerNorm() []tensor {
	x := n.input(0)
	return []tensor{n.rmsNorm(), n.overRootMeanSquare(x, draft.Axes(x.Rank())[n.axis(x, -1):], n.epsilon())}
}

// skipped is the sum of the input, what has skipped a layer, and the bias in input i.
func (n *node) skipped(i int) tensor {
	return draft.Compute("x + bias + skip", n.filled(0, 1, draft.MaxRank), n.optional(i, 0).Learnt("bias"), n.input(1))
}

// normalized is the layer normalisation of the last axis, with the weight and the bias from input i on.
func (n *node) normalized(x tensor, i int) tensor {
	return draft.Normalize(x, x.Rank()-1, n.float("epsilon", 1e-12), fitting(n.input(i), x.Shape), fitting(n.optional(i+1, 0), x.Shape))
}

func (n *node) skipLayerNorm() []tensor {
	n.refuseStatistics(1, 2)
	x := n.skipped(4)
	y := n.normalized(x, 2)
	return []tensor{y, y, y, x}
}

func (n *node) skipSimplifiedLayerNorm() []tensor {
	n.refuseStatistics(1, 2)
	x := n.skipped(3)
	y := n.rootMeanSquareNorm(x, x.Rank()-1, n.float("epsilon", 1e-12), n.input(2))
	return []tensor{y, y, y, x}
}

func (n *node) embedLayerNorm() []tensor {
	ids := n.filled(0, 2, 2)
	rows := func(table int, ids tensor) tensor {
		t := n.filled(table, 2, 2)
		return t.Take(0, n.indexing(ids, t.Shape[0]))
	}
	places := n.places(ids.Shape, 1)
	if n.has(8) {
		places = fitting(n.input(8), ids.Shape)
	}
	x := draft.Call("+", rows(2, ids), rows(3, places))
	if n.has(1) {
		x = draft.Call("+", x, rows(4, n.shaped(1, ids.Shape...)))
	}
	lengths := n.draft.Full(ids.Shape[:1], 0)
	if n.has(7) {
		lengths = draft.Compute("mask == 1", n.shaped(7, ids.Shape...)).Reduce("sum", 1).Flat()
	}
	n.give(0, n.dtype(2))
	n.give(1, onnxfile.Int32)
	n.give(2, n.dtype(2))
	return []tensor{n.normalized(x, 5), lengths, x}
}

// channelsLastGroupNorm is the GroupNorm of com.microsoft, which may end in a SiLU.
func (n *node) channelsLastGroupNorm() tensor {
	x, last := n.filled(0, 4, 4), n.integer("channels_last", 1) != 0
	if last {
		x = x.Move(3, 1)
	}
	y := n.scaledAlongChannels(n.standardizedGroups(x, n.positive("groups", 0)).Reshape(x.Shape...))
	if n.flag("activation") {
		y = draft.Call("silu", y)
	}
	if last {
		return y.Move(1, 3)
	}
	return y
}

// packedAttention is self-attention with its three projections in one matrix.
func (n *node) packedAttention() []tensor {
	weight := n.filled(1, 2, 2)
	return n.attendPacked(draft.Dense(n.filled(0, 3, 3), weight.Transposed(), n.maybe(2, weight.Shape[1])))
}

// attendPacked is packedAttention from the projections on.
func (n *node) attendPacked(all tensor) []tensor {
	if n.flag("do_rotary") || n.flag("past_present_share_buffer") {
		refuse("it has a rotary embedding or a cache of its own; import the model as it was before it was optimised")
	}
	qkv := parts(all, 2, shapes.Fixed(n.each("qkv_hidden_sizes", 3, 1, all.Dim(2)/3)...))
	heads := n.positive("num_heads", 0)
	q, k, v := splitHeads(qkv[0], heads), splitHeads(qkv[1], heads), splitHeads(qkv[2], heads)
	if n.has(4) {
		past := n.ranked(4, 5, 5)
		k, v = draft.Concat(2, past.At(0, 0), k), draft.Concat(2, past.At(0, 1), v)
	}
	results := []tensor{n.paddedAttention(q, k, v, 3, 5)}
	if n.wants(1) {
		results = append(results, stacked(0, k, v))
	}
	return results
}

func (n *node) multiHeadAttention() []tensor {
	if n.has(8) || n.has(9) {
		refuse("it has a cache of its own; import the model as it was before it was optimised")
	}
	var qkv []tensor
	for i, start := 0, 0; i < 3; i++ {
		t := n.filled(i, 3, 3+min(i, 1))
		if t.Rank() == 3 {
			if n.has(3) {
				t = draft.Call("+", t, n.ranked(3, 1, 1).Part(0, start, start+t.Dim(2)).Learnt("bias"))
			}
			start += t.Dim(2)
			t = splitHeads(t, n.positive("num_heads", 0))
		}
		qkv = append(qkv, t)
	}
	q, k, v := qkv[0], qkv[1], qkv[2]
	if n.has(6) {
		k, v = draft.Concat(2, n.ranked(6, 4, 4), k), draft.Concat(2, n.ranked(7, 4, 4), v)
	}
	return []tensor{n.paddedAttention(q, k, v, 4, 5), k, v}
}

// paddedAttention attends with the mask and the bias in the given inputs. A masked score is lowered, and not removed.
func (n *node) paddedAttention(q, k, v tensor, mask, bias int) tensor {
	scale := n.float("scale", 0)
	if scale == 0 {
		scale = 1 / math.Sqrt(float64(q.Dim(3)))
	}
	scores := grouped(draft.Call("*", q, n.number(scale)), k.Transposed())
	shape := scores.Shape
	scores = draft.Call("+", scores, fitting(n.optional(bias, 0), shape))
	if n.has(mask) {
		scores = draft.Compute("x + where(allowed, 0, low)", scores, fitting(n.unpadded(n.ranked(mask, 1, 3), shape), shape), n.factor("mask_filter_value", -10000))
	}
	if n.flag("unidirectional") {
		scores = draft.Compute("where(key <= query + past, x, -inf)", n.places(shape, 3), n.places(shape, 2), n.length(shape[3].Minus(shape[2])), scores)
	}
	return joinedHeads(grouped(scores.Along("softmax", 3), v))
}

// unpadded tells which keys a mask allows. A vector holds where each sequence ends, and then perhaps where it starts.
func (n *node) unpadded(mask tensor, scores draft.Shape) tensor {
	sequences, key := scores[0], n.places(scores, 3)
	switch {
	case mask.Rank() == 3:
		return draft.Compute("mask > 0", mask.WithAxis(1))
	case mask.Rank() == 2:
		return draft.Compute("mask > 0", mask.WithAxis(1).WithAxis(1))
	case mask.Count() == sequences:
		return draft.Call("<", key, lyingAlong(mask, 0, 4))
	}
	bounds := mask.Reshape(slices.Concat(draft.Shape{shapes.Of(2), sequences}, draft.Ones(3))...)
	return draft.Compute("(key < end) * (key >= start)", key, bounds.At(0, 0), bounds.At(0, 1))
}

// positionedRotary is the RotaryEmbedding of com.microsoft. A lone position is that of the first step.
func (n *node) positionedRotary() tensor {
	x, cos := n.filled(0, 3, 4), n.filled(2, 2, 2)
	if n.flag("is_packed_batching") {
		refuse("it packs its sequences; import the model as it was before it was optimised")
	}
	if x.Rank() == 3 {
		heads := n.integer("num_heads", 0)
		if heads < 1 {
			heads = max(1, x.Dim(2)/(2*cos.Dim(1)))
		}
		x = splitHeads(x, heads)
	}
	places := n.input(1)
	if places.IsLone() {
		places = n.draft.In(integerOf(onnxfile.Int64), func() tensor { return draft.Call("+", places.Reshape(), n.draft.Arange(x.Shape[2])) })
	}
	angle := func(i int) tensor { return n.shaped(i, cos.Shape...).Take(0, n.indexing(places, cos.Shape[0])) }
	return n.likeInput(n.rotated(x, angle(2), angle(3)))
}
