package autodiff

import (
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
)

// maxTerms bounds the terms of a vector's derivative, and so the code that later steps repeat.
const maxTerms = 4

// merged adds the terms that can be added, so that later steps do no work twice.
func (g *algebra) merged(d Derivative, shape graph.Shape) (sum Derivative) {
	place := map[Window]int{}
	for _, t := range d {
		i, seen := place[t.window]
		switch {
		case !seen:
			place[t.window], sum = len(sum), append(sum, t)
		case sum[i].value == t.value:
			sum[i].slope = g.Add(sum[i].slope, t.slope)
		default:
			sum[i] = g.settled(sum[i])
			sum[i].value = g.Add(sum[i].value, g.settled(t).value)
		}
	}
	if shape[graph.Link] == 1 && (len(sum) > maxTerms || overlapping(sum)) {
		return g.joined(sum, shape)
	}
	return sum
}

// overlapping reports whether a dense term shares elements with another term.
func overlapping(d Derivative) bool {
	for i, t := range d {
		for k, other := range d {
			if i != k && t.window.dense() && t.window.overlaps(other.window) {
				return true
			}
		}
	}
	return false
}

// joined is a vector's derivative as one dense term.
func (g *algebra) joined(d Derivative, shape graph.Shape) Derivative {
	cells := Cells(g.Graph, d, shape)
	if len(cells[0].Addends) == 0 {
		cells = cells[1:]
	}
	if last := len(cells) - 1; len(cells[last].Addends) == 0 {
		cells = cells[:last]
	}
	var parts []*graph.Value
	for _, cell := range cells {
		part := g.Const(0)
		if len(cell.Addends) > 0 {
			part = cell.Addends[0]
		}
		parts = append(parts, g.Broadcast(part, cell.Shape))
	}
	value, w := g.Concat(parts...), Whole(shape)
	w[graph.Unit].Start, w[graph.Unit].Len = cells[0].Start[graph.Unit], value.Shape[graph.Unit]
	return Seed(g.Graph, w, value)
}

// Cell is a rectangle of a derivative within which the same terms apply.
type Cell struct {
	Start graph.Index
	Shape graph.Shape // without the directions
	// Addends is empty where the derivative is zero. A vector has at most one. Those of a matrix
	// stay apart, since their sum could not be kept anywhere but in the destination.
	Addends []*graph.Value
}

// Cells tiles the derivative of a value of the given shape, in row-major order.
func Cells(values *graph.Graph, d Derivative, shape graph.Shape) []Cell {
	g := &algebra{Graph: values}
	units, links := edges(d, graph.Unit, shape), edges(d, graph.Link, shape)
	var cells []Cell
	for u := range len(units) - 1 {
		for l := range len(links) - 1 {
			size := graph.Vector(units[u+1]-units[u]).With(graph.Link, links[l+1]-links[l])
			cells = append(cells, Cell{Start: graph.Index{units[u], links[l]}, Shape: size})
		}
	}
	for _, t := range d {
		value := g.spelledOut(t)
		firstUnit, _ := slices.BinarySearch(units, t.window[graph.Unit].Start)
		firstLink, _ := slices.BinarySearch(links, t.window[graph.Link].Start)
		for u := firstUnit; units[u] < t.window[graph.Unit].end(); u++ {
			for l := firstLink; links[l] < t.window[graph.Link].end(); l++ {
				g.addTo(&cells[u*(len(links)-1)+l], value, t.window)
			}
		}
	}
	return cells
}

func (g *algebra) addTo(cell *Cell, value *graph.Value, w Window) {
	for _, a := range valueAxes {
		value = g.Slice(value, a, cell.Start[a]-w[a].Start, cell.Shape[a])
	}
	if len(cell.Addends) > 0 && !cell.Shape.IsMatrix() {
		cell.Addends[0] = g.Add(cell.Addends[0], value)
	} else {
		cell.Addends = append(cell.Addends, value)
	}
}

// edges lists the places on an axis where a term starts or ends.
func edges(d Derivative, a graph.Axis, shape graph.Shape) []int {
	edges := []int{0, shape[a]}
	for _, t := range d {
		edges = append(edges, t.window[a].Start, t.window[a].end())
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// spelledOut is the value of t, with the zeros off its diagonal.
func (g *algebra) spelledOut(t term) *graph.Value {
	value := g.settled(t).value
	for _, a := range valueAxes {
		span := t.window[a]
		if !span.diagonal() {
			continue
		}
		var strides graph.Strides
		strides[a], strides[span.Along] = 1, -1
		eye := g.Eye(graph.Scalar.With(a, span.Len).With(span.Along, span.Len), 0, strides)
		if value.Is(1) {
			value = eye
		} else {
			value = g.IfLess(g.Const(0), eye, value, g.Const(0))
		}
	}
	return value
}
