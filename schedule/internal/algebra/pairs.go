package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// No load takes half a byte. So a tensor of four bits is kept as pairs along its last axis, and is a placement of what
// arithmetic takes from those. Sums and gathers look through that placement, so that it is never made whole.

// pairs is a tensor of four bits.
type pairs struct {
	tensor *graph.Value // a byte for each element
	bytes  *graph.Value // a byte for each pair, less origin
	origin float64
}

func (n *narrower) inPairs(tensor *graph.Value, stored desc.Type) *graph.Value {
	last := tensor.Shape[len(tensor.Shape)-1]
	if last.Size.Int() <= 2 {
		return tensor
	}
	p := pairs{tensor: tensor}
	p.origin, _ = stored.Range()
	p.bytes = n.Pack(graph.Uint4, n.Sub(tensor, n.Const(p.origin)), last)
	whole := n.takenApart(p.bytes, last.Axis, p.origin)
	n.pairs[whole] = p
	return n.Slice(whole, last.Axis, shapes.Of(0), last.Size)
}

// takenApart has both halves of each byte, side by side along an axis.
func (n *narrower) takenApart(bytes *graph.Value, axis graph.Axis, origin float64) *graph.Value {
	pair, half := graph.Dim{Axis: axis, Size: bytes.Shape.Size(axis)}, n.NewAxis(graph.Inner, shapes.Of(2))
	times := func(x *graph.Value, forLow, forHigh float64) *graph.Value {
		return n.Mul(x, n.Table(graph.NewShape(half), []float64{forLow, forHigh}))
	}
	// The low half of b is b − 16·⌊b/16⌋, and the high one b + ⌊b/16 − b⌋. Of sixteenths, this takes the floor.
	floor := n.Apply(graph.Round, n.Add(times(bytes, 1.0/16, 1.0/16-1), n.Const(-15.0/32)))
	level := n.Add(n.Add(times(floor, -16, 1), bytes), n.Const(origin))
	return n.Place(graph.NewShape(graph.Dim{Axis: axis, Size: pair.Size.Scaled(2)}), 0,
		graph.Part{Value: level, Map: reading(axis, graph.Along(axis).Times(2).Plus(graph.Along(half.Axis)), pair, half)})
}

// gatheredPairs takes apart only the rows that are looked up. It is nil if the table is not of four bits.
func (n *narrower) gatheredPairs(v *graph.Value) *graph.Value {
	table, ids := v.Args[0], v.Args[1]
	p, ok := n.pairs[tensorOf(table)]
	if !ok {
		return nil
	}
	var view graph.Map
	if table.Op == graph.View {
		view = table.Maps[0]
	}
	var renaming []graph.Axis // the axes of the ids may be any of the tensor's
	rows, back := graph.Dim{}, graph.Map{Over: table.Shape.Without(graph.Shape{v.Along})}
	for _, d := range p.bytes.Shape {
		fresh, at := n.NewAxis(graph.Inner, d.Size), view.To.Of(d.Axis)
		renaming = append(renaming, d.Axis, fresh.Axis)
		if at.Equal(graph.Along(v.Along.Axis)) && rows.Size.Is(0) && d != p.bytes.Shape[len(p.bytes.Shape)-1] {
			rows = fresh
		} else {
			back.To = append(back.To, graph.Coordinate{Axis: fresh.Axis, Index: at})
		}
	}
	if rows.Size.Is(0) || back.To.Uses(v.Along.Axis) > 0 { // the ids pick within bytes
		return n.GatherWithin(n.View(p.tensor, view), v.Along, ids)
	}
	picked := n.GatherWithin(n.Rename(p.bytes, renaming...), rows, ids)
	return n.View(n.takenApart(picked, renaming[len(renaming)-1], p.origin), back)
}

// sumByPairs is the sum of x·w. If an axis of its terms goes along pairs in w, it goes through the pairs and their halves.
func (n *narrower) sumByPairs(over graph.Shape, x, w *graph.Value) *graph.Value {
	for _, d := range over {
		if !d.Size.Varies() && d.Size.Int()%2 == 0 && n.goesAlongPairs(w, d.Axis) {
			split := n.splitInPairs(over, d)
			return n.Sum(split.Over, n.Mul(n.View(x, split), n.viewOfArguments(w, split)))
		}
	}
	return n.Sum(over, n.Mul(x, w))
}

// splitInPairs reads terms by new axes. Those lie in memory as their age says: halves, then pairs, then the rest.
// So a row of weights that has been widened is in the order of what it multiplies.
func (n *narrower) splitInPairs(terms graph.Shape, along graph.Dim) graph.Map {
	half, pair := n.NewAxis(graph.Inner, shapes.Of(2)), n.NewAxis(graph.Inner, along.Size.Div(2))
	split := reading(along.Axis, graph.Along(pair.Axis).Times(2).Plus(graph.Along(half.Axis)), pair, half)
	for _, d := range slices.Backward(terms.Without(graph.Shape{along})) {
		fresh := n.NewAxis(graph.Inner, d.Size)
		split.Over = split.Over.Union([]graph.Dim{fresh})
		split.To = append(split.To, graph.Coordinate{Axis: d.Axis, Index: graph.Along(fresh.Axis)})
	}
	return split
}

func (n *narrower) goesAlongPairs(v *graph.Value, axis graph.Axis) bool {
	if source := tensorOf(v); n.pairs[source].bytes != nil && v.Op == graph.View {
		return beginsGroups(v.Maps[0].To.Of(source.Over[0].Axis), axis, 2)
	}
	return isScaling(v) && slices.ContainsFunc(v.Args, func(arg *graph.Value) bool { return n.goesAlongPairs(arg, axis) })
}

// isScaling reports whether v may be a step in dequantising a tensor.
func isScaling(v *graph.Value) bool {
	return v.Op == graph.Sub || v.Op == graph.Mul && v.Args[0] != v.Args[1]
}

// viewOfArguments is a view of v, taken before it is dequantised.
func (n *narrower) viewOfArguments(v *graph.Value, m graph.Map) *graph.Value {
	if !isScaling(v) {
		return n.View(v, m)
	}
	return n.Apply(v.Op, n.viewOfArguments(v.Args[0], m), n.viewOfArguments(v.Args[1], m))
}
