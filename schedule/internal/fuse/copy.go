package fuse

import (
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

const (
	// maxHoistedBytes bounds the stack that turned copies of weights take.
	maxHoistedBytes = 2 << 20
	// hoistedShare is how many tiles are taken to share the cost of a copy made before their loop.
	hoistedShare = 2
)

// copyKey names a copy by what it holds, whichever axes of a nest it is read along.
type copyKey struct {
	array       *kernel.Array
	offset      int
	along, rest struct{ stride, extent int }
	ref         kernel.Ref
}

func (b *block) keyOf(p place, span graph.Shape, along graph.Axis) (key copyKey, other graph.Axis) {
	key, other = copyKey{array: p.array, offset: p.offset, ref: b.ref(p)}, otherAxis(span, along)
	key.along.stride, key.along.extent = p.strides[along], span[along]
	if other != graph.NoAxis {
		key.rest.stride, key.rest.extent = p.strides[other], span[other]
	}
	return key, other
}

func otherAxis(span graph.Shape, a graph.Axis) graph.Axis {
	return append(span.With(a, 1).Axes(), graph.NoAxis)[0]
}

func (b *block) hoists(p place) bool { return b.tile.rows > 0 && p.invariant() }

// priceOfCopy is what it adds to a tile to have p contiguous along an axis.
func (b *block) priceOfCopy(p place, span graph.Shape, along graph.Axis) int {
	key, _ := b.keyOf(p, span, along)
	_, made := b.copies[key]
	switch cost := b.costOfCopy(p, span, along); {
	case cost == impossible:
		return impossible
	case made:
		return 0
	case b.hoists(p) && (b.hoistedSize+span.Len())*b.Bytes > maxHoistedBytes:
		return impossible
	case b.hoists(p):
		return cost / hoistedShare
	default:
		return cost
	}
}

// costOfCopy is the cost of copying between p and a buffer that is contiguous along an axis.
func (b *block) costOfCopy(p place, span graph.Shape, along graph.Axis) int {
	switch {
	case len(span.Axes()) > 2 || span.Len() > b.MaxBuffer:
		return impossible
	case b.transposes(p, span, along):
		return b.costOfTranspose(span[along], span[otherAxis(span, along)])
	default:
		return 2 * span.Len()
	}
}

// transposes reports whether that copy can go by whole registers.
func (b *block) transposes(p place, span graph.Shape, along graph.Axis) bool {
	other := otherAxis(span, along)
	return other != graph.NoAxis && p.strides[other] == 1 && !b.isDynamic(other)
}

// copied returns a copy of p that is contiguous along an axis.
func (b *block) copied(n *nest, p place, along graph.Axis) place {
	span := p.span(n.extent)
	key, other := b.keyOf(p, span, along)
	turned, made := b.copies[key]
	if !made {
		turned = b.buffer(n.label, span, along)
		if !b.transposes(p, span, along) {
			turned.run, turned.loose = 0, 0
		}
		turned.local = turned.local && !b.hoists(p)
		c := copying(n.label, span, write{place: turned}, p)
		if b.hoists(p) {
			b.hoisted, b.hoistedSize = append(b.hoisted, b.stepOf(c, b.orientCopy(c))), b.hoistedSize+span.Len()
		} else {
			b.emit(c, b.orientCopy(c))
		}
		b.copies[key] = turned
	}
	stride := max(turned.strides[0], turned.strides[1], turned.strides[2])
	turned.strides = graph.Strides{}
	if turned.strides[along] = 1; other != graph.NoAxis {
		turned.strides[other] = stride
	}
	return turned
}

func copying(label graph.Label, extent graph.Shape, to write, from place) *nest {
	to.expr = 0
	return &nest{
		label: label, extent: extent, depth: graph.NoAxis,
		exprs: []kernel.Expr{{Op: graph.Read}}, reads: []read{{place: from}}, writes: []write{to},
	}
}

// orientCopy runs a nest that only copies or fills along the contiguous axis of its destination.
func (b *block) orientCopy(n *nest) orientation {
	for _, a := range n.extent.Axes() {
		switch {
		case n.writes[0].strides[a] != 1 || b.isDynamic(a):
		case len(n.reads) == 0:
			return orientation{kernel.Across, a}
		case b.transposes(n.reads[0].place, n.extent, a):
			return orientation{kernel.Transpose, a}
		}
	}
	return orientation{kernel.Across, graph.NoAxis}
}
