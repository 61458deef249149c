package fuse

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// batchRounds is how many tiles a batch is taken to have, over which work before the loop is spread.
const batchRounds = 2

func (b *block) rounds() float64 {
	switch {
	case b.parent == nil:
		return 1
	case b.isBatch:
		return batchRounds
	default:
		return float64(b.time.Size) * b.parent.rounds()
	}
}

// orientations lists the ways in which n could run.
func (p *plan) orientations(n *nest) (choices []orientation) {
	vectorial := func(shape graph.Shape) (axes []graph.Axis) {
		for _, d := range slices.Backward(shape) {
			if !p.isDynamic(d.Axis) {
				axes = append(axes, d.Axis)
			}
		}
		return axes
	}
	results := vectorial(n.over.Without(n.byID()))
	for _, lanes := range append(results, noAxis) {
		choices = append(choices, orientation{kernel.Across, lanes, noAxis})
		for _, depth := range vectorial(n.terms) {
			choices = append(choices, orientation{kernel.Dot, lanes, depth})
		}
		for _, rows := range results {
			if n.isCopy() && lanes != noAxis && rows != lanes {
				choices = append(choices, orientation{kernel.Transpose, lanes, rows})
			}
		}
	}
	return choices
}

// cheapest is the best way to run n with the layouts as they are, and its cost in the whole function.
func (p *plan) cheapest(n *nest, in *block) (best orientation, least float64) {
	least = math.Inf(1)
	operands := n.operands()
	addresses := p.addresses(operands)
	for _, o := range p.orientations(n) {
		if price := p.price(n, in, o, operands, addresses, least); price < least {
			best, least = o, price
		}
	}
	return best, least
}

func (p *plan) addresses(operands []access) []graph.Index {
	addresses := make([]graph.Index, len(operands))
	for i, a := range operands {
		addresses[i] = p.address(a)
	}
	return addresses
}

// price counts the copies that make the operands fit, too. It gives up once it reaches a limit.
func (p *plan) price(n *nest, in *block, o orientation, operands []access, addresses []graph.Index, limit float64) (price float64) {
	addresses = slices.Clone(addresses)
	for i, a := range operands {
		if o.fits(n, i, addresses[i]) {
			continue
		}
		if n.isCopy() || len(n.reads) == 0 || a.at.Uses(looked) > 0 || len(n.byID()) > 0 || addresses[i].Stride(o.axisOf(n, i)) == 0 {
			return math.Inf(1)
		}
		twin, copier := p.twin(n, i, o)
		where := in
		if i >= len(n.writes) {
			where = p.hoisted(a, in)
		}
		_, cost := p.cheapest(copier, where)
		if price, addresses[i] = price+cost, p.address(twin); price >= limit {
			return price
		}
	}
	loops, cost := p.outline(n, o, addresses)
	if o.form == kernel.Across && n.broadcastsWeights(loops) {
		cost *= 1.15
	}
	return price + cost*float64(n.byID().Len())*in.rounds()
}

// broadcastsWeights reports whether the lanes lie along the data of a product, and not along its
// weights. That is as fast, but the next layer is then likely to need a copy.
func (n *nest) broadcastsWeights(o outline) bool {
	for i, r := range n.reads {
		if k := len(n.writes) + i; r.region.Tensor != "" && n.effort().inTerm[k] && o.lanes.strides[k] == 0 {
			return true
		}
	}
	return false
}

// twin is a buffer that holds what an operand of n reaches, laid out as o needs it, and the nest
// that copies between them.
func (p *plan) twin(n *nest, operand int, o orientation) (access, *nest) {
	a, shape := n.operands()[operand], n.over
	if operand >= len(n.writes) {
		shape = n.over.Union(n.terms).Where(func(axis graph.Axis) bool { return a.at.Uses(axis) > 0 })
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

// orient settles how each nest runs, and adds the copies that it needs.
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
	n.orientation, _ = o.cheapest(n, in)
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
