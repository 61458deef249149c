package vector

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// A small program is printed as one block, without loops or calls. Its values then pass from
// kernel to kernel in registers, and most stores to scratch fall away.
const (
	maxStraightValues     = 1200 // more would outgrow the processor's cache of decoded instructions
	maxStraightOperations = 1024 // for each lane; it bounds the work of trying
)

// straight is the code of p as one block, or nil if that would be long. It takes the
// addresses of arraysOf(p) in the first registers.
func (f *File) straight(p *kernel.Program) *coder {
	if slices.ContainsFunc(p.Steps, func(s kernel.Step) bool { return s.Kernel == nil }) ||
		p.Operations() > maxStraightOperations*f.lanes() {
		return nil
	}
	c, arrays := f.newCoder(), arraysOf(p)
	c.unrolls = true
	// No room is used twice, since a load may be put off until its value is needed.
	buffers := map[*kernel.Array]Address{}
	for _, step := range p.Steps {
		var origins []Address
		for _, r := range step.Refs {
			origin, placed := buffers[r.Array]
			switch {
			case r.Array.Name != "":
				origin = Address{Base: Register(slices.Index(arrays, r.Array.Name))}
			case !placed:
				origin = Address{Frame, c.frameBytes}
				buffers[r.Array], c.frameBytes = origin, c.frameBytes+r.Array.Len*f.ElementBytes
			}
			origins = append(origins, origin.plus(r.Offset*f.ElementBytes))
		}
		c.comment = step.Label.String()
		if c.kernel(step.Kernel, origins); len(c.values) > maxStraightValues {
			return nil
		}
	}
	c.unrolls = false
	if c.end(); len(c.masks) > maxMasks {
		return nil
	}
	return c
}

// fetched is a Load or Broadcast. If the block has stored just that, it is the value that was stored,
// unless the lanes after it must be zero.
func (c *coder) fetched(o operation, exact bool) *value {
	size := max(o.size, c.ElementBytes)
	for i, store := range slices.Backward(c.stores) {
		if store.at.Base != o.at.Base || store.at.Offset >= o.at.Offset+size || store.at.Offset+store.size <= o.at.Offset {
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
	store := c.add(o)
	if c.unrolls {
		store.optional = o.at.Base == Frame && o.at != gaveUp
		c.stores = append(c.stores, store)
	}
}

// arraysOf names the arrays that p uses, but for its scratch.
func arraysOf(p *kernel.Program) (names []string) {
	for step := range kernel.Kernels(p.Steps) {
		for _, r := range step.Refs {
			if r.Array.Name != "" && !slices.Contains(names, r.Array.Name) {
				names = append(names, r.Array.Name)
			}
		}
	}
	return names
}
