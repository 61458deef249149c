package vector

import (
	"math/bits"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// widthFor is the narrowest register that holds n elements.
func (f Facts) widthFor(n int) int { return max(blockBytes, 1<<bits.Len(uint(n*f.ElementBytes-1))) }

// lanes is the number of elements in the widest register.
func (f Facts) lanes() int { return f.RegisterBytes / f.ElementBytes }

// span is how many bytes to move for n elements, if slack more may be moved with them.
func (f Facts) span(n, slack int) int {
	size := n * f.ElementBytes
	if whole := 1 << bits.Len(uint(size-1)); whole <= size+slack*f.ElementBytes {
		return whole
	}
	return size
}

func (a Address) plus(bytes int) Address { return Address{a.Base, a.Offset + bytes} }

// load reads size bytes, with zeros after them if it is exact. Without masks it joins pieces:
// AVX2's masked moves are slow on some processors, and emulators fault on the lanes that they leave out.
func (c *coder) load(at Address, size int, exact bool) *value {
	width, piece := c.widthFor(size/c.ElementBytes), 1<<(bits.Len(uint(size))-1)
	if c.Masks || piece == size {
		return c.fetched(operation{op: Load, at: at, size: size, fixed: width}, exact)
	}
	return c.shuffle(Even, piece, width, c.load(at, piece, exact), c.load(at.plus(piece), size-piece, exact))
}

// store prefers two pieces to a mask, as a masked store stalls loads of it and of its neighbours.
func (c *coder) store(at Address, size int, v *value) {
	width, piece := c.widthFor(size/c.ElementBytes), 1<<(bits.Len(uint(size))-1)
	if piece == size || c.Masks && bits.OnesCount(uint(size)) > 2 {
		c.stored(operation{op: Store, args: [4]*value{v}, at: at, size: size, fixed: width})
		return
	}
	c.store(at, piece, v)
	if piece < blockBytes {
		v = c.shuffle(Odd, piece, width, v, v)
	} else {
		v = c.highHalf(v, width)
	}
	c.store(at.plus(piece), size-piece, v)
}

// write does what a kernel's store asks with the n results in v. Those that end a run are padded.
func (c *coder) write(store int, at cell, v *value) {
	s, to := c.Stores[store], c.address(store, at.point)
	c.advanceTo(store, at.point[kernel.Rows])
	c.prefetchResults(to, at)
	if s.Add {
		v = c.apply(Add, c.load(to, at.n*c.ElementBytes, false), v)
	}
	if s.Pad == 0 || !at.last {
		slack := c.Operands[store].Slack
		if !s.Add && !c.IsPitched(kernel.Rows) && at.n == c.Extent[kernel.Lanes] && at.n == c.Operands[store].Strides[kernel.Rows] {
			slack = max(slack, at.below*at.n) // short rows lie end to end, and the next ones will cover it
		}
		if c.Operands[store].Type.IsNarrow() {
			c.storeNarrowed(to, at.n, slack, v)
		} else {
			c.store(to, c.span(at.n, slack), v)
		}
		return
	}
	if at.n < c.lanes() {
		v = c.keep(v, at.n, 0)
	}
	for left := at.n + s.Pad; left > 0; left -= c.lanes() {
		c.store(to, min(left, c.lanes())*c.ElementBytes, v)
		to, v = to.plus(c.RegisterBytes), c.apply(Zero)
	}
}

// keep is the first n lanes of v, with a number in the others.
func (c *coder) keep(v *value, n int, others float64) *value {
	mask, fill := make([]uint64, c.lanes()), make([]uint64, c.lanes())
	for i := range mask {
		if i < n {
			mask[i] = ^uint64(0)
		} else {
			fill[i] = c.bitsOf(others)
		}
	}
	if v = c.apply(And, v, c.table(mask)); others != 0 {
		v = c.apply(Or, v, c.table(fill))
	}
	return v
}
