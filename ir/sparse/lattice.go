package sparse

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// On a grid, most terms of a matrix lie at even steps. Those are copies with strides, which need no table and no gather.

// mostLattices keeps the source small, as each is a call.
const mostLattices = 64

// step is a move in the rows and the columns of a matrix.
type step struct{ row, source int32 }

// side is so many terms, a step apart.
type side struct {
	step
	count int
}

// term is a multiple of an element of a vector, plus a constant, that goes to some row.
type term struct {
	step
	weight, offset float64
}

// lattice is like terms, at a first place and at each sum of steps along its sides from there.
type lattice struct {
	term
	sides []side
}

// latticesOf covers some terms. It fails if that takes more than some number of lattices.
func latticesOf(terms []term, most int) (all []lattice, ok bool) {
	const mostSides = 4
	type kind struct {
		weight, offset float64
		rank           int // among the terms of its source
	}
	var kinds []kind
	byKind, ranks := map[kind][]lattice{}, map[int32]int{}
	for _, t := range terms {
		k := kind{t.weight, t.offset, ranks[t.source]}
		if t.weight != 0 {
			ranks[t.source]++
		}
		if byKind[k] == nil {
			kinds = append(kinds, k)
		}
		if byKind[k] = append(byKind[k], lattice{term: t}); len(kinds) > most {
			return nil, false
		}
	}
	for _, k := range kinds {
		some := byKind[k]
		for range mostSides {
			some = joined(some)
		}
		all = append(all, some...)
	}
	return all, len(all) <= most
}

// joined gives one more side to each run of like lattices that lie at even steps.
func joined(all []lattice) (runs []lattice) {
	slices.SortStableFunc(all, func(a, b lattice) int { return cmp.Compare(a.source, b.source) })
	open := map[string]int{} // the last run of each form
	var growing []side       // for each run
	for _, l := range all {
		form := ""
		if l.sides != nil {
			form = fmt.Sprint(l.sides)
		}
		if i, ok := open[form]; ok {
			s, far := &growing[i], step{l.row - runs[i].row, l.source - runs[i].source}
			if s.count == 1 {
				s.step = far
			}
			if n := int32(s.count); far == (step{n * s.row, n * s.source}) {
				s.count++
				continue
			}
		}
		open[form], runs, growing = len(runs), append(runs, l), append(growing, side{count: 1})
	}
	for i, s := range growing {
		if s.count > 1 {
			runs[i].sides = append(slices.Clip(runs[i].sides), s)
		}
	}
	return runs
}

// byLattices is m·x + offsets in at most some number of copies, or nil. The first term of each row sets it, and any others are added.
func (m Matrix) byLattices(g *graph.Graph, x Vector, offsets []float64, along graph.Dim, most int) *graph.Value {
	fill := math.NaN() // a fill other than 0 tells the placement that its parts do not overlap
	var first, others []term
	for row, links := range m.Rows {
		t := term{step{int32(row), blank}, 0, offsets[row]}
		if len(links) == 0 && math.IsNaN(fill) && t.offset != 0 {
			fill = t.offset
		}
		if len(links) > 0 {
			t.source, t.weight = links[0].Source, links[0].Weight
			for _, l := range links[1:] {
				others = append(others, term{step{int32(row), l.Source}, l.Weight, 0})
			}
		}
		if len(links) > 0 || t.offset != fill {
			first = append(first, t)
		}
	}
	set, ok := latticesOf(first, most)
	if !ok {
		return nil
	}
	added, ok := latticesOf(others, most-len(set))
	if !ok {
		return nil
	}
	return g.Add(placed(g, set, fill, x, along), placed(g, added, 0, x, along))
}

func placed(g *graph.Graph, lattices []lattice, fill float64, x Vector, along graph.Dim) *graph.Value {
	parts := make([]graph.Part, len(lattices))
	for i, l := range lattices {
		var over graph.Shape
		from, to := graph.At(int(l.source)), graph.At(int(l.row))
		for _, s := range l.sides {
			d := g.NewAxis(graph.Inner, shapes.Of(s.count))
			over = over.Union([]graph.Dim{d})
			from, to = from.Plus(graph.Along(d.Axis).Times(int(s.source))), to.Plus(graph.Along(d.Axis).Times(int(s.row)))
		}
		read := g.Const(0)
		if l.weight != 0 {
			read = g.Scale(l.weight, g.View(x.Value, graph.Map{Over: over, To: graph.Coordinates{{Axis: x.Along.Axis, Index: from}}}))
		}
		parts[i] = graph.Part{Value: g.Add(read, g.Const(l.offset)), Map: graph.Map{Over: over, To: graph.Coordinates{{Axis: along.Axis, Index: to}}}}
	}
	return g.Place(graph.NewShape(along), fill, parts...)
}
