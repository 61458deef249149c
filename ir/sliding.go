package ir

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// A convolution is a view of sliding windows, a product and a sum. A pool is the view and a reduction.

// image is the axes of a convolution's or pool's value.
type image struct {
	batch    []graph.Dim // none or one
	channels graph.Dim
	places   []graph.Dim
}

func imageOf(n *desc.Node) image {
	dims, c := graph.Dims(n.Shape...), n.ChannelAxis()
	return image{dims[:c], dims[c], dims[c+1:]}
}

// windows gives the position of each tap of the window at each place, along each axis.
func windows(s desc.Sliding, places, taps []graph.Dim) []graph.Index {
	indices := make([]graph.Index, len(places))
	for i := range places {
		indices[i] = along(places[i]).Times(s.Stride[i]).Plus(along(taps[i]).Times(s.Dilation[i]))
	}
	return indices
}

// paddingOf gives that before and after each axis of an image.
func paddingOf(s desc.Sliding, lengths shapes.Shape) (padding [][2]shapes.Extent) {
	for i, length := range lengths {
		w := s.Window(i, length)
		padding = append(padding, [2]shapes.Extent{w.Before, w.After})
	}
	return padding
}

// atLeastZero is the most that some padding can be, and so enough at all sizes.
func atLeastZero(padding shapes.Extent) shapes.Extent { return of(max(padding.Max(), 0)) }

// within is the position of an item in a list of groups.
func within(group, item graph.Dim) graph.Index {
	return along(group).Times(item.Size.Int()).Plus(along(item))
}

func (l *lowering) conv(n *desc.Node) *graph.Value {
	s, out := n.Sliding, imageOf(n)
	x, weight := l.joined(n, n.ChannelAxis()), l.tensor(n, "weight")
	x.Value = l.operandOf(weight.Value, x.Value, graph.NewShape(x.dims()[n.ChannelAxis():]...))
	group, member := l.inner(of(s.Groups)), l.inner(of(n.Units/s.Groups))
	if group.Size.Is(1) {
		member = out.channels
	} else if member.Size.Is(1) {
		group = out.channels
	}
	feed, taps := l.inner(x.shape[n.ChannelAxis()].Div(s.Groups)), l.inners(shapes.Fixed(s.Kernel...))
	read := func(x shaped, places []graph.Dim, at []graph.Index) *graph.Value {
		over := slices.Concat(out.batch, []graph.Dim{group, feed}, places, taps)
		return l.at(x, over, slices.Concat(alongEach(out.batch), []graph.Index{within(group, feed)}, at)...)
	}
	kernel := func(first, second graph.Dim) *graph.Value {
		over := append([]graph.Dim{group, first, second}, taps...)
		return l.at(weight, over, append([]graph.Index{within(group, first), along(second)}, alongEach(taps)...)...)
	}
	var z *graph.Value
	if s.Transposed {
		places := l.inners(x.shape[n.ChannelAxis()+1:])
		z = l.Sum(graph.NewShape(feed), l.Mul(read(x, places, alongEach(places)), kernel(feed, member)))
		z = l.overlapped(z, s, places, taps, out.places)
	} else {
		patches := read(l.padded(x, paddingOf(s, x.shape[n.ChannelAxis()+1:]), 0), out.places, windows(s, out.places, taps))
		z = l.Sum(graph.NewShape(taps...).Union([]graph.Dim{feed}), l.Mul(patches, kernel(member, feed)))
	}
	if !group.Size.Is(1) && !member.Size.Is(1) {
		z = l.Reshape(z, []graph.Dim{group, member}, []graph.Dim{out.channels})
	}
	return l.activate(n.Activation, l.Add(z, l.Rename(l.bias(n, "bias"), last, out.channels.Axis)), out.channels)
}

// overlapped adds up the windows that a transposed convolution makes at each place, and crops them to out.
func (l *lowering) overlapped(z *graph.Value, s desc.Sliding, places, taps, out []graph.Dim) *graph.Value {
	var whole graph.Shape
	m := graph.Map{Over: graph.NewShape(places...).Union(taps)}
	for i, index := range windows(s, places, taps) {
		whole = whole.Union([]graph.Dim{{Axis: out[i].Axis, Size: out[i].Size.Shifted(s.Padding[i][0] + s.Padding[i][1])}})
		m.To = append(m.To, graph.Coordinate{Axis: out[i].Axis, Index: index})
	}
	z = l.Place(whole, 0, graph.Part{Value: z, Map: m})
	for i, d := range out {
		z = l.Slice(z, d.Axis, of(s.Padding[i][0]), d.Size)
	}
	return z
}

func (l *lowering) pool(n *desc.Node) *graph.Value {
	s, out, taps := n.Sliding, imageOf(n), l.inners(shapes.Fixed(n.Sliding.Kernel...))
	x, over := l.joined(n, n.ChannelAxis()), graph.NewShape(taps...)
	sizes := x.shape[n.ChannelAxis()+1:]
	padding, asked := paddingOf(s, sizes), paddingOf(s, sizes)
	for i, d := range out.places { // as far as the last window reaches, which ceil may make further
		padding[i][1] = atLeastZero(s.Window(i, sizes[i]).Spread(d.Size).Minus(sizes[i]).Plus(asked[i][1]))
	}
	patches := func(fill float64) *graph.Value {
		kept := append(slices.Clone(out.batch), out.channels)
		return l.at(l.padded(x, padding, fill), slices.Concat(kept, out.places, taps), append(alongEach(kept), windows(s, out.places, taps)...)...)
	}
	if s.By == desc.MaxPool {
		return l.largest(patches(math.Inf(-1)), over)
	}
	count := l.Const(1)
	for i, index := range windows(s, out.places, taps) {
		counted, skipped := sizes[i], padding[i]
		if !s.SkipPadding {
			counted, skipped = counted.Plus(asked[i][0]).Plus(asked[i][1]), [2]shapes.Extent{1: atLeastZero(padding[i][1].Minus(asked[i][1]))}
		}
		ones := l.padded(shaped{l.Const(1), formula.Shape{counted}}, [][2]shapes.Extent{skipped}, 0)
		count = l.Mul(count, l.Sum(graph.NewShape(taps[i]), l.at(ones, []graph.Dim{out.places[i], taps[i]}, index)))
	}
	return l.Mul(l.Sum(over, patches(0)), l.reciprocal(count))
}
