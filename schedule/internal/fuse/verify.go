package fuse

import (
	"fmt"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// verify checks what every pass must keep true: an axis belongs to a nest or to a loop around it, no access leaves
// its buffer, and scratch is written before it is read.
func (p *scheduler) verify() error {
	if p.program != nil {
		return p.program.Verify()
	}
	written := map[*buffer]bool{}
	for n, in := range p.top.nests() {
		if operands := len(n.writes) + len(n.reads); operands > kernel.MaxOperands {
			return fmt.Errorf("a nest of %q has %d operands", n.label, operands)
		}
		if n.spans(in.times()...) {
			return fmt.Errorf("a nest of %q over %v%v shares an axis with its loops over %v", n.label, n.over, n.terms, in.times())
		}
		for _, a := range n.sources() {
			if a.buffer == nil || a.isScratch() && !written[a.buffer] {
				return fmt.Errorf("a nest of %q reads what has not been written", n.label)
			}
		}
		if err := n.checkBounds(in); err != nil {
			return err
		}
		for _, w := range n.writes {
			written[w.buffer] = true
		}
	}
	return nil
}

// checkBounds fails unless every access of n is sure to stay within its buffer, if n is in the given block.
func (n *nest) checkBounds(in *block) error {
	points := n.domain(in)
	for _, a := range n.accesses() {
		domain := a.withEntries(points)
		for _, c := range a.at {
			if !c.Within(domain).Equal(c.Index) || !a.tensor && !c.StaysWithin(domain, a.shape.Size(c.Axis)) {
				return fmt.Errorf("a nest of %q over %v leaves %v at %v = %v", n.label, domain, a.shape, c.Axis, c.Index)
			}
		}
	}
	return nil
}
