package kernel

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// ReadsAfterWriting reports whether p may still read one argument once it has written to another.
// If not, its results are right although the two overlap.
func (p *Program) ReadsAfterWriting(source, destination string) bool {
	if p.HasTasks() { // those of a stage have no order
		return true
	}
	written, copied := false, false
	for _, outermost := range p.Steps { // the order within a loop does not count, as it goes round
		read := false
		for s := range All([]Step{outermost}) {
			for i, r := range s.Operands() {
				isStore := s.Kernel != nil && i < len(s.Kernel.Stores)
				written = written || isStore && r.Array.Name == destination
				if r.Array.Name == source && !isStore {
					read, copied = true, copied || s.Kernel != nil && s.Kernel.copies(i)
				}
			}
		}
		if written && (read || copied) { // a back end may put a copy off until it is needed
			return true
		}
	}
	return false
}

// copies reports whether k stores an operand as it is.
func (k *Kernel) copies(operand int) bool {
	return slices.ContainsFunc(k.Stores, func(s Store) bool {
		return k.Exprs[s.Expr].Op == graph.Read && k.Exprs[s.Expr].Operand == operand
	})
}
