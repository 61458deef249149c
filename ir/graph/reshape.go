package graph

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Dims lists the feature axes of the given lengths, from the outermost, with those of length 1.
func Dims(lengths ...shapes.Extent) []Dim {
	dims := make([]Dim, len(lengths))
	for i, length := range lengths {
		dims[i] = Dim{FromEnd(len(lengths) - 1 - i), length}
	}
	return dims
}

// regrouping is the shortest runs of axes, before and after a reshape, that hold as many elements.
type regrouping struct{ from, to Shape }

func regroup(from, to []Dim) (runs []regrouping) {
	isUnit := func(d Dim) bool { return d.Size.Is(1) }
	from, to = slices.DeleteFunc(slices.Clone(from), isUnit), slices.DeleteFunc(slices.Clone(to), isUnit)
	for len(from) > 0 {
		m, n := 1, 1
		for Shape(from[:m]).Count() != Shape(to[:n]).Count() {
			if n == len(to) || m < len(from) && Shape(from[:m]).Len() < Shape(to[:n]).Len() {
				m++
			} else {
				n++
			}
		}
		runs, from, to = append(runs, regrouping{from[:m], to[:n]}), from[m:], to[n:]
	}
	return runs
}

// Reshape gives the elements of x other axes, in row-major order. The axes of from and to are
// listed from the outermost, and may have length 1.
func (g *Graph) Reshape(x *Value, from, to []Dim) *Value {
	if !slices.ContainsFunc(from, func(d Dim) bool { return x.Shape.Has(d.Axis) }) {
		return x
	}
	var merge, split Map
	var merged Shape
	var gathered []rows
	for _, run := range regroup(from, to) {
		group, source, result := Dim{run.from[len(run.from)-1].Axis, run.from.Count()}, g.rowsOf(run.from), g.rowsOf(run.to)
		if source.starts != nil {
			x = g.scatter(Attr{Along: source.start, Over: source.outer, RowLength: source.length}, x, source.starts)
		}
		if result.starts != nil {
			gathered = append(gathered, result)
		}
		merge.To, split.To = append(merge.To, Coordinate{group.Axis, source.at}), append(split.To, Coordinate{group.Axis, result.at})
		merge.Over, split.Over, merged = merge.Over.Union(source.over), split.Over.Union(result.over), merged.Union([]Dim{group})
	}
	var flat *Value
	if x.Op == View { // a view whose axes lie end to end needs no copy to merge them
		flat = g.mergedView(x, merge, merged)
	}
	if flat == nil {
		flat = g.Place(merged, 0, Part{x, merge})
	}
	x = g.View(flat, split)
	for _, r := range gathered {
		x = g.GatherWithin(x, r.start, r.starts)
	}
	return x
}

// rows says where the elements of some axes lie end to end. No map can do so for an axis whose stride depends on a size.
// Those outer axes give way to one for the start of a row, which is computed, and looked up once for each row.
type rows struct {
	over, outer Shape
	at          Index
	length      shapes.Extent // of a row
	start       Dim
	starts      *Value // nil if there are no outer axes
}

func (g *Graph) rowsOf(dims Shape) rows {
	row := dims
	for row[1:].Varies() {
		row = row[1:]
	}
	r := rows{over: row, outer: dims[:len(dims)-len(row)], at: row.Flat(), length: row.Count()}
	if len(r.outer) > 0 {
		r.start = g.NewAxis(Inner, dims.Count().Minus(r.length).Shifted(1))
		r.starts = g.Mul(g.Length(r.length), g.Position(r.outer))
		r.over, r.outer, r.at = NewShape(row...).Union([]Dim{r.start}), NewShape(r.outer...), r.at.Plus(Along(r.start.Axis))
	}
	return r
}

// JoinsRows reports whether v is a placement that lays the rows of a Scatter end to end. Each element then gets one of theirs,
// and otherwise only the zeros between the ids.
func (v *Value) JoinsRows() bool {
	if v.Op != Place || len(v.Args) != 1 || v.Args[0].RowLength.Is(0) || !v.Maps[0].Over.Has(v.Args[0].Along.Axis) {
		return false
	}
	rows, m := v.Args[0], v.Maps[0]
	start := rows.Along.Axis
	within := Map{Over: m.Over.Without(Shape{rows.Along}), To: m.To.Then(Coordinates{{start, At(0)}})}
	i := slices.IndexFunc(m.To, func(c Coordinate) bool { return c.Stride(start) == 1 })
	if i < 0 || m.To.Uses(start) > 1 || !within.IsInjective() || within.Over.Count().Times(rows.Over.Count()) != v.Over.Count() {
		return false
	}
	low, high := within.To[i].Range(within.Over)
	return low.Is(0) && high.Shifted(1) == rows.RowLength
}

// mergedView is the view x with runs of its axes merged, or nil if they do not step through its source as one.
func (g *Graph) mergedView(x *Value, merge Map, merged Shape) *Value {
	m := x.Maps[0].onto(x.Args[0].Shape)
	var last Coordinates // the whole of each run goes along its last axis
	for _, run := range merge.To {
		for _, t := range run.Terms {
			if slices.ContainsFunc(m.To, func(c Coordinate) bool { return c.Stride(t.Axis) != t.Stride*c.Stride(run.Axis) }) {
				return nil
			}
			if t.Axis != run.Axis {
				last = append(last, Coordinate{t.Axis, At(0)})
			}
		}
	}
	return g.View(x.Args[0], Map{m.Over.Without(merge.Over).Union(merged), m.To.Then(last)})
}
