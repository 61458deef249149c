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
	direct, long := Matrix{terms, Link{blank, 1}}, Matrix{Padding: Link{blank, 1}}
	width := directWidth(terms)
	for place, links := range terms {
		if len(links) > width {
			terms[place], long.Rows = []Link{{int32(results.len + len(long.Rows)), 1}}, append(long.Rows, links)
		}
	}
	if long.Rows != nil {
		const lanes = 8
		count := shapes.Of(len(long.Rows))
		sums := long.Times(a.Graph, x, long.Slices(lanes), graph.Dim{Axis: along.Axis, Size: count})
		x.Value, x.Along.Size = a.Concat(along.Axis, shapes.Shape{along.Size, count}, x.Value, sums), along.Size.Plus(count)
	}
	return a.Add(direct.padded(a.Graph, x, places.Axis), a.Table(graph.NewShape(places), offsets))
}

// directWidth is how many terms every place had best gather. Those that have more are added up beforehand.
func directWidth(terms [][]Link) int {
	gathers := func(width int) int {
		count := width * len(terms)
		for _, links := range terms {
			if len(links) > width {
				count += len(links) + 2
			}
		}
		return count
	}
	return slices.MinFunc([]int{1, 2, 3, 4, 6, 8, 12, 16}, func(a, b int) int { return gathers(a) - gathers(b) })
}
