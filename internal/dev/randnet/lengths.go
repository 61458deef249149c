package randnet

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// lengths is a shape whose axes are all fixed, so that a generator can draw and divide them.
type lengths []int

func lengthsOf(n *desc.Node) lengths { return n.Shape.Ints() }

func (s lengths) fixed() desc.Shape { return shapes.Fixed(s...) }

func (s lengths) Size() int { return s.fixed().Size() }

func (s lengths) Last() int { return s[len(s)-1] }

func (s lengths) String() string { return s.fixed().String() }

// With is s with the given lengths in the place of one axis.
func (s lengths) With(axis int, others ...int) lengths {
	return slices.Concat(s[:axis], others, s[axis+1:]).fixed().OrScalar().Ints()
}
