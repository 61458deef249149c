package sparse

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// terms lists, for each place of the pattern, which results of the sweeps add up to it. It is nil if there are too many.
func (a *analysis) terms(f *factors, findings iter.Seq[finding]) [][]Link {
	count := 0
	for found := range findings {
		count += len(f.after[found.row]) * len(f.before[found.column])
	}
	if count > maxTerms {
		return nil
	}
	terms := buckets(a.pattern.Len(), func(yield func(int32, Link) bool) {
		for found := range findings {
			for _, output := range f.after[found.row] {
				for _, input := range f.before[found.column] {
					place, ok := a.pattern.find(output.Source, input.Source)
					if ok && found.at != blank && !yield(place, Link{found.at, output.Weight * input.Weight}) {
						return
					}
				}
			}
		}
	})
	for place, links := range terms {
		terms[place] = collected(links)
	}
	return terms
}

// blank is where the results of the sweeps have a zero.
const blank = 0

// assemble gives the value of each place of the pattern, along an axis.
func (a *analysis) assemble(f *factors, results *compressed, terms [][]Link, places graph.Dim) *graph.Value {
	offsets := make([]float64, a.pattern.Len())
	for output, inputs := range f.offset {
		for _, input := range inputs {
			if place, ok := a.pattern.find(int32(output), input.Source); ok {
				offsets[place] = input.Weight
			}
		}
	}
	along := graph.Dim{Axis: results.along, Size: shapes.Of(results.len)}
	x := Vector{a.Place(graph.NewShape(along), 0, results.parts...), along}
	const gathersPerCall, copiesPerGather = 16, 3
	m, copies := Matrix{terms, Link{blank, 1}}, 0
	for _, links := range terms {
		copies += len(links)
	}
	width, gathers := directWidth(terms)
	if v := m.byLattices(a.Graph, x, offsets, places, min(mostLattices, (gathers-copies/copiesPerGather)/gathersPerCall)); v != nil {
		return v
	}
	return a.Add(a.byGathers(m, x, places, width), a.Table(graph.NewShape(places), offsets))
}

// byGathers is m·x. It adds up beforehand the rows that are longer than some width, and changes them to read that sum.
func (a *analysis) byGathers(m Matrix, x Vector, places graph.Dim, width int) *graph.Value {
	along, long := x.Along, Matrix{Padding: m.Padding}
	for _, place := range m.longestFirst() {
		if links := m.Rows[place]; len(links) > width {
			m.Rows[place], long.Rows = []Link{{int32(along.Size.Int() + len(long.Rows)), 1}}, append(long.Rows, links)
		}
	}
	if long.Rows != nil {
		const lanes = 8
		count := shapes.Of(len(long.Rows))
		sums := long.Times(a.Graph, x, long.Slices(lanes), graph.Dim{Axis: along.Axis, Size: count})
		x.Value, x.Along.Size = a.Concat(along.Axis, shapes.Shape{along.Size, count}, x.Value, sums), along.Size.Plus(count)
	}
	return m.padded(a.Graph, x, places.Axis)
}

// directWidth is how many terms every place had best gather. Those that have more are added up beforehand.
func directWidth(terms [][]Link) (width, gathers int) {
	gathersAt := func(width int) int {
		count := width * len(terms)
		for _, links := range terms {
			if len(links) > width {
				count += len(links) + 2
			}
		}
		return count
	}
	width = slices.MinFunc([]int{1, 2, 3, 4, 6, 8, 12, 16}, func(a, b int) int { return gathersAt(a) - gathersAt(b) })
	return width, gathersAt(width)
}
