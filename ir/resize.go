package ir

import (
	"math/big"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

func (l *lowering) resize(c call) *graph.Value {
	x := c.args[0]
	for _, axis := range resizingOrder(x.shape, c.shape) {
		r := resizing{l, x.shape[axis], c.shape[axis]}
		switch times, divides := r.to.Over(r.from); {
		case c.Mode == formula.Nearest && divides && !times.Varies():
			x = l.merged(x, axis, x.dims()[axis], l.inner(times))
		case c.Mode == formula.Nearest:
			x = l.picked(x, axis, r.to, r.along(r.nearest))
		case !c.AlignCorners && divides && !times.Varies() && times.Int()%2 == 0:
			x = r.subdivided(x, axis, times.Int())
		default:
			x = r.interpolated(x, axis, c.AlignCorners)
		}
	}
	return x.Value
}

// resizingOrder has the last axes, whose elements may have to go one by one, meet the smallest image:
// they shrink last, and grow first.
func resizingOrder(from, to shapes.Shape) []int {
	var shrinking, growing []int
	for axis := range to {
		if to[axis].Max() < from[axis].Max() {
			shrinking = append(shrinking, axis)
		} else if to[axis] != from[axis] {
			growing = slices.Insert(growing, 0, axis)
		}
	}
	return append(shrinking, growing...)
}

// resizing takes one axis from a length to another.
type resizing struct {
	*lowering
	from, to shapes.Extent
}

// position is a function of the place along the new axis, in any graph.
type position func(l *lowering, place *graph.Value) *graph.Value

// along works out a position for each place: as a table, unless a length varies.
func (r resizing) along(f position) func(places graph.Dim) *graph.Value {
	return func(places graph.Dim) *graph.Value {
		if r.from.Varies() || r.to.Varies() {
			return f(r.lowering, r.Iota(places))
		}
		aside, shape := newLowering(), graph.NewShape(places)
		v := f(aside, aside.Iota(places))
		return r.Table(shape, graph.Evaluate(nil, v).Numbers(v, shape))
	}
}

// ratio is from over to. It is in lowest terms if it is a constant, so that its products stay exact.
func (r resizing) ratio(l *lowering) (above, below *graph.Value) {
	ratio := big.NewRat(int64(r.from.Max()), int64(r.to.Max()))
	if p, q := int(ratio.Num().Int64()), int(ratio.Denom().Int64()); r.from.Scaled(q) == r.to.Scaled(p) {
		return l.Const(float64(p)), l.Const(float64(q))
	}
	return l.Length(r.from), l.Length(r.to)
}

// within keeps a position on the old axis.
func (r resizing) within(l *lowering, position *graph.Value) *graph.Value {
	return l.Apply(graph.Min, l.atLeast(0, position), l.Length(r.from.Shifted(-1)))
}

func (r resizing) nearest(l *lowering, place *graph.Value) *graph.Value {
	above, below := r.ratio(l)
	return r.within(l, l.floor(l.Div(l.Mul(place, above), below)))
}

// subdivided interpolates an even number of places for each of x's, and looks nothing up. The first half of
// them lie between it and the place before, and the second between it and the next.
func (r resizing) subdivided(x shaped, axis, times int) shaped {
	one := of(1)
	x = r.concat(axis, r.beyond(x, axis, formula.Edge, of(-1), one), x, r.beyond(x, axis, formula.Edge, r.from, one))
	result := shaped{shape: x.shape.With(axis, r.to)}
	parts := r.inners(shapes.Shape{r.from, of(2), of(times / 2)})
	neighbour := func(shift int) *graph.Value {
		dims := x.dims()
		indices := alongEach(dims)
		indices[axis] = along(parts[0]).Plus(along(parts[1])).Shifted(shift)
		return r.at(x, slices.Concat(dims[:axis], parts[:2], dims[axis+1:]), indices...)
	}
	fractions := make([]float64, times)
	for i := range fractions {
		fractions[i] = (float64((i+times/2)%times) + 0.5) / float64(times)
	}
	each := r.inner(of(times))
	between := r.between(neighbour(0), neighbour(1), r.Reshape(r.Table(graph.NewShape(each), fractions), []graph.Dim{each}, parts[1:]))
	result.Value = r.Reshape(between, parts, result.dims()[axis:axis+1])
	return result
}

func (r resizing) between(below, above, fraction *graph.Value) *graph.Value {
	return r.Add(below, r.Mul(fraction, r.Sub(above, below)))
}

func (r resizing) interpolated(x shaped, axis int, alignCorners bool) shaped {
	exact := func(l *lowering, place *graph.Value) *graph.Value {
		if alignCorners {
			return r.within(l, l.Div(l.Mul(place, l.Length(r.from.Shifted(-1))), l.atLeast(1, l.Length(r.to.Shifted(-1)))))
		}
		above, below := r.ratio(l)
		return r.within(l, l.Div(l.Sub(l.Mul(l.Add(l.Scale(2, place), l.Const(1)), above), below), l.Scale(2, below)))
	}
	floor := func(l *lowering, place *graph.Value) *graph.Value { return l.floor(exact(l, place)) }
	ceil := func(l *lowering, place *graph.Value) *graph.Value {
		return l.Sub(l.Const(0), l.floor(l.Neg(exact(l, place))))
	}
	fraction := func(l *lowering, place *graph.Value) *graph.Value { return l.Sub(exact(l, place), floor(l, place)) }
	below, above := r.picked(x, axis, r.to, r.along(floor)), r.picked(x, axis, r.to, r.along(ceil))
	return shaped{r.between(below.Value, above.Value, r.along(fraction)(below.dims()[axis])), below.shape}
}
