package graph

import (
	"errors"
	"fmt"
)

// Verify checks what the constructors leave to their callers: that maps stay within their arrays,
// and that each carry is tied.
func Verify(roots ...*Value) error {
	for _, v := range Order(roots...) {
		if err := verify(v); err != nil {
			return fmt.Errorf("%v %v of %q: %w", v.Op, v.Shape, v.Label, err)
		}
	}
	return nil
}

func verify(v *Value) error {
	if arity := v.Op.Arity(); arity != variadic && len(v.Args) != arity {
		return fmt.Errorf("it has %d arguments", len(v.Args))
	}
	switch v.Op {
	case Table:
		if len(v.Numbers) != v.Shape.Len() {
			return fmt.Errorf("it has %d numbers", len(v.Numbers))
		}
	case View:
		return v.Maps[0].staysWithin(v.Args[0].Shape)
	case Place:
		for _, p := range v.Parts() {
			if err := p.staysWithin(v.Over); err != nil {
				return err
			}
			if stray := p.Value.Shape.Without(p.Over).Where(v.Over.Has); len(stray) > 0 {
				return fmt.Errorf("a part's own axes %v are not mapped", stray)
			}
		}
	case Carry:
		if v.Next == nil {
			return errors.New("it is not tied")
		}
	}
	return nil
}

func (m Map) staysWithin(shape Shape) error {
	for _, c := range m.To {
		if !c.StaysWithin(m.Over, shape.Size(c.Axis)) {
			return fmt.Errorf("%v = %v over %v leaves %v", c.Axis, c.Index, m.Over, shape)
		}
	}
	return nil
}
