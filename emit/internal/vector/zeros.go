package vector

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file is for a lone row with a sparse factor. It marks the terms in which that is not zero as the bits of a word, and goes
// from bit to bit. So it fetches only those rows of the matrix, and has no branch on each term, which no processor could predict.

// Marker is a Target that has instructions for that.
type Marker interface {
	// Mark sets a bit, from the first on, for each lane in which in's arguments differ. It may overwrite the result.
	Mark(marks Register, first int, in Instruction) []string
	JumpIfUnmarked(marks Register, label string) []string
	LowestMark(marks Register) []string             // Temporary = the number of that bit
	Indexed(r, base Register, n int) []string       // r = base + n · Temporary
	NextMark(marks Register, label string) []string // clears the lowest, and jumps if one is left
}

const (
	markBits = 8 * wordBytes
	// The registers of the marks, and of the two factors of a term.
	marks, firstFactor = FirstCounter + 2, FirstCounter - 2
)

// skipsZeros reports whether the kernel has a sparse factor, and the target and its registers allow that.
func (c *coder) skipsZeros() bool {
	_, canMark := c.target.(Marker)
	return canMark && c.Sparse() >= 0 && !c.unrolls && !c.compact && len(c.Operands) <= int(firstFactor)
}

// overNonzeros folds the terms whose sparse factor is not zero, and those that fill no register.
func (r *reduction) overNonzeros() {
	widths, extent := r.startAll(r.sums, r.cells), r.Extent[kernel.Depth]
	r.sums = r.hold(r.sums, widths)
	r.repeat(kernel.Depth, markBits, extent/markBits, func() { r.foldMarked(markBits, widths) })
	if terms := extent % markBits / r.lanes() * r.lanes(); terms > 0 {
		r.foldMarked(terms, widths)
	}
	for k := extent%markBits - extent%r.lanes(); k < extent%markBits; k++ {
		r.foldTerms(r.sums, r.cells, kernel.Lanes, k, 1)
	}
	r.move(kernel.Depth, extent%markBits-extent)
}

// foldMarked goes through so many terms, with the sums in their registers.
func (r *reduction) foldMarked(terms int, widths []int) {
	marker, zero := r.target.(Marker), len(r.sums)
	r.print(r.target.Vector(Instruction{Op: Zero, Result: zero}))
	for first := 0; first < terms; first += r.lanes() {
		factors := Operand{Memory: new(r.address(r.Sparse(), point{kernel.Depth: first}))}
		r.print(marker.Mark(marks, first, Instruction{Width: r.RegisterBytes, Result: zero + 1, Args: []Operand{{Register: zero}, factors}}))
	}
	again, done, origins := r.label("terms"), r.label("done"), slices.Clone(r.origins)
	r.print(marker.JumpIfUnmarked(marks, done))
	r.mark(again)
	r.print(marker.LowestMark(marks))
	for i, factor := range r.Exprs[r.Exprs[r.Reduction()].Args[0]].Args {
		operand, at := r.Exprs[factor].Operand, firstFactor+Register(i)
		r.print(marker.Indexed(at, origins[operand].Base, r.Operands[operand].Strides[kernel.Depth]*r.elementBytes(r.Operands[operand])))
		r.origins[operand].Base = at
	}
	r.foldTerms(r.sums, r.cells, kernel.Lanes, 0, 1)
	r.sums, r.origins = r.hold(r.sums, widths), origins
	r.print(marker.NextMark(marks, again))
	r.mark(done)
}
