package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Fields are the ends of a network whose Input and Output are structs, with a value for each field.
type Fields struct {
	X, Y, Target []*graph.Value // those of X and Target are Reads
	// IDs has what each input must hold, if all of it goes straight into a table.
	IDs map[*graph.Value]IDRange
}

// IDRange is the ids from Least to just below End.
type IDRange struct{ Least, End shapes.Extent }

// field reads a slice of an argument.
func (l *lowering) field(argument string, n *desc.Node) *graph.Value {
	l.enter(n.Name)
	return l.Read(argument+" "+n.Name, graph.Features(n.Shape...))
}

// expectIDs notes the range of some ids, if they are an input whose every value is looked up.
func (l *lowering) expectIDs(ids *graph.Value, within IDRange) {
	f := l.model.Fields
	if f == nil || l.choices > 0 { // a stray id in a branch may never be taken
		return
	}
	for isRearranged(ids) {
		ids = ids.Args[0]
	}
	if ids.Op != graph.Read {
		return
	}
	if other, seen := f.IDs[ids]; seen {
		_, within.Least, _ = shapes.Ordered(within.Least, other.Least)
		within.End, _, _ = shapes.Ordered(within.End, other.End)
	}
	f.IDs[ids] = within
}

// isRearranged reports whether v holds each element of its argument.
func isRearranged(v *graph.Value) bool {
	switch v.Op {
	case graph.View:
		return v.Maps[0].IsInjective() && v.Shape.Count() == v.Args[0].Shape.Count()
	case graph.Place:
		return len(v.Args) == 1 && v.IsTiling()
	default:
		return v.Op == graph.Variable
	}
}
