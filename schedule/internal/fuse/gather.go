package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A gather of a single number for each id is an expression, whose lanes go along the ids.
// Any other gather copies a whole slice for each id, and so is a nest with a lookup.

// entry is the axis along a table. No loop goes along it: the ids say where to read.
const entry = looked + 1

const (
	// maxCopied is how many entries a table may have for each id, if it may need a copy.
	maxCopied = 8
	// A longSlice for each id is copied faster than its elements are gathered.
	longSlice = 24
	// manyIDs are more than a text has tokens.
	manyIDs = 1 << 14
	// leastIDs for each of several tables fill enough lanes.
	leastIDs = 4
)

// isElementwise reports whether each element of v is an expression of its arguments at the same point, or in a table.
func isElementwise(v *graph.Value) bool {
	if v.Op != graph.Gather {
		return v.Op.IsElementwise()
	}
	table, entries := v.Args[0], v.Along.Size.Max()
	if table.Stored() != graph.Real || entries > kernel.MaxEntries || v.Along.Axis.Role() >= graph.Time {
		return false
	}
	tables := inOneStep(table.Shape).Without(graph.Shape{v.Along})
	ids := inOneStep(v.Shape).Without(tables).Len()
	if len(tables) > 0 && (ids < leastIDs || len(tables.Without(v.Args[1].Shape)) > 0 && !sharesIDs(v)) {
		return false
	}
	return isInReach(table, v.Along.Axis) || entries <= maxCopied*ids
}

// sharesIDs reports whether v gathers from a few tables at the same ids, as the heads of an attention do with relative positions.
// It is then not worth a lookup for each id, if those are many or each row of them has tables of its own.
func sharesIDs(v *graph.Value) bool {
	if v.Op != graph.Gather {
		return false
	}
	tables, ids := inOneStep(v.Args[0].Shape).Without(graph.Shape{v.Along}), inOneStep(v.Args[1].Shape)
	slice := tables.Without(ids)
	return len(slice) > 0 && slice.Count().Min() < longSlice && (len(slice) < len(tables) || ids.Len() >= manyIDs)
}

// inOneStep is the part of a shape that one sample has at one time.
func inOneStep(shape graph.Shape) graph.Shape {
	return shape.Where(func(a graph.Axis) bool { return a.Role() < graph.Time })
}

// isInReach reports whether the entries of a table are likely to lie as canIndex asks, with room for padding.
func isInReach(table *graph.Value, along graph.Axis) bool {
	if table.Op == graph.View {
		if slices.ContainsFunc(table.Maps[0].To, func(c graph.Coordinate) bool { return c.Stride(along) < 0 }) {
			return false
		}
		table = table.Args[0]
	}
	shape := inOneStep(table.Shape)
	return len(shape) == 1 || shape.Len() <= kernel.MaxEntries/2
}

// canIndex reports whether a table can be read where it lies, if its entries are so far apart.
func (a access) canIndex(stride int) bool {
	// Idle lanes may read any entry that the bound has, so there must be room for them all in each call.
	most := graph.NewShape(graph.Dim{Axis: entry, Size: shapes.Of(a.entries.Max())})
	isCramped := func(c graph.Coordinate) bool {
		return c.Stride(entry) != 0 && (len(c.Terms) > 1 || !c.StaysWithin(most, shapes.Of(a.shape.Size(c.Axis).Max())))
	}
	return 0 <= stride && stride <= kernel.MaxEntries/a.entries.Max() && (!a.entries.Varies() || !slices.ContainsFunc(a.at, isCramped))
}

// gather is the expression of v, with its axes at the given functions of the nest's own.
func (e *inliner) gather(v *graph.Value, at graph.Coordinates) int {
	table := e.accessOf(v.Args[0]).through(graph.Coordinates{{Axis: v.Along.Axis, Index: graph.Along(entry)}}).through(at)
	table.entries = v.Along.Size
	return e.nest.add(kernel.Expr{Op: graph.Gather, Args: []int{e.nest.read(table), e.expr(v.Args[1], at)}})
}

func (a access) isTable() bool { return !a.entries.Is(0) }

// withEntries adds the axis along a to a shape, if a is a table.
func (a access) withEntries(shape graph.Shape) graph.Shape {
	if !a.isTable() {
		return shape
	}
	return shape.Union([]graph.Dim{{Axis: entry, Size: a.entries}})
}

// isTable reports whether an operand of n is one.
func (n *nest) isTable(operand int) bool {
	return operand >= len(n.writes) && n.reads[operand-len(n.writes)].isTable()
}

// canGatherByLanes reports whether all tables of n stay the same along some axis of its results.
func (n *nest) canGatherByLanes() bool {
	return slices.ContainsFunc(n.over, func(d graph.Dim) bool { return !n.mixesTables(vectorization{lanes: d.Axis}) })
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
