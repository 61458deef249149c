package kernel

import "github.com/nngen-go/nngen/ir/graph"

// Window is how neighbouring rows overlap in an operand that fills the lanes, as the image of a depthwise convolution does.
type Window struct {
	Image int // the operand
	Slide int // the terms along Depth by which it moves from row to row
}

// Window is zero if k has none.
func (k *Kernel) Window() Window {
	for i, inTerm := range k.InTerm() {
		if x := k.Exprs[i]; inTerm && x.Op == graph.Read && k.Form == Across && !k.Varies(Depth) {
			s := k.Operands[x.Operand].Strides
			if slide := Slide(s[Rows], s[Depth], k.Extent[Depth]); s[Lanes] != 0 && slide > 0 {
				return Window{x.Operand, slide}
			}
		}
	}
	return Window{}
}

// Slide is how many of so many terms a window moves from row to row, given the strides of both. It is 0 unless the windows overlap.
func Slide(row, term, terms int) int {
	if term <= 0 || row <= 0 || row%term != 0 || row/term >= terms {
		return 0
	}
	return row / term
}
