package fuse

import (
	"fmt"

	"github.com/nngen-go/nngen/ir/graph"
)

// twin is a buffer that holds what an operand of n reaches, laid out as o needs it, and the nest
// that copies between them.
func (p *plan) twin(n *nest, operand int, o orientation) (access, *nest) {
	a, shape := n.operands()[operand], n.over
	if operand >= len(n.writes) {
		shape = n.reached(a)
	}
	b := newBuffer(shape, n.label)
	b.inner, b.state = o.axisOf(n, operand), chosen
	twin := b.whole(shape)
	if operand < len(n.writes) {
		return twin, copying(n.label, shape, n.writes[operand], twin)
	}
	return twin, copying(n.label, shape, write{access: twin}, a)
}

// hoisted is the outermost block in which what a reads is already as it will be in the given one.
func (p *plan) hoisted(a access, in *block) *block {
	for in.parent != nil && !p.writtenIn(in)[a.buffer] {
		if in.isBatch && a.region.PerSample != 0 || !in.isBatch && a.at.Uses(in.time.Axis) > 0 {
			break
		}
		in = in.parent
	}
	return in
}

func (p *plan) writtenIn(b *block) map[*buffer]bool {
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

// orient decides how each nest runs, and adds the copies that it needs.
func (p *plan) orient() {
	(&orienter{plan: p, steps: map[*block][]step{}, twins: map[twinKey]access{}}).block(&p.top)
}

type orienter struct {
	*plan
	steps map[*block][]step // so far
	twins map[twinKey]access
}

type twinKey struct {
	of    *buffer
	where *block
	how   string
}

func (o *orienter) block(b *block) {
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

func (o *orienter) add(n *nest, in *block) {
	n.orientation = o.pricer(n, in).cheapest().orientation
	var after []*nest
	for i, a := range n.operands() {
		if n.fits(n, i, o.address(a)) {
			continue
		}
		twin, copier := o.twin(n, i, n.orientation)
		if i < len(n.writes) {
			n.writes[i], after = write{access: twin, expr: n.writes[i].expr}, append(after, copier)
			continue
		}
		key := twinKey{a.buffer, o.hoisted(a, in), fmt.Sprint(a.at, twin.shape, twin.inner)}
		if _, made := o.twins[key]; !made {
			o.twins[key] = twin
			o.add(copier, key.where)
		}
		n.reads[i-len(n.writes)] = o.twins[key]
	}
	for i, w := range n.writes {
		if w.padding > 0 && !w.at.Of(w.inner).Equal(graph.Along(n.lanes)) {
			n.writes[i].padding, after = 0, append(after, paddingOf(n.label, w.access, w.padding))
		}
	}
	o.steps[in] = append(o.steps[in], step{nest: n})
	for _, copier := range after {
		o.add(copier, in)
	}
}
