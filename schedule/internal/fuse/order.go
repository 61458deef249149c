package fuse

import (
	"cmp"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// vectorization is how a nest meets the lanes of a register.
type vectorization struct {
	form  kernel.Form
	lanes graph.Axis // of the results
	// loaded is the axis along which the term of a Dot, or the source of a Transpose, is contiguous.
	loaded graph.Axis
}

// axisOf is the axis along which an operand of n must be contiguous, or the same throughout.
func (o vectorization) axisOf(n *nest, operand int) graph.Axis {
	if n.isTable(operand) {
		return entry
	}
	return o.registerAxis(n, operand)
}

// registerAxis is the axis along which the lanes go where an operand of n is read or written.
func (o vectorization) registerAxis(n *nest, operand int) graph.Axis {
	if o.form == kernel.Dot && n.effort().inTerm[operand] || o.form == kernel.Transpose && operand > 0 {
		return o.loaded
	}
	return o.lanes
}

// fits reports whether an operand at that address is as o needs it.
func (o vectorization) fits(n *nest, operand int, address graph.Index) bool {
	a := o.axisOf(n, operand)
	stride := address.Stride(a)
	if n.isTable(operand) {
		return n.reads[operand-len(n.writes)].canIndex(stride)
	}
	return a == noAxis || stride == 1 || stride == 0 && operand >= len(n.writes) && o.form != kernel.Transpose
}

// span is a loop of a kernel: axes that step through every operand as one.
type span struct {
	axes    graph.Shape
	strides []int
	varies  bool
	// joined are further axes, whose pitches are such that their steps go on from the end of those.
	joined graph.Shape
}

func (s span) extent() int { return s.axes.Len() * s.joined.Len() }

// length is its extent in a call.
func (s span) length() shapes.Extent { return s.axes.Union(s.joined).Count() }

// reach is how far one step along s moves all operands.
func (s span) reach() (sum int) {
	for _, stride := range s.strides {
		sum += max(stride, -stride)
	}
	return sum
}

// continues reports whether a step along s goes on from the end of inner.
func (s span) continues(inner span) bool {
	for i, stride := range s.strides {
		if stride != inner.strides[i]*inner.extent() {
			return false
		}
	}
	return !s.varies && !inner.varies
}

// spans merges the axes of a shape. Those that are given, or an empty span for noAxis, begin the first ones.
func (p *scheduler) spans(shape graph.Shape, addresses []graph.Index, first ...graph.Axis) (merged []span) {
	of := func(a graph.Axis) span {
		s := span{axes: graph.NewShape(graph.Dim{Axis: a, Size: shape.Size(a)}), strides: make([]int, len(addresses)), varies: shape.Size(a).Varies()}
		for i, x := range addresses {
			s.strides[i] = x.Stride(a)
		}
		return s
	}
	var rest []span
	for _, d := range slices.Backward(shape) {
		if !slices.Contains(first, d.Axis) {
			rest = append(rest, of(d.Axis))
		}
	}
	slices.SortStableFunc(rest, func(a, b span) int { return cmp.Compare(a.reach(), b.reach()) })
	for _, a := range first {
		merged = append(merged, of(a))
	}
	for _, s := range rest {
		if i := slices.IndexFunc(merged, func(inner span) bool { return inner.extent() > 1 && s.continues(inner) }); i >= 0 {
			merged[i].axes = merged[i].axes.Union(s.axes)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// staysOffLanes holds for the samples of a tile that may be short. Whole tiles have a program of their own for that.
func (p *scheduler) staysOffLanes(a graph.Axis) bool {
	return a == graph.Batch && p.Batch.Tile.Varies()
}

// loopOrder is the loops of a kernel.
type loopOrder struct {
	form          kernel.Form
	lanes, rows   span
	terms, planes []span // from the innermost
}

// loopOrder gives each axis of n its part, for operands at the given addresses. It returns the cost too.
func (p *scheduler) loopOrder(n *nest, o vectorization, addresses []graph.Index) (loopOrder, float64) {
	none := span{strides: make([]int, len(addresses))}
	best := loopOrder{form: o.form, rows: none, terms: []span{none}}
	if o.form == kernel.Dot {
		best.terms = p.spans(n.terms, addresses, o.loaded)
	} else if len(n.terms) > 0 {
		best.terms = p.spans(n.terms, addresses)
	}
	over := n.over.Without(n.byID())
	if o.form == kernel.Transpose {
		results := p.spans(over, addresses, o.lanes, o.loaded)
		best.lanes, best.rows, best.planes = results[0], results[1], results[2:]
		if n.overlaps(best.lanes, best.rows) {
			return best, math.Inf(1)
		}
		return best, p.cost(n.effort(), best)
	}
	results := p.spans(over, addresses, o.lanes)
	best.lanes, best.planes = results[0], results[1:]
	least, others := p.cost(n.effort(), best), best.planes
	for i, rows := range others {
		if n.overlaps(best.lanes, rows) || len(rows.axes.Where(n.offRows.Has)) > 0 {
			continue
		}
		choice := best
		choice.rows, choice.planes = rows, slices.Delete(slices.Clone(others), i, i+1)
		if cost := p.cost(n.effort(), choice); cost < 0.98*least || best.rows.extent() == 1 {
			best, least = choice, cost
		}
		if len(n.terms) == 0 { // there is nothing to share, so it goes through memory in order
			break
		}
	}
	best.terms = best.slidingFirst()
	return best, least
}

// slidingFirst has innermost the terms along which the rows' windows overlap, so that those can share what they load.
func (o loopOrder) slidingFirst() []span {
	slides := func(terms span) bool {
		for i, stride := range terms.strides {
			if o.lanes.strides[i] != 0 && !terms.varies && kernel.Slide(o.rows.strides[i], stride, terms.extent()) > 0 {
				return true
			}
		}
		return false
	}
	if i := slices.IndexFunc(o.terms, slides); i > 0 && o.form == kernel.Across {
		return slices.Concat(o.terms[i:i+1], o.terms[:i], o.terms[i+1:])
	}
	return o.terms
}

// overlaps reports whether a tile would write some element twice.
func (n *nest) overlaps(lanes, rows span) bool {
	for i := range n.writes {
		if stride := rows.strides[i]; max(stride, -stride) < lanes.extent() {
			return true
		}
	}
	return false
}
