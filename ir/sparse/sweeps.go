package sparse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
)

// compressed is the results of the sweeps, end to end in one vector. Its first element is a zero.
type compressed struct {
	parts []graph.Part
	along graph.Axis
	len   int
}

// located is where one sweep's result lies in that vector, for each element of some blocks and each colour.
type located struct{ first, stride []int32 }

func (l located) at(element, colour int32) int32 { return l.first[element] + colour*l.stride[element] }

// add makes room for the derivative of each block. Its longest axis is contiguous, as the lanes are likely to go along that.
func (c *compressed) add(of blocks, derivatives []*graph.Value, direction graph.Dim) (l located) {
	for i, d := range derivatives {
		shape, at := oneSample(d.Shape), graph.At(0)
		if !d.Is(0) {
			byLength := slices.SortedStableFunc(slices.Values(shape), func(a, b graph.Dim) int { return cmp.Compare(a.Size.Int(), b.Size.Int()) })
			at = graph.Shape(byLength).Flat().Shifted(c.len)
			c.parts = append(c.parts, graph.Part{Value: d, Map: graph.Map{Over: shape, To: graph.Coordinates{{Axis: c.along, Index: at}}}})
			c.len += shape.Len()
		}
		stride := int32(at.Stride(direction.Axis))
		walk(of[i].shape, []graph.Index{at}, func(at []int) { l.first, l.stride = append(l.first, int32(at[0])), append(l.stride, stride) })
	}
	return l
}

// sweep carries a direction for each colour through the core, forwards and in reverse.
func (a *analysis) sweep(f *factors, forward, reverse colouring) (c *compressed, byRow, byColumn located) {
	c = &compressed{along: a.NewAxis(graph.Inner, shapes.Of(1)).Axis, len: 1}
	if forward.count > 0 {
		direction := a.NewAxis(graph.Direction, shapes.Of(forward.count))
		byRow = c.add(f.results, autodiff.Forward(a.Graph, a.seeds(f.sources, forward.of, direction), f.results.values()...), direction)
	}
	if reverse.count > 0 {
		direction := a.NewAxis(graph.Direction, shapes.Of(reverse.count))
		seeds := a.seeds(f.results, reverse.of, direction)
		for i, s := range seeds {
			seeds[i].Of = a.Variable(s.Of, f.results[i].shape.Union(a.Samples))
		}
		byColumn = c.add(f.sources, autodiff.Reverse(a.Graph, seeds, f.sources.values()...), direction)
	}
	return c, byRow, byColumn
}

func (a *analysis) seeds(bs blocks, colours []int32, direction graph.Dim) (seeds []autodiff.Seed) {
	for _, b := range bs {
		a.Label = b.value.Label
		a.Label.Derivative = true
		seeds = append(seeds, autodiff.Seed{Of: b.value, Derivative: a.seed(b.shape, colours[b.start:][:b.shape.Len()], direction)})
	}
	return seeds
}

// seed is 1 at each element's colour. It lacks the axes along which the colours repeat, such as the stages of a horizon.
func (a *analysis) seed(shape graph.Shape, colours []int32, direction graph.Dim) *graph.Value {
	all := array[int32]{colours, shape.Flat()}
	for _, d := range shape {
		first := all.through(graph.Coordinates{{Axis: d.Axis, Index: graph.At(0)}})
		if slices.Equal(first.list(shape), colours) {
			all = first
		}
	}
	shape = used(shape, all.at)
	colours = all.list(shape)
	if !slices.ContainsFunc(colours, func(c int32) bool { return c != uncoloured }) {
		return a.Const(0)
	}
	if m, ok := affineColours(shape, colours, direction.Axis); ok { // the sweeps spend nothing on the zeros of a placement
		return a.Place(shape.Union([]graph.Dim{direction}), 0, graph.Part{Value: a.Const(1), Map: m})
	}
	numbers := make([]float64, len(colours))
	for i, colour := range colours {
		numbers[i] = float64(colour)
	}
	return a.IfEqual(a.Table(shape, numbers), a.Iota(direction), a.Const(1), a.Const(0))
}

// affineColours is the map from a box of elements to themselves and their colours, if all others have none.
func affineColours(shape graph.Shape, colours []int32, direction graph.Axis) (m graph.Map, ok bool) {
	isColoured := func(c int32) bool { return c != uncoloured }
	first, last, coloured := slices.IndexFunc(colours, isColoured), 0, 0
	for i, c := range colours {
		if isColoured(c) {
			last, coloured = i, coloured+1
		}
	}
	flat, colour := shape.Flat(), graph.At(int(colours[first]))
	for _, d := range shape {
		stride := flat.Stride(d.Axis)
		low, high := first/stride%d.Size.Int(), last/stride%d.Size.Int()
		if high < low {
			return m, false
		}
		side := graph.NewShape(graph.Dim{Axis: d.Axis, Size: shapes.Of(high + 1 - low)})
		m.Over, m.To = m.Over.Union(side), append(m.To, graph.Coordinate{Axis: d.Axis, Index: graph.Along(d.Axis).Shifted(low).Within(side)})
		if high > low {
			colour = colour.Plus(graph.Along(d.Axis).Times(int(colours[first+stride] - colours[first])))
		}
	}
	ok = coloured == m.Over.Len()
	walk(m.Over, []graph.Index{m.To.Substitute(flat), colour}, func(at []int) { ok = ok && int(colours[at[0]]) == at[1] && at[1] >= 0 })
	m.To = append(m.To, graph.Coordinate{Axis: direction, Index: colour})
	return m, ok
}
