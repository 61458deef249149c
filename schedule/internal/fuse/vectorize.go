package fuse

import (
	"fmt"
	"maps"

	"github.com/nngen-go/nngen/ir/graph"
)

// canRepack reports whether an operand may be copied to suit n.
func (n *nest) canRepack(operand int) bool {
	switch a := n.operands()[operand]; {
	case n.lookup == nil:
		return !n.isCopy() && len(n.reads) > 0
	case a.at.Uses(looked) == 0:
		return true
	case operand < len(n.writes): // a scatter leaves most of its target as it is
		return false
	default: // a call with few ids must not pay for all of a table of weights
		return a.isScratch() || a.shape.Varies() || !n.byID().Varies()
	}
}

// repack is a buffer that holds what an operand of n reaches, laid out as o needs it, and the nest
// that copies between them.
func (p *scheduler) repack(n *nest, operand int, o vectorization) (access, *nest) {
	a, shape := n.operands()[operand], n.over
	if operand >= len(n.writes) {
		shape = n.reached(a)
	}
	b := newBuffer(shape, n.label)
	b.inner, b.state = o.axisOf(n, operand), chosen
	if a.loaded() == graph.Int32 {
		b.element = graph.Int32
	}
	repack := b.whole(shape)
	if operand < len(n.writes) {
		return repack, copying(n.label, shape, n.writes[operand], repack)
	}
	copier := copying(n.label, shape, write{access: repack}, access{buffer: a.buffer, at: a.at, words: a.words})
	repack.entries = a.entries
	return repack, copier
}

// hoisted is the outermost block in which what a reads is already as it will be in the given one.
func (p *scheduler) hoisted(a access, in *block) *block {
	for in.parent != nil && !p.writtenIn(in)[a.buffer] {
		if in.isBatch && a.region.PerSample != 0 || !in.isBatch && a.at.Uses(in.time.Axis) > 0 {
			break
		}
		in = in.parent
	}
	return in
}

func (p *scheduler) writtenIn(b *block) map[*buffer]bool {
	if b.written == nil {
		b.written = map[*buffer]bool{}
		for n := range b.nests() {
			for _, w := range n.writes {
				b.written[w.buffer] = true
			}
		}
	}
	return b.written
}

// vectorize decides how each nest runs, and adds the copies that it needs.
func (p *scheduler) vectorize() {
	(&vectorizer{scheduler: p, steps: map[*block][]step{}, repacks: map[repackKey]access{}}).block(&p.top)
}

type vectorizer struct {
	*scheduler
	steps   map[*block][]step // so far
	repacks map[repackKey]access
}

type repackKey struct {
	of    *buffer
	where *block
	how   string
}

func (o *vectorizer) block(b *block) {
	o.writtenIn(b)
	for _, s := range b.steps {
		if s.loop == nil {
			o.add(s.nest, b)
			continue
		}
		o.block(s.loop)
		o.steps[b] = append(o.steps[b], s)
	}
	b.steps = o.steps[b]
}

func (o *vectorizer) add(n *nest, in *block) {
	n.vectorization = o.pricer(n, in).cheapest().vectorization
	var after []*nest
	for i, a := range n.operands() {
		if n.fits(n, i, o.address(a)) {
			continue
		}
		repack, copier := o.repack(n, i, n.vectorization)
		if copier.unless = n.unless; i < len(n.writes) {
			n.writes[i], after = write{access: repack, expr: n.writes[i].expr}, append(after, copier)
			continue
		}
		key := repackKey{a.buffer, o.hoisted(a, in), fmt.Sprint(a.at, repack.shape, repack.inner, n.unless.Key())}
		if _, made := o.repacks[key]; !made {
			o.repacks[key] = repack
			o.add(copier, key.where)
		}
		n.reads[i-len(n.writes)] = o.repacks[key]
	}
	for i, w := range n.writes {
		if w.padding > 0 && !w.at.Of(w.inner).Equal(graph.Along(n.lanes)) {
			n.writes[i].padding, after = 0, append(after, paddingOf(n.label, w.access, w.padding))
		}
	}
	for _, w := range n.writes {
		if w.updated {
			maps.DeleteFunc(o.repacks, func(key repackKey, _ access) bool { return key.of == w.buffer })
		}
	}
	o.steps[in] = append(o.steps[in], step{nest: n})
	for _, copier := range after {
		o.add(copier, in)
	}
}
