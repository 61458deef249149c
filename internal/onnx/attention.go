package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// byHeads is input i in the shape [sequences, heads, steps, width]. If it has three axes, an attribute counts the heads.
func (n *node) byHeads(i int, heads string) tensor {
	t := n.filled(i, 3, 4)
	if t.Rank() == 4 {
		return t
	}
	return splitHeads(t, n.positive(heads, 0))
}

func splitHeads(t tensor, count int) tensor {
	return t.Reshape(t.Shape[0], t.Shape[1], shapes.Of(count), t.Shape[2].Div(count)).Move(2, 1)
}

func joinedHeads(y tensor) tensor {
	return y.Move(1, 2).Reshape(y.Shape[0], y.Shape[2], y.Shape[1].Times(y.Shape[3]))
}

// likeInput undoes byHeads, if the first input has three axes.
func (n *node) likeInput(y tensor) tensor {
	if n.input(0).Rank() == 4 {
		return y
	}
	return joinedHeads(y)
}

// grouped multiplies the matrix of each head of a by that of the head of b which its group shares.
func grouped(a, b tensor) tensor {
	groups := b.Shape[1]
	y := draft.MatMul(a.Reshape(a.Shape[0], groups, a.Shape[1].Div(b.Dim(1)).Times(a.Shape[2]), a.Shape[3]), b)
	return y.Reshape(draft.With(a.Shape, b.Shape[3], 3)...)
}

func (n *node) attention() []tensor {
	q, k, v := n.byHeads(0, "q_num_heads"), n.byHeads(1, "kv_num_heads"), n.byHeads(2, "kv_num_heads")
	past := draft.Zero
	if n.has(4) {
		past = n.ranked(4, 4, 4).Shape[2]
		k, v = draft.Concat(2, n.input(4), k), draft.Concat(2, n.ranked(5, 4, 4), v)
	}
	scale := n.number(1 / math.Sqrt(float64(q.Dim(3))))
	if given := n.setting("scale"); given.Exists() {
		scale = given.Reshape()
	}
	stages := []tensor{grouped(draft.Call("*", q, scale), k.Transposed())}
	scores, limit, stage := stages[0], n.float("softcap", 0), index(n.integer("qk_matmul_output_mode", 0), 4)
	if limit > 0 {
		scores = draft.Compute("tanh(x / limit) * limit", scores, n.number(limit))
	}
	masked := n.masked(scores, scores.Shape, past)
	if adds := n.has(3) && n.dtype(3) != onnxfile.Bool; n.opset() < 27 &&
		(adds && limit > 0 || n.wants(3) && stage == 1 && (limit > 0 || !masked.Same(scores))) {
		refuse("ONNX 1.21 adds its mask before the softcap and ONNX 1.22 after it, which changes this result; export it with opset 27")
	}
	stages = append(stages, scores, masked, unlessBlind(masked.Along("softmax", 3), n.masked(n.number(0), scores.Shape, past)))
	n.give(2, n.dtype(2))
	return []tensor{n.likeInput(grouped(stages[3], v)), k, v, stages[stage]}
}

// unlessBlind is the weights p, but 0 for a query that may see no key by the mask that was added to its scores.
func unlessBlind(p, mask tensor) tensor {
	if !math.IsInf(mask.Range().Low, -1) {
		return p
	}
	return draft.Compute("where(best == -inf, 0, p)", mask.Ranked(p.Rank()).Reduce("amax", p.Rank()-1), p)
}

func (n *node) masked(scores tensor, shape draft.Shape, past draft.Extent) tensor {
	allowed := n.number(1)
	if n.has(3) {
		mask := n.ranked(3, 1, 4)
		missing := draft.Max(draft.Zero, shape[3].Minus(mask.Shape.Last()))
		if mask.Shape.Last().Is(1) && (n.opset() < 24 || n.model.IsPyTorch()) {
			missing = draft.Zero // it broadcasts
		}
		if n.dtype(3) == onnxfile.Bool {
			allowed = fitting(mask.PadEnd(mask.Rank()-1, missing, 0), shape)
		} else {
			scores = draft.Call("+", scores, fitting(mask.PadEnd(mask.Rank()-1, missing, math.Inf(-1)), shape).Named("mask"))
		}
	}
	key, query := n.places(shape, 3), draft.Call("+", n.places(shape, 2), n.length(past))
	if n.has(6) {
		length := lyingAlong(n.shaped(6, shape[0]), 0, 4)
		allowed = draft.Compute("allowed * (key < length)", allowed, key, length)
		if !n.has(4) { // the queries are the last of the keys
			query = draft.Compute("query + (length - count)", query, length, n.length(shape[2]))
		}
	}
	ahead := n.integer("right_window_size", -1)
	if n.flag("is_causal") {
		ahead = 0
	}
	if ahead >= 0 {
		allowed = draft.Compute("allowed * (key <= query + ahead)", allowed, key, query, n.count(ahead))
	}
	if behind := n.integer("left_window_size", -1); behind >= 0 {
		allowed = draft.Compute("allowed * (key >= query - behind)", allowed, key, query, n.count(behind))
	}
	return draft.Compute("where(allowed, x, -inf)", allowed.Named("allowed"), scores)
}

// linearAttention writes out every step of its recurrence.
func (n *node) linearAttention() []tensor {
	q, k, v := n.byHeads(0, "q_num_heads"), n.byHeads(1, "kv_num_heads"), n.byHeads(2, "kv_num_heads")
	if n.flag("v_num_heads") {
		refuse("its values have a number of heads of their own, which nngen does not read")
	}
	rule, shape := n.choice("update_rule", "gated_delta", "linear", "gated", "delta"), draft.Shape{k.Shape[0], k.Shape[1], k.Shape[3], v.Shape[3]}
	state := fitting(n.optional(3, 0), shape).Broadcast(shape)
	scale := n.float("scale", 0)
	if scale == 0 {
		scale = 1 / math.Sqrt(float64(q.Dim(3)))
	}
	var outputs []tensor
	for t := range q.Dim(2) {
		now := func(x tensor) tensor { return x.Part(2, t, t+1) }
		if rule == "gated" || rule == "gated_delta" {
			state = draft.Compute("state * exp(decay)", state, fitting(now(n.byHeads(4, "kv_num_heads")).Transposed(), shape))
		}
		written := now(v)
		if rule == "delta" || rule == "gated_delta" {
			rate := now(n.filled(5, 3, 3).WithAxis(3).Move(2, 1))
			written = draft.Compute("rate * (v - recalled)", rate, written, draft.MatMul(now(k), state))
		}
		state = draft.Compute("state + k * v", state, now(k).Transposed(), written)
		outputs = append(outputs, grouped(now(q), state))
	}
	return []tensor{n.likeInput(draft.Call("*", draft.Concat(2, outputs...), n.number(scale))), state}
}

func (n *node) rotary() tensor {
	angle := func(i int) tensor {
		t := n.ranked(i, 2, 3)
		if n.has(3) {
			return t.Take(0, n.indexing(n.input(3), t.Shape[0]))
		}
		return t
	}
	return n.likeInput(n.rotated(n.byHeads(0, "num_heads"), angle(1), angle(2)))
}

// rotated turns pairs of the values of each head, by angles for each step.
func (n *node) rotated(x, cos, sin tensor) tensor {
	width := x.Dim(3)
	half := width / 2
	if given := n.integer("rotary_embedding_dim", 0); given > 0 {
		half = given / 2
	}
	forAllHeads := func(t tensor) tensor {
		return t.Part(t.Rank()-1, 0, half).Broadcast(draft.Shape{x.Shape[0], x.Shape[2], shapes.Of(half)}).WithAxis(1)
	}
	cos, sin, interleaved := forAllHeads(cos), forAllHeads(sin), n.flag("interleaved")
	a, b := x.Part(3, 0, half), x.Part(3, half, 2*half)
	if interleaved {
		a, b = x.Slice(3, draft.Zero, shapes.Of(half), 2), x.Slice(3, draft.One, shapes.Of(half), 2)
	}
	turned := []tensor{draft.Compute("cos * a - sin * b", cos, a, sin, b), draft.Compute("sin * a + cos * b", sin, a, cos, b)}
	if interleaved {
		turned = []tensor{stacked(4, turned...).Reshape(draft.With(x.Shape, shapes.Of(2*half), 3)...)}
	}
	return draft.Concat(3, slices.Concat(turned, []tensor{x.Part(3, 2*half, width)})...)
}
