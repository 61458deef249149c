package schedule

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// crowdedWeights is the row size, in bytes, whose multiples crowd the second-level cache.
const crowdedWeights = 1024

// Layout places every tensor in the Weights array.
type Layout struct {
	Tensors   []Placement // in the order of Description.Tensors
	Trainable int         // the length of the part that learns; frozen tensors follow it
	Length    int         // with padding
}

// Placement is where a tensor lies: element (i, k) is at Offset + i*Strides[0] + k*Strides[1].
type Placement struct {
	desc.Tensor
	Offset  int
	Strides []int

	along graph.Axis // the contiguous axis
	run   int        // the length of a row along it, with padding
}

func (p *Placement) shape() graph.Shape {
	shape := graph.Scalar
	copy(shape[:], p.Shape)
	return shape
}

// across is the axis that counts the rows.
func (p *Placement) across() graph.Axis { return graph.Link - p.along }

func (p *Placement) size() int { return p.run * p.shape()[p.across()] }

// in is the tensor's part of an array that is laid out like the weights.
func (p *Placement) in(array string) fuse.Region {
	r := fuse.Region{Array: array, Offset: p.Offset, Run: p.run}
	r.Strides[p.along], r.Strides[p.across()] = 1, p.run
	return r
}

// layOut pads rows to whole registers and puts the widest first, so that every row is aligned.
func layOut(d *desc.Description, costs cost.Costs) Layout {
	var l Layout
	m := vectorMachine(d)
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		for _, t := range n.Tensors {
			l.Tensors = append(l.Tensors, shaped(t, m, usage(d, n, costs)))
		}
	}
	for _, frozen := range []bool{false, true} {
		placements := l.where(frozen)
		slices.SortStableFunc(placements, func(a, b *Placement) int {
			return cmp.Compare(min(b.run, m.Lanes), min(a.run, m.Lanes))
		})
		for _, p := range placements {
			p.Offset, l.Length = l.Length, l.Length+p.size()
		}
		if !frozen {
			l.Trainable = l.Length
		}
		l.Length += -l.Length & (m.Lanes - 1)
	}
	return l
}

// shaped is the placement of t, but for its offset.
func shaped(t desc.Tensor, m fuse.Machine, use matrixUse) Placement {
	p := Placement{Tensor: t}
	if shape := p.shape(); shape.IsMatrix() {
		p.along = use.orientation(m, shape)
		p.run = m.Stride(shape[p.along], crowdedWeights)
	} else {
		p.along = append(shape.Axes(), graph.Unit)[0]
		p.run = m.Padded(shape[p.along])
	}
	strides := p.in("").Strides
	p.Strides = strides[:len(p.Shape)]
	return p
}

func (l *Layout) where(frozen bool) (placements []*Placement) {
	for i := range l.Tensors {
		if l.Tensors[i].Frozen == frozen {
			placements = append(placements, &l.Tensors[i])
		}
	}
	return placements
}

// matrixUse counts the vectors that the generated functions put through a matrix.
type matrixUse struct{ forward, backward, outer int }

func usage(d *desc.Description, n *desc.Node, costs cost.Costs) (use matrixUse) {
	if wantsForward(d) {
		return matrixUse{forward: 1} // prediction is what must be fastest
	}
	add := func(p desc.Product, mode desc.Mode, forward, backward, outer int) {
		switch {
		case !d.Generates(p):
		case mode == desc.Forward:
			use.forward += 1 + forward
		default:
			use = matrixUse{use.forward + 1, use.backward + backward, use.outer + outer}
		}
	}
	inputs, outputs := d.NumInputs(), d.NumOutputs()
	inner := 0 // 1 if a derivative by the weights passes through n
	if slices.ContainsFunc(n.From, func(from desc.Slice) bool { return from.Node.Kind != desc.Input }) {
		inner = 1
	}
	add(desc.GenGradient, costs.Gradient.Mode, inner*inputs, inner, 1)
	add(desc.GenJacobianX, costs.JacobianX.Mode, inner*inputs, outputs, 0)
	add(desc.GenJacobianW, costs.JacobianW.Mode, inner*inputs, inner*outputs, outputs)
	add(desc.GenJVP, desc.Forward, 1, 0, 0)
	add(desc.GenVJP, desc.Reverse, 0, 1, 1)
	return use
}

// orientation is the axis of a matrix that had best be contiguous. A product whose results lie
// along it broadcasts each term; the other way it must add up the lanes for each result.
func (use matrixUse) orientation(m fuse.Machine, shape graph.Shape) graph.Axis {
	const (
		load, broadcast, fold = 2, 1, 4 // in half cycles
		margin                = 16      // a batch is faster by broadcasts, which is worth one part in so many
	)
	estimate := func(run, rows, along, against int) int {
		vectors := (run + m.Lanes - 1) / m.Lanes
		return rows * ((along+against+use.outer)*vectors*load + along*broadcast + against*fold)
	}
	units, links := shape[graph.Unit], shape[graph.Link]
	byUnits, byLinks := estimate(units, links, use.forward, use.backward), estimate(links, units, use.backward, use.forward)
	if byLinks+byLinks/margin < byUnits {
		return graph.Link
	}
	return graph.Unit
}
