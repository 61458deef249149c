package vector

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// A small program is printed as one block, without loops or calls. Its values then pass from
// kernel to kernel in registers, and most stores to scratch fall away.
// With more values than this, decoding them takes longer than the loops would.
const maxStraightValues = 1100

// straight is the code of p as one block, or nil if that would be long. It takes the
// addresses of arraysOf(p) in the first registers.
func (f *File) straight(p *kernel.Program) *coder {
	work := 0
	for _, step := range p.Steps {
		if step.Kernel == nil || step.Kernel.HasTypes() {
			return nil
		}
		work += step.Kernel.Results() * step.Kernel.Count(step.Kernel.Terms()...)
	}
	c, arrays := f.newCoder(), f.arraysOf(p)
	if f.Calls || len(kernel.Extents(p.Steps)) > 0 || work > maxStraightValues*f.lanes() || len(arrays) > int(Frame) {
		return nil
	}
	c.unrolls, c.frameBytes = true, 0
	// No room is used twice, since a load may be put off until its value is needed.
	buffers := map[*kernel.Array]Address{}
	for _, step := range p.Steps {
		var origins []Address
		for _, r := range step.Refs {
			origin, placed := buffers[r.Array]
			switch {
			case !r.Array.IsScratch():
				origin = Address{Base: Register(slices.IndexFunc(arrays, f.same(r.Array)))}
			case !placed:
				origin = Address{Frame, c.frameBytes}
				buffers[r.Array], c.frameBytes = origin, c.frameBytes+r.Array.Len*f.ElementBytes
			}
			origins = append(origins, origin.plus(r.Offset.Int()*f.ElementBytes))
		}
		c.comment = step.Label.String()
		if c.kernel(step.Kernel, origins); len(c.values) > maxStraightValues {
			return nil
		}
	}
	c.unrolls = false
	c.frameBytes += lineBytes // loads may run past the last buffer
	usesFrame := slices.ContainsFunc(c.values, func(v *value) bool { return v.at.Base == Frame && !v.optional })
	if c.end(); !usesFrame && c.spillSlots == 0 {
		c.frameBytes = 0
	}
	return c
}

// fetched is a Load, Broadcast or Gather. If the block has stored just that, it is the value that was stored,
// unless it must be exactly what memory has: a table, or lanes with zeros after them.
func (c *coder) fetched(o operation, exact bool) *value {
	size := max(o.size, c.ElementBytes)
	for i, store := range slices.Backward(c.stores) {
		if !store.overlaps(o) {
			continue
		}
		switch {
		case o.serial != 0 || exact || store.at != o.at || store.size < size:
			store.optional, o.serial = false, max(o.serial, 1+i)
		case o.op == Broadcast:
			return c.apply(Spread, store.args[0])
		default:
			return store.args[0]
		}
	}
	return c.add(o)
}

// stored adds a store. One to scratch is dropped unless something comes to load it.
func (c *coder) stored(o operation) {
	o.serial = len(c.values) // the same store may undo one that came between
	store := c.add(o)
	if c.unrolls {
		store.optional = o.at.Base == Frame
		c.stores = append(c.stores, store)
	}
}

// arraysOf lists the arrays that p uses, but for its scratch.
func (f *File) arraysOf(p *kernel.Program) (arrays []*kernel.Array) {
	for step := range kernel.Kernels(p.Steps) {
		for _, r := range step.Refs {
			if !r.Array.IsScratch() && !slices.ContainsFunc(arrays, f.same(r.Array)) {
				arrays = append(arrays, r.Array)
			}
		}
	}
	return arrays
}

func (f *File) same(a *kernel.Array) func(*kernel.Array) bool {
	return func(b *kernel.Array) bool { return f.Names.Array(a) == f.Names.Array(b) }
}
