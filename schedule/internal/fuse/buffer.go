package fuse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Rows whose size in bytes is a multiple of these crowd into a few sets of a cache, and so get one more line.
const (
	crowdedScratch = 2048
	crowdedTensor  = 512
)

// So do more than cacheWays planes of scratch that lie whole pages apart, which would all fall into one set.
const pageBytes, cacheWays = 4096, 8

// buffer is the storage of a value: scratch, or a region of an argument or a table.
type buffer struct {
	*layout
	region  Region
	numbers []float64 // of a table
	label   graph.Label
	// carried is set if it holds every step of a carry. What one step writes, only the next reads.
	carried bool
	// zeroStart, unless it is nil, is the place at which such a carry starts, with zeros.
	zeroStart *graph.Coordinate
	// updated is set if it is a state that holds its own next value, and so is read before and after it is written.
	updated bool
	// rectified is set if a ReLU has made many of its elements zero.
	rectified bool
	array     *kernel.Array
}

// layout is the order of a buffer's axes. A tensor shares its own with its derivatives.
type layout struct {
	shape   graph.Shape
	element graph.Type
	inner   graph.Axis // the contiguous one
	state   layoutState
	tensor  bool
	pitched bool // its pitch follows the call
	// height has the axis, if any, along which it is a strip of a picture. That is laid out as if it varied.
	height graph.Shape

	placed *Placement // for the current inner axis
}

type layoutState int8

const (
	open    layoutState = iota // no nest has asked for an axis
	chosen                     // but may change
	imposed                    // by a region, or by words that are read from its bytes
)

// noAxis is the axis of the lanes where results come one at a time.
const noAxis graph.Axis = -1

func newBuffer(shape graph.Shape, label graph.Label) *buffer {
	return &buffer{layout: newLayout(shape), label: label}
}

func newLayout(shape graph.Shape) *layout {
	l := &layout{shape: shape, inner: noAxis}
	if len(shape) > 0 {
		l.inner = shape[len(shape)-1].Axis
	}
	return l
}

// external is the buffer of a region.
func (p *scheduler) external(r Region, shape graph.Shape) *buffer {
	b := &buffer{layout: newLayout(shape), region: r}
	b.element = r.Type
	if p.tensors == nil || r.Tensor == "" {
		b.state, b.placed = imposed, &Placement{At: r.At}
		if r.Staged {
			b.placed.pitches = densePitches(shape)
		}
		if i := slices.IndexFunc(r.At.Terms, func(t graph.Term) bool { return t.Stride == 1 }); i >= 0 {
			b.inner = r.At.Terms[i].Axis
		}
		return b
	}
	if p.tensors[r.Tensor] == nil {
		p.tensors[r.Tensor] = newLayout(shape.Where(func(a graph.Axis) bool { return a.Role() == graph.Feature }))
	}
	b.layout = p.tensors[r.Tensor]
	b.tensor, b.element = true, r.Type
	return b
}

func (b *buffer) isScratch() bool { return b.region.Array == "" && b.numbers == nil }

// memory is the same for the buffers that are parts of one argument.
func (b *buffer) memory() any {
	if b.region.Array != "" {
		return b.region.Array
	}
	return b
}

// whole is the element of b at each point of a shape with the same axes.
func (b *buffer) whole(shape graph.Shape) access {
	a := access{buffer: b}
	for _, d := range shape {
		a.at = append(a.at, graph.Coordinate{Axis: d.Axis, Index: graph.Along(d.Axis)})
	}
	return a
}

// resized is new scratch like b, but for its size along an axis.
func (b *buffer) resized(along graph.Axis, size shapes.Extent) *buffer {
	other := newBuffer(b.shape.Resized(along, size), b.label)
	other.element = b.element
	if other.shape.Has(b.inner) {
		other.inner = b.inner
	}
	return other
}

// varies reports whether l is laid out for any length of an axis.
func (l *layout) varies(a graph.Axis) bool { return l.shape.Size(a).Varies() || l.height.Has(a) }

// heightAlong is the height of a strip of l along an axis: that axis, if it is the first of several that vary.
func (l *layout) heightAlong(a graph.Axis) graph.Shape {
	if sides := l.shape.Where(l.varies); len(sides) > 1 && sides[0].Axis == a {
		return sides[:1]
	}
	return l.height
}

func (l *layout) setInner(a graph.Axis) {
	if l.inner != a {
		l.inner, l.placed = a, nil
	}
}

// Placement is where the elements of an array lie.
type Placement struct {
	At  graph.Index
	Run int // the length of a row along the contiguous axis, with padding
	Len int

	pitches   pitches   // nil, unless the distance of its rows could follow the call
	outermost graph.Dim // zero, if there is only a run
}

// PlaceTensor lays out a tensor. Its rows are whole registers, and its shorter axes lie further out,
// as a window's do in an image with its channels innermost.
func (m Machine) PlaceTensor(shape graph.Shape, inner graph.Axis) Placement {
	order := slices.SortedStableFunc(slices.Values(shape), func(a, b graph.Dim) int { return cmp.Compare(a.Size.Int(), b.Size.Int()) })
	return m.place(order, inner, m.Padded(shape.Size(inner).Int()), false)
}

func (m Machine) placement(l *layout) *Placement {
	if l.placed == nil {
		m = m.For(l.element)
		placed := m.placeScratch(l)
		if l.tensor {
			placed = m.PlaceTensor(l.shape, l.inner)
		}
		l.placed = &placed
	}
	return l.placed
}

// placeScratch has the axes that vary outermost, so that short ones leave no gaps. A run that varies is whole
// registers, and an odd number of them: short runs at such strides still use all sets of a cache.
func (m Machine) placeScratch(l *layout) Placement {
	shape, inner := l.shape, l.inner
	n := shape.Size(inner).Max()
	run := min(m.Padded(n), roundUp(n, m.Lanes/2))
	run = roundUp(run, ceilDiv(wordBytes, m.Bytes))
	if shape.Size(inner).Varies() {
		run = (ceilDiv(n, m.Lanes) | 1) * m.Lanes
	}
	outer := shape.Where(func(a graph.Axis) bool { return l.varies(a) || a.Role() >= graph.Time })
	p := m.place(slices.Concat(outer, shape.Without(outer)), inner, run, true)
	p.pitches = m.rowPitch(l, p)
	return p
}

func (m Machine) place(order []graph.Dim, inner graph.Axis, run int, isScratch bool) Placement {
	crowdedBytes := crowdedTensor
	if isScratch {
		crowdedBytes = crowdedScratch
	}
	if len(order) > 1 && run*m.Bytes%crowdedBytes == 0 {
		run += lineBytes / m.Bytes
	}
	p := Placement{Run: run, Len: run}
	for _, d := range slices.Backward(order) {
		if d.Axis == inner {
			p.At = p.At.Plus(graph.Along(inner))
			continue
		}
		if isScratch && d.Size.Max() > cacheWays && p.Len*m.Bytes%pageBytes == 0 {
			p.Len += lineBytes / m.Bytes
		}
		p.At, p.outermost, p.Len = p.At.Plus(graph.Along(d.Axis).Times(p.Len)), d, p.Len*d.Size.Max()
	}
	return p
}

// addresses are those of n's operands.
func (m Machine) addresses(n *nest) (all []graph.Index) {
	for _, a := range n.operands() {
		all = append(all, m.address(a))
	}
	return all
}

// address is that of a's element at each point of its nest.
func (m Machine) address(a access) graph.Index {
	at := m.placement(a.layout).At
	if a.tensor { // the rows of a Jacobian are whole arrays apart
		for _, t := range a.region.At.Terms {
			if !a.shape.Has(t.Axis) {
				at = at.Plus(graph.Along(t.Axis).Times(t.Stride))
			}
		}
	}
	if a.words {
		return a.at.Substitute(at).Over(wordBytes)
	}
	return a.at.Substitute(at)
}
