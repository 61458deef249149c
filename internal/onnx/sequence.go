package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// list is a sequence of tensors, which leaves no trace: the rows of one, whose number may be a size, and then some more.
type list struct {
	rows  tensor // or none
	items []tensor
	// start is what a loop has begun with, if this is within its body. The rest is then only what this turn has added.
	start *value
}

// stack has all its tensors along a new first axis.
func (l list) stack() tensor {
	var parts []tensor
	if l.rows.Exists() {
		parts = append(parts, l.rows)
	}
	if len(l.items) > 0 {
		parts = append(parts, stacked(0, l.items...))
	}
	if parts == nil {
		refuse("its sequence is empty")
	}
	return draft.Concat(0, parts...)
}

func (n *node) sequence(l list, of int) []*value {
	n.draft.Spend(16 * len(l.items))
	return []*value{{list: l, dtype: n.dtype(of)}}
}

// growing is the first input, which may be one that a loop adds to.
func (n *node) growing() list {
	if n.read(0).tensor.Exists() {
		refuse("its first input is not a sequence")
	}
	return n.read(0).list
}

func (n *node) complete() list {
	if n.growing().start != nil {
		refuse("it reads a sequence that its loop adds to")
	}
	return n.growing()
}

// items lists all the tensors of the first input.
func (n *node) items() (all []tensor) {
	l := n.complete()
	for i := 0; l.rows.Exists() && i < l.rows.Dim(0); i++ {
		all = append(all, l.rows.At(0, i))
	}
	return append(all, l.items...)
}

func (n *node) emptySequence() []*value { return []*value{{}} }

func (n *node) newSequence() []*value { return n.sequence(list{items: n.inputs()}, 0) }

func (n *node) splitToSequence() []*value {
	x := n.input(0)
	axis, given := n.axis(x, 0), n.optional(1, 1)
	sizes := n.lengths(given)
	keeps := n.has(1) || n.integer("keepdims", 1) != 0
	if given.Rank() == 0 && sizes[0].Is(1) && x.Shape[axis].Varies() {
		if keeps {
			x = x.WithAxis(axis + 1)
		}
		return n.sequence(list{rows: x.Move(axis, 0)}, 0)
	}
	if given.Rank() == 0 {
		each, total := max(draft.Fixed(sizes[0]), 1), x.Dim(axis)
		n.draft.Spend(total / each * stepsPerNode)
		if sizes = slices.Repeat(shapes.Fixed(each), total/each); total%each > 0 {
			sizes = append(sizes, shapes.Of(total%each))
		}
	}
	items := parts(x, axis, sizes)
	if !keeps {
		for i, item := range items {
			items[i] = item.At(axis, 0)
		}
	}
	return n.sequence(list{items: items}, 0)
}

func (n *node) insertItem() []*value {
	if l := n.growing(); !n.has(2) {
		l.items = append(slices.Clip(l.items), n.input(1))
		return n.sequence(l, 1)
	}
	items, at := n.items(), whole(n.scalar(n.input(2)))
	if at != len(items) {
		at = index(at, len(items))
	}
	return n.sequence(list{items: slices.Insert(items, at, n.input(1))}, 1)
}

func (n *node) eraseItem() []*value {
	items := n.items()
	at := index(whole(n.scalar(n.optional(1, -1))), len(items))
	return n.sequence(list{items: slices.Delete(items, at, at+1)}, 0)
}

func (n *node) itemAt() tensor {
	l, at := n.complete(), n.input(1)
	if l.rows.Exists() || !at.IsConstant() {
		return n.pick(l.stack(), 0, at.Reshape())
	}
	return l.items[index(whole(n.scalar(at)), len(l.items))]
}

func (n *node) sequenceLength() tensor {
	l := n.complete()
	if l.rows.Exists() {
		return n.length(l.rows.Shape[0].Shifted(len(l.items)))
	}
	return n.count(len(l.items))
}

func (n *node) concatSequence() tensor {
	l := n.complete()
	if n.flag("new_axis") {
		all := l.stack()
		return all.Move(0, n.axis(all, 0))
	}
	if l.rows.Exists() {
		axis := index(n.integer("axis", 0), l.rows.Rank()-1)
		shape := draft.With(l.rows.Shape[1:], l.rows.Shape[0].Times(l.rows.Shape[1+axis]), axis)
		l.items = slices.Insert(slices.Clone(l.items), 0, l.rows.Move(0, axis).Reshape(shape...))
	}
	if len(l.items) == 0 {
		refuse("its sequence is empty")
	}
	return draft.Concat(n.axis(l.items[0], 0), l.items...)
}
