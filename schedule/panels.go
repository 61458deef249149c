package schedule

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A tile reads one cache line from each row of a matrix, or two if the linker has put that in the middle of a line.
// So a prediction's large matrices are packed: the first lines of all rows lie together, then the second ones, and so on.

// leastPacked elements are worth a search for their uses.
const leastPacked = 4096

// readsPanels reports whether a kernel can go through an operand, which is part of s, in whole panels.
func (s *slot) readsPanels(m fuse.Machine, k *kernel.Kernel, operand int) bool {
	o, width := k.Operands[operand], m.Lanes
	// Tiles that share a panel fetch it along Depth. A lone row also takes pairs, whose bytes stay the same along that.
	hasRows := o.Strides[kernel.Depth] != 0 || k.Extent[kernel.Rows] == 1 && k.Footprint(operand, k.Terms()...) > 1
	size := m.For(o.Type).Bytes
	// What a split has left of a large matrix may be too little to go by panels for its own sake.
	isRest := k.Footprint(operand, append(k.Terms(), kernel.Lanes)...)*size <= kernel.ResidentBytes || k.Varies(kernel.Rows) && s.room*size > kernel.NearBytes
	return (k.ByPanels || isRest) && k.Form == kernel.Across && k.Sparse() < 0 && !k.Varies(kernel.Lanes) && k.Extent[kernel.Lanes]%width == 0 &&
		o.IsMatrix() && hasRows &&
		!slices.ContainsFunc(k.Stores, func(s kernel.Store) bool { return s.Pad > 0 })
}

// readsPartOfPanel reports whether it takes fewer lanes than one has. Packing then changes only its strides.
func readsPartOfPanel(k *kernel.Kernel, operand, width int) bool {
	return k.Form == kernel.Across && !k.Varies(kernel.Lanes) && k.Extent[kernel.Lanes] < width && k.Operands[operand].Entries == 0
}

// gainsByPanels reports whether half of the weights that a function reads could be packed, and all are too many to be copied at start.
// The package then embeds no Weights, and so has no routine for whole batches. One with sizes has none to lose.
func (p *Plan) gainsByPanels(general *kernel.Program) bool {
	m, count := machine(p.Description), 0
	for _, t := range p.Layout.Tensors {
		if len(p.Description.Sizes) > 0 || t.inPanels(m, general, "w", graph.Real) != nil {
			count += t.Len()
		}
	}
	return p.Description.Precision == desc.Float32 && p.Layout.Length*m.Bytes > 2*kernel.FarBytes && count*m.Bytes > kernel.NearBytes && 2*count >= weightsRead(p.Description)
}

// use is an operand of a step.
type use struct {
	*kernel.Step
	operand int
}

// inPanels lists the uses that a program makes of a slot of an array, which holds some type. It is nil unless they all could read it packed.
func (s *slot) inPanels(m fuse.Machine, program *kernel.Program, array string, t graph.Type) (uses []use) {
	first, width, size := s.at.Offset.Int(), m.Lanes, m.For(t).Bytes
	gains := false
	var visit func(steps []kernel.Step, loops []*kernel.Loop) bool
	visit = func(steps []kernel.Step, loops []*kernel.Loop) bool {
		for i := range steps {
			step := &steps[i]
			for operand, r := range step.Operands() {
				bytes := r.Offset.Scaled(m.For(r.Type).Bytes)
				if r.Array.Name != array || bytes.Max() < first*size || bytes.Min() >= (first+s.room)*size {
					continue
				}
				u := use{step, operand}
				uses = append(uses, u)
				if r.Type != t || step.Kernel == nil || !s.keepsToPanels(u, loops, width) {
					return false
				}
				if k := step.Kernel; s.readsPanels(m, k, operand) {
					isLarge := k.ByPanels || s.room*size > kernel.CachedBytes                  // the rows of even one strip then lie far apart
					gains = gains || isLarge && (k.Extent[kernel.Rows] > 1 || t != graph.Real) // a lone row streams floats as they lie
				} else if !readsPartOfPanel(k, operand, width) {
					return false
				}
			}
			if step.Loop != nil && !visit(step.Loop.Body, append(loops, step.Loop)) {
				return false
			}
		}
		return true
	}
	if s.run%width != 0 || s.room < leastPacked || !visit(program.Steps, nil) || !gains {
		return nil
	}
	return uses
}

// keepsToPanels reports whether each loop around u and within it moves by whole rows and panels, and never past the end of a row.
func (s *slot) keepsToPanels(u use, loops []*kernel.Loop, width int) bool {
	k, r := u.Kernel, u.Refs[u.operand]
	_, varying := r.Offset.Split()
	if _, byRows := varying.Over(shapes.Of(s.run)); !byRows {
		return false
	}
	fits, end := true, k.Extent[kernel.Lanes]
	move := func(stride, times int) {
		fits, end = fits && stride >= 0 && stride%width == 0, end+stride%s.run*times
	}
	move(r.Offset.At(shapes.Scaled(1))-s.at.Offset.Int(), 1)
	for a, stride := range k.Operands[u.operand].Strides[kernel.Rows:] {
		move(stride, k.Extent[kernel.Rows:][a]-1)
	}
	for depth, per := range r.Per {
		move(per.Int(), loops[depth].End.Max()-1)
		fits = fits && (per.Is(0) || loops[depth].ID == nil)
	}
	return fits && end <= s.run
}

// packPanels has a program read packed each fold that it can.
func (l *foldedLayout) packPanels(m fuse.Machine, program *kernel.Program) {
	for i, s := range l.slots {
		for _, u := range s.inPanels(m, program, l.array, l.folds[i].Read.Type) {
			s.panel = kernel.Panel{Width: m.Lanes, Stride: s.room / s.run * m.Lanes}
			o, r := &u.Kernel.Operands[u.operand], &u.Refs[u.operand]
			r.Offset = s.packedOffset(r.Offset)
			if s.readsPanels(m, u.Kernel, u.operand) {
				o.Panel, u.Kernel.ByPanels = s.panel, true
			}
			for a := kernel.Rows; int(a) < len(o.Strides); a++ {
				o.Strides[a] = s.packedDistance(o.Strides[a])
			}
			for depth, per := range r.Per {
				r.Per[depth] = shapes.Of(s.packedDistance(per.Int()))
			}
		}
	}
}

// packedDistance is what becomes of one from the start of a row.
func (s *slot) packedDistance(distance int) int {
	return distance/s.run*s.panel.Width + s.panel.Offset(distance%s.run)
}

// packedOffset is placeOf for an offset that varies by whole rows.
func (s *slot) packedOffset(offset shapes.Extent) shapes.Extent {
	greatest := offset.At(shapes.Scaled(1))
	return offset.Shifted(-greatest).Div(s.run).Scaled(s.panel.Width).Shifted(s.placeOf(greatest))
}

// placeOf is that of the element which would be at an offset, if the slot were not packed.
func (s *slot) placeOf(offset int) int {
	if s.panel.Width == 0 {
		return offset
	}
	first := s.at.Offset.Int()
	return first + s.packedDistance(offset-first)
}
