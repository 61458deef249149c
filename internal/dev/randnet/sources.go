package randnet

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func (b *builder) values() []*desc.Node { return slices.Concat(b.d.Inputs, b.d.States, b.d.Nodes) }

// source picks an input, state or node to read.
func (b *builder) source() *desc.Node { return b.sourceWhere(func(*desc.Node) bool { return true }) }

// sourceWhere favours the latest that suit, to make networks deep. It is nil if none does.
func (b *builder) sourceWhere(suits func(*desc.Node) bool) *desc.Node {
	all := slices.DeleteFunc(b.values(), func(n *desc.Node) bool { return !suits(n) })
	if len(all) == 0 {
		return nil
	}
	return all[max(b.IntN(len(all)), b.IntN(len(all)))]
}

// sourceOf finds or makes a value of a shape.
func (b *builder) sourceOf(shape lengths) desc.Slice {
	var n *desc.Node
	if !b.oneIn(3) {
		n = b.sourceWhere(func(n *desc.Node) bool { return slices.Equal(lengthsOf(n), shape) })
	}
	switch {
	case n != nil:
	case len(b.d.Inputs) < 3 && shape.Size() < 8*b.MaxWidth && b.oneIn(2):
		n = b.addInput(shape)
	default:
		n = b.addFormula(shape, "%s")
	}
	return n.Whole()
}

// joinedSources has so many axes, and now and then a second source to join along one. It gives their joint shape.
func (b *builder) joinedSources(fresh lengths, axis int) ([]desc.Slice, lengths) {
	var first desc.Slice
	if n := b.sourceWhere(func(n *desc.Node) bool { return len(n.Shape) == len(fresh) && !b.oneIn(4) }); n != nil {
		first = n.Whole()
	} else {
		first = b.sourceOf(fresh)
	}
	shape := lengthsOf(first.Node)
	if !b.oneIn(6) {
		return []desc.Slice{first}, shape
	}
	more := b.small()
	return []desc.Slice{first, b.sourceOf(shape.With(axis, more))}, shape.With(axis, shape[axis]+more)
}

// flatSources are for a kind that flattens what it reads.
func (b *builder) flatSources() (from []desc.Slice) {
	for range pick(b, 1, 1, 1, 2, 2, 3) {
		s := b.source().Whole()
		switch n := s.Node; {
		case n.Kind.Recurrent() && b.oneIn(2):
			s.Text = n.Name + "." + pick(b, n.Kind.CellStates()...)
		case !b.oneIn(3):
		case len(n.Shape) > 1:
			s.Text = n.Name + pick(b, "[-1]", "[0, ::2]", "[..., -1]", "[::-1]")
		case !b.Vectors && b.oneIn(3):
			s.Text = fmt.Sprintf("%s[::%d]", n.Name, pick(b, -1, 2, -3))
		default:
			s.Start = b.IntN(s.End)
			s.End -= b.IntN(s.Len())
		}
		from = append(from, s)
	}
	return from
}
