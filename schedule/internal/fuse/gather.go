package fuse

import (
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A gather of single numbers from a vector is an expression, whose lanes go along the ids.
// Any other gather copies a whole slice for each id, and so is a nest with a lookup.

// entry is the axis along a table. No loop goes along it: the ids say where to read.
const entry = looked + 1

// maxCopied is how many entries a table may have for each id, if it may need a copy to be contiguous.
const maxCopied = 8

// isElementwise reports whether each element of v is an expression of its arguments at the same point, or in a table.
func isElementwise(v *graph.Value) bool {
	if v.Op != graph.Gather {
		return v.Op.IsElementwise()
	}
	table, entries := v.Args[0], v.Along.Size
	if table.Stored() != graph.Real || entries.Varies() || entries.Int() > kernel.MaxEntries || len(inOneStep(table.Shape)) > 1 || v.Along.Axis.Role() >= graph.Time {
		return false
	}
	return isRun(table, v.Along.Axis) || entries.Int() <= maxCopied*inOneStep(v.Shape).Len()
}

// inOneStep is the part of a shape that one sample has at one time.
func inOneStep(shape graph.Shape) graph.Shape {
	return shape.Where(func(a graph.Axis) bool { return a.Role() < graph.Time })
}

// isRun reports whether the elements of a vector are sure to be neighbours.
func isRun(vector *graph.Value, along graph.Axis) bool {
	if vector.Op != graph.View {
		return true
	}
	source := inOneStep(vector.Args[0].Shape)
	return len(source) == 1 && vector.Maps[0].To.Of(source[0].Axis).Stride(along) == 1
}

// gather is the expression of v, with its axes at the given functions of the nest's own.
func (e *inliner) gather(v *graph.Value, at graph.Coordinates) int {
	table := e.accessOf(v.Args[0]).through(graph.Coordinates{{Axis: v.Along.Axis, Index: graph.Along(entry)}}).through(at)
	table.entries = v.Along.Size.Int()
	return e.nest.add(kernel.Expr{Op: graph.Gather, Args: []int{e.nest.read(table), e.expr(v.Args[1], at)}})
}

func (a access) isTable() bool { return a.entries > 0 }

// withEntries adds the axis along a to a shape, if a is a table.
func (a access) withEntries(shape graph.Shape) graph.Shape {
	if !a.isTable() {
		return shape
	}
	return shape.Union([]graph.Dim{{Axis: entry, Size: shapes.Of(a.entries)}})
}

// isTable reports whether an operand of n is one.
func (n *nest) isTable(operand int) bool {
	return operand >= len(n.writes) && n.reads[operand-len(n.writes)].isTable()
}

// mixesTables reports whether o would give the lanes of a register different tables.
func (n *nest) mixesTables(o vectorization) bool {
	for i, r := range n.reads {
		if r.isTable() && r.at.Uses(o.registerAxis(n, len(n.writes)+i)) > 0 {
			return true
		}
	}
	return false
}
