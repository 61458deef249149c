package fuse

import (
	"github.com/nngen-go/nngen/ir/graph"
)

// A buffer of a narrow type differs from the others only in the size of its elements: kernels convert them as
// they load and store. So whatever fuses with a store of floats also fuses with one of bytes.

const wordBytes, lineBytes = 4, 64

// For is m with elements of a type. A register still has as many lanes.
func (m Machine) For(t graph.Type) Machine {
	m.Bytes = t.Bytes(m.Bytes)
	return m
}

// narrow lowers a Narrow or a Pack. The words of the latter are only another way to read its bytes.
func (l *lowering) narrow(v *graph.Value) {
	shape := v.Args[0].Shape
	if v.Op == graph.Pack {
		shape = shape.Union([]graph.Dim{v.Along})
	}
	home := newBuffer(shape, v.Label).whole(shape)
	home.element, l.label = v.Type, v.Label
	l.put(target{write{access: home}, shape}, v.Args[0])
	if axis := v.Along.Axis; v.Op == graph.Pack {
		home.inner, home.state, home.words = axis, imposed, true
		home = home.through(graph.Coordinates{{Axis: axis, Index: graph.Along(axis).Times(wordBytes).Within(v.Shape)}})
	}
	l.homes[v] = home
}

// loaded is the type of the elements that a moves.
func (a access) loaded() graph.Type {
	if a.words {
		return graph.Int32
	}
	return a.element
}

// without is l less some axes, before any has been chosen to be contiguous.
func (l *layout) without(axes graph.Shape) layout {
	rest := *newLayout(l.shape.Without(axes))
	rest.element = l.element
	if l.state == imposed {
		rest.inner, rest.state = l.inner, imposed
	}
	return rest
}
