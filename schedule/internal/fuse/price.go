package fuse

import (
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
		return float64(b.time.Size.Max()) * b.parent.rounds()
	}
}

// pricer finds what a nest costs in the whole function, under the layouts as they are. It remembers
// its answers, since the choice of layouts asks the same many times.
type pricer struct {
	*scheduler
	*nest
	in       *block
	operands []access
	choices  []vectorization

	addresses map[laidOut]graph.Index
	copies    map[repacking]repacked
	cheapests map[[kernel.MaxOperands]graph.Axis]priced // by the contiguous axis of each operand
}

// laidOut is an operand whose buffer has a given contiguous axis.
type laidOut struct {
	operand int
	inner   graph.Axis
}

// repacking copies an operand, to have it contiguous along an axis of the nest.
type repacking struct {
	laidOut
	along graph.Axis
}

type repacked struct {
	address graph.Index
	price   float64
}

type priced struct {
	vectorization
	price float64
}

func (p *scheduler) pricer(n *nest, in *block) *pricer {
	return &pricer{scheduler: p, nest: n, in: in, operands: n.operands(), choices: p.vectorizations(n)}
}

// remember is the value for a key, which it works out only once.
func remember[K comparable, V any](known *map[K]V, key K, work func() V) V {
	v, ok := (*known)[key]
	if !ok {
		if *known == nil {
			*known = map[K]V{}
		}
		v = work()
		(*known)[key] = v
	}
	return v
}

// vectorizations lists the ways in which n could run.
func (p *scheduler) vectorizations(n *nest) (choices []vectorization) {
	vectorial := func(shape graph.Shape) (axes []graph.Axis) {
		for _, d := range slices.Backward(shape) {
			if !p.staysOffLanes(d.Axis) {
				axes = append(axes, d.Axis)
			}
		}
		return axes
	}
	results, terms := vectorial(n.over.Without(n.byID())), vectorial(n.terms)
	if (&kernel.Kernel{Exprs: n.exprs}).MultipliesBytes() { // each lane is a dot product already
		terms = nil
	}
	for _, lanes := range append(results, noAxis) {
		choices = append(choices, vectorization{kernel.Across, lanes, noAxis})
		for _, depth := range terms {
			choices = append(choices, vectorization{kernel.Dot, lanes, depth})
		}
		for _, rows := range results {
			if n.isCopy() && lanes != noAxis && rows != lanes {
				choices = append(choices, vectorization{kernel.Transpose, lanes, rows})
			}
		}
	}
	return slices.DeleteFunc(choices, n.mixesTables)
}

// cheapest is the best way to run the nest.
func (p *pricer) cheapest() priced {
	var inners [kernel.MaxOperands]graph.Axis
	for i, a := range p.operands {
		inners[i] = a.inner
	}
	return remember(&p.cheapests, inners, func() priced {
		best := priced{price: math.Inf(1)}
		for _, o := range p.choices {
			if price := p.price(o, best.price); price < best.price {
				best = priced{o, price}
			}
		}
		return best
	})
}

// price counts the copies that make the operands fit, too. It gives up once it is sure to reach a limit.
func (p *pricer) price(o vectorization, limit float64) (price float64) {
	times := float64(p.byID().Len()) * p.in.rounds()
	floor := times * p.leastCost(p.nest, o)
	if floor >= limit {
		return floor
	}
	addresses := make([]graph.Index, len(p.operands))
	for i, a := range p.operands {
		at := laidOut{i, a.inner}
		addresses[i] = remember(&p.addresses, at, func() graph.Index { return p.address(a) })
		if o.fits(p.nest, i, addresses[i]) {
			continue
		}
		along := o.axisOf(p.nest, i)
		if !p.canRepack(i) || addresses[i].Stride(along) == 0 {
			return math.Inf(1)
		}
		repack := remember(&p.copies, repacking{at, along}, func() repacked { return p.repacked(i, o) })
		price, addresses[i] = price+repack.price, repack.address
		if price+floor >= limit {
			return price + floor
		}
	}
	loops, cost := p.loopOrder(p.nest, o, addresses)
	if o.form == kernel.Across && p.broadcastsWeights(loops) {
		cost *= 1.15
	}
	return price + cost*times
}

func (p *pricer) repacked(operand int, o vectorization) repacked {
	repack, copier := p.repack(p.nest, operand, o)
	where := p.in
	if operand >= len(p.writes) {
		where = p.hoisted(p.operands[operand], p.in)
	}
	return repacked{p.address(repack), p.pricer(copier, where).cheapest().price}
}

// broadcastsWeights reports whether the lanes lie along the data of a product, and not along its
// weights. That is as fast, but the next layer is then likely to need a copy.
func (n *nest) broadcastsWeights(o loopOrder) bool {
	for i, r := range n.reads {
		if k := len(n.writes) + i; r.region.Tensor != "" && n.effort().inTerm[k] && o.lanes.strides[k] == 0 {
			return true
		}
	}
	return false
}
