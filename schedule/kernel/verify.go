package kernel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// Verify checks what the back ends take for granted of a program.
func (p *Program) Verify() error {
	for _, e := range Extents(p.Steps) {
		if e.Magnitude() > math.MaxInt64/2 {
			return fmt.Errorf("%v might overflow", e)
		}
	}
	return p.verify(p.Steps, 0)
}

func (p *Program) verify(steps []Step, depth int) error {
	for _, s := range steps {
		for _, r := range s.Operands() {
			if len(r.Per) > depth {
				return fmt.Errorf("%v of %q moves with %d loops, and lies within %d", r, s.Label, len(r.Per), depth)
			}
			if a := r.Array; a.IsScratch() && p.Scratch > 0 && a.Offset+a.Len > p.Scratch {
				return fmt.Errorf("%v of %q ends beyond the %d values of scratch", r, s.Label, p.Scratch)
			}
		}
		var err error
		switch {
		case s.Kernel != nil:
			if err = s.verifyKernel(); err != nil {
				err = fmt.Errorf("%v of %q: %w", s.Kernel, s.Label, err)
			}
		case s.Loop != nil && s.Loop.ID == nil && s.Loop.Step < 1:
			err = fmt.Errorf("the loop %v does not advance", s.Loop)
		case s.Loop != nil:
			err = p.verify(s.Loop.Body, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Step) verifyKernel() error {
	k := s.Kernel
	loadsByRows := func(p Pitch) bool {
		return p.Along(Rows) != 0 && (p.Operand >= len(k.Stores) || k.Stores[p.Operand].Add)
	}
	switch {
	case len(k.Operands) > MaxOperands || len(s.Refs) != len(k.Operands):
		return fmt.Errorf("it has %d operands, and is given %d", len(k.Operands), len(s.Refs))
	case len(s.Lengths) != len(k.Varying):
		return fmt.Errorf("it has %d axes that vary, and is given %d lengths", len(k.Varying), len(s.Lengths))
	case len(s.Pitches) != len(k.Pitches):
		return fmt.Errorf("it has %d pitches, and is given %d", len(k.Pitches), len(s.Pitches))
	case len(s.Numbers())+len(k.Extent) > MaxWords:
		return fmt.Errorf("it has %d axes, and is given %d numbers", len(k.Extent), len(s.Numbers()))
	case k.IsPitched(Lanes) || k.IsPitched(Depth) || slices.ContainsFunc(k.Pitches, loadsByRows):
		return errors.New("the loads of a tile span a pitch")
	case slices.ContainsFunc(k.Operands, func(o Operand) bool { return len(o.Strides) != len(k.Extent) }):
		return errors.New("an operand lacks a stride")
	}
	inTerm := k.InTerm()
	for i, e := range k.Exprs {
		along := Lanes
		if k.Form == Dot && inTerm[i] {
			along = Depth
		} else if k.Form == Transpose {
			along = Rows
		}
		switch {
		case slices.ContainsFunc(e.Args, func(arg int) bool { return arg >= i }):
			return fmt.Errorf("expression %d comes before an argument", i)
		case e.Op == graph.Read && k.Extent[along] > 1 && !slices.Contains([]int{0, 1}, k.Operands[e.Operand].Strides[along]):
			return fmt.Errorf("operand %d is not contiguous where registers load it", e.Operand)
		case e.Op == graph.Gather && !k.isTable(k.Exprs[e.Args[0]], along):
			return fmt.Errorf("expression %d gathers from what is not one table for all lanes", i)
		}
	}
	return nil
}

// isTable reports whether e reads a table that stays the same along an axis.
func (k *Kernel) isTable(e Expr, along Axis) bool {
	o := k.Operands[e.Operand]
	return e.Op == graph.Read && o.Type == graph.Real && 0 < o.Entries && o.Entries <= MaxEntries && (k.Extent[along] == 1 || o.Strides[along] == 0)
}
