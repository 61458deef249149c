package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A sequence is a list of tensors whose length is known, so it leaves no trace.

func (n *node) sequence(items []tensor, of int) []*value {
	n.draft.Spend(16 * len(items))
	return []*value{{items: items, dtype: n.dtype(of)}}
}

func (n *node) items() []tensor {
	if n.read(0).tensor.Exists() {
		refuse("its first input is not a sequence")
	}
	return n.read(0).items
}

func (n *node) emptySequence() []*value { return []*value{{}} }

func (n *node) newSequence() []*value { return n.sequence(n.inputs(), 0) }

func (n *node) splitToSequence() []*value {
	x := n.input(0)
	axis, given := n.axis(x, 0), n.optional(1, 1)
	sizes := n.lengths(given)
	if given.Rank() == 0 {
		each, total := max(draft.Fixed(sizes[0]), 1), x.Dim(axis)
		n.draft.Spend(total / each * stepsPerNode)
		if sizes = slices.Repeat(shapes.Fixed(each), total/each); total%each > 0 {
			sizes = append(sizes, shapes.Of(total%each))
		}
	}
	items := parts(x, axis, sizes)
	if !n.has(1) && n.integer("keepdims", 1) == 0 {
		for i, item := range items {
			items[i] = item.At(axis, 0)
		}
	}
	return n.sequence(items, 0)
}

func (n *node) insertItem() []*value {
	items := n.items()
	at := whole(n.scalar(n.optional(2, float64(len(items)))))
	if at != len(items) {
		at = index(at, len(items))
	}
	return n.sequence(slices.Insert(slices.Clone(items), at, n.input(1)), 1)
}

// position is the place in a sequence that input 1 names, or else the last.
func (n *node) position() int { return index(whole(n.scalar(n.optional(1, -1))), len(n.items())) }

func (n *node) eraseItem() []*value {
	return n.sequence(slices.Delete(slices.Clone(n.items()), n.position(), n.position()+1), 0)
}

func (n *node) itemAt() tensor { return n.items()[n.position()] }

func (n *node) sequenceLength() tensor { return n.count(len(n.items())) }

func (n *node) concatSequence() tensor {
	items := n.items()
	if len(items) == 0 {
		refuse("its sequence is empty")
	}
	if n.flag("new_axis") {
		return stacked(n.integer("axis", 0), items...)
	}
	return draft.Concat(n.axis(items[0], 0), items...)
}
