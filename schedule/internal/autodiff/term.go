// Package autodiff differentiates a graph into more graph, in forward or in reverse mode.
//
// A derivative is held as a sum of terms that know where they are zero: outside a window, and
// perhaps off a diagonal. So a sweep never multiplies by a known zero or identity, and the first
// product of a Jacobian is only a view of the weights.
package autodiff

import "github.com/nngen-go/nngen/internal/graph"

// valueAxes are the axes that the values being differentiated have. Row and Outer count directions.
var valueAxes = [...]graph.Axis{graph.Unit, graph.Link}

// Span is the window of a term along one axis.
type Span struct {
	Start, Len int
	// Along is the axis on which the term holds the window. If that is an axis of directions, the
	// term is diagonal: element Start+i is nonzero in direction i only.
	Along graph.Axis
}

func (s Span) end() int       { return s.Start + s.Len }
func (s Span) diagonal() bool { return s.Along == graph.Row || s.Along == graph.Outer }

// Window is a Span for Unit and one for Link.
type Window [len(valueAxes)]Span

// Whole is the window that covers a value.
func Whole(shape graph.Shape) (w Window) {
	for _, a := range valueAxes {
		w[a] = Span{0, shape[a], a}
	}
	return w
}

func (w Window) overlaps(other Window) bool {
	for a := range w {
		if w[a].end() <= other[a].Start || other[a].end() <= w[a].Start {
			return false
		}
	}
	return true
}

func (w Window) dense() bool { return !w[graph.Unit].diagonal() && !w[graph.Link].diagonal() }

// term is value · slope within a window. The slopes of a chain of elementwise steps are
// multiplied together first, once for all directions.
type term struct {
	window       Window
	value, slope *graph.Value
}

// Derivative is a sum of terms; an empty one is zero.
type Derivative []term

// Seed is a derivative that equals value within a window.
func Seed(g *graph.Graph, w Window, value *graph.Value) Derivative {
	for _, a := range valueAxes {
		if w[a].Len == 1 {
			w[a].Along = a
		}
	}
	return Derivative{{w, value, g.Const(1)}}
}

// Cut asks for a sweep to be made in two parts, split before direction At of an axis,
// because a slice takes only a part of its diagonal.
type Cut struct {
	Axis graph.Axis
	At   int
}

// Split makes the cut in a window.
func (c *Cut) Split(w Window) (before, after Window) {
	before, after = w, w
	for a, span := range w {
		if span.Along == c.Axis {
			before[a].Len, after[a] = c.At, Span{span.Start + c.At, span.Len - c.At, span.Along}
		}
	}
	return before, after
}

// algebra does linear operations on derivatives.
type algebra struct {
	*graph.Graph
	cut *Cut
}

// settled is t with its slope multiplied in.
func (g *algebra) settled(t term) term { return term{t.window, g.times(t.value, t.slope), g.Const(1)} }

// times is x · slope, in its cheapest form.
func (g *algebra) times(x, slope *graph.Value) *graph.Value {
	if op, a, b, kept, ok := g.mask(slope); ok { // choosing, unlike multiplying, also stops an infinite x
		branches := []*graph.Value{g.Const(0), g.Const(0)}
		branches[kept] = x
		return g.Apply(op, a, b, branches[0], branches[1])
	}
	if slope.Op == graph.Neg {
		return g.Neg(g.times(x, slope.Args[0]))
	}
	if slope.Op == graph.Mul && (x.Op == graph.Const || slope.Shape.IsMatrix() && !x.Shape.IsMatrix()) {
		for i, factor := range slope.Args {
			if factor.Op == graph.Const {
				return g.times(g.Mul(x, factor), slope.Args[1-i])
			}
		}
	}
	return g.Mul(x, slope)
}

// mask recognises a choice between 1 and 0 by comparing a and b; kept is the branch with the 1.
func (g *algebra) mask(v *graph.Value) (op graph.Op, a, b *graph.Value, kept int, ok bool) {
	switch v.Op {
	case graph.IfLess, graph.IfEqual:
		if v.Args[2].Is(0) {
			kept = 1
		}
		return v.Op, v.Args[0], v.Args[1], kept, v.Args[2+kept].Is(1) && v.Args[3-kept].Is(0)
	case graph.Slice:
		if op, a, b, kept, ok = g.mask(v.Args[0]); ok {
			a, b = g.Slice(a, v.Axis, v.Start, v.Shape[v.Axis]), g.Slice(b, v.Axis, v.Start, v.Shape[v.Axis])
		}
	case graph.Permute:
		if op, a, b, kept, ok = g.mask(v.Args[0]); ok {
			a, b = g.Permute(a, v.To), g.Permute(b, v.To)
		}
	}
	return op, a, b, kept, ok
}

// scale multiplies d by a slope, element by element.
func (g *algebra) scale(d Derivative, slope *graph.Value) (scaled Derivative) {
	if slope.Is(0) {
		return nil
	}
	for _, t := range d {
		factor, to := slope, graph.Unmoved
		for _, a := range valueAxes {
			factor, to[a] = g.Slice(factor, a, t.window[a].Start, t.window[a].Len), t.window[a].Along
		}
		factor = g.Permute(factor, to)
		if !t.slope.Shape.Covers(factor.Shape) {
			t = g.settled(t)
		}
		if _, _, _, _, ok := g.mask(t.slope); ok {
			t.slope, factor = factor, t.slope
		}
		t.slope = g.times(t.slope, factor)
		scaled = append(scaled, t)
	}
	return scaled
}

// repeat turns the derivative of a value into that of the value repeated to a larger shape.
func (g *algebra) repeat(d Derivative, from, to graph.Shape) (repeated Derivative) {
	for _, t := range d {
		for _, a := range valueAxes {
			if from[a] != to[a] {
				t.window[a] = Span{0, to[a], a}
			}
		}
		repeated = append(repeated, t)
	}
	return repeated
}

// sum is the transpose of repeat.
func (g *algebra) sum(d Derivative, from, to graph.Shape) (summed Derivative) {
	for _, t := range d {
		for _, a := range valueAxes {
			if from[a] != to[a] {
				t = g.sumTerm(t, a)
			}
		}
		summed = append(summed, t)
	}
	return summed
}

func (g *algebra) sumTerm(t term, a graph.Axis) term {
	span := t.window[a]
	switch {
	case span.diagonal(): // each direction has one element, which is its sum
	case t.value.Shape[a] == 1 && !t.value.Shape.IsMatrix():
		t.slope = g.Sum(a, g.Broadcast(t.slope, graph.Scalar.With(a, span.Len)))
	case t.slope.Shape[a] == 1:
		t.value = g.Sum(a, t.value)
	default:
		t = g.settled(t)
		t.value = g.Sum(a, t.value)
	}
	t.window[a] = Span{0, 1, a}
	return t
}

// slice is the part of d within [start, start+n) on an axis.
func (g *algebra) slice(d Derivative, a graph.Axis, start, n int) (part Derivative) {
	for _, t := range d {
		span := t.window[a]
		first, end := max(span.Start, start), min(span.end(), start+n)
		switch {
		case first >= end:
			continue
		case span.diagonal() && first > span.Start:
			g.cut = &Cut{span.Along, first - span.Start}
		case span.diagonal() && end < span.end():
			g.cut = &Cut{span.Along, end - span.Start}
		case !span.diagonal():
			t.value = g.Slice(t.value, a, first-span.Start, end-first)
			t.slope = g.Slice(t.slope, a, first-span.Start, end-first)
		}
		t.window[a] = Span{first - start, end - first, span.Along}
		part = append(part, t)
	}
	return part
}

// shift is the transpose of slice.
func shift(d Derivative, a graph.Axis, by int) (shifted Derivative) {
	for _, t := range d {
		t.window[a].Start += by
		shifted = append(shifted, t)
	}
	return shifted
}

func (g *algebra) transpose(d Derivative) (transposed Derivative) {
	for _, t := range d {
		w := Window{t.window[graph.Link], t.window[graph.Unit]}
		for _, a := range valueAxes {
			if !w[a].diagonal() {
				w[a].Along = a
			}
		}
		// A slope that waits would be applied inside the product that follows, once for each unit.
		t = g.settled(t)
		transposed = append(transposed, term{w, g.Transpose(t.value), t.slope})
	}
	return transposed
}
