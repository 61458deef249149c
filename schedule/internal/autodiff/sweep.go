package autodiff

import (
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
)

// Sweeper differentiates one value, the output, by some of the leaves that it depends on.
type Sweeper struct {
	g       algebra
	output  *graph.Value
	path    []*graph.Value // the values between the leaves and the output, in order
	onPath  map[*graph.Value]bool
	readers map[*graph.Value][]*graph.Value // on the path
	passed  int
}

// New prepares to differentiate output by the given leaves.
func New(g *graph.Graph, output *graph.Value, leaves ...*graph.Value) *Sweeper {
	s := &Sweeper{
		g: algebra{Graph: g}, output: output,
		onPath: map[*graph.Value]bool{}, readers: map[*graph.Value][]*graph.Value{},
	}
	for _, leaf := range leaves {
		s.onPath[leaf] = true
	}
	for _, v := range graph.OrderBy(graph.Variables, output) {
		for _, arg := range graph.Variables(v) {
			if !s.onPath[arg] {
				continue
			}
			if s.readers[arg] = append(s.readers[arg], v); !s.onPath[v] {
				s.path, s.onPath[v] = append(s.path, v), true
			}
		}
	}
	return s
}

// Len is the number of values between the leaves and the output.
func (s *Sweeper) Len() int { return len(s.path) }

// Passed is the number of values that forward sweeps have passed so far.
func (s *Sweeper) Passed() int { return s.passed }

// Forward carries the derivatives of some leaves to the output: the direct method.
// If it returns a Cut, the result is void.
func (s *Sweeper) Forward(seeds map[*graph.Value]Derivative) (Derivative, *Cut) {
	g, tangents := &s.g, seeds
	g.cut = nil
	readers := func(v *graph.Value) []*graph.Value { return s.readers[v] }
	for _, v := range graph.OrderBy(readers, slices.Collect(maps.Keys(seeds))...) {
		if len(v.Args) == 0 {
			continue
		}
		s.passed++
		g.Label = graph.Label{Node: v.Label.Node, Derivative: true}
		var tangent Derivative
		offset := 0
		for i, arg := range graph.Variables(v) {
			if d := tangents[arg]; len(d) > 0 {
				tangent = append(tangent, g.push(v, i, offset, d)...)
			}
			offset += arg.Shape[graph.Unit]
		}
		if tangents[v] = g.merged(tangent, v.Shape); g.cut != nil {
			return nil, g.cut
		}
	}
	return tangents[s.output], nil
}

// Reverse carries a derivative by the output back to each leaf: back-propagation.
// If it returns a Cut, the result is void.
func (s *Sweeper) Reverse(seed Derivative) (map[*graph.Value]Derivative, *Cut) {
	g, cotangents := &s.g, map[*graph.Value]Derivative{s.output: seed}
	g.cut = nil
	for _, v := range slices.Backward(s.path) {
		g.Label = graph.Label{Node: v.Label.Node, Derivative: true}
		cotangent := g.merged(cotangents[v], v.Shape)
		offset := 0
		for i, arg := range graph.Variables(v) {
			if s.onPath[arg] && len(cotangent) > 0 {
				cotangents[arg] = append(cotangents[arg], g.pull(v, i, offset, cotangent)...)
			}
			offset += arg.Shape[graph.Unit]
		}
		if g.cut != nil {
			return nil, g.cut
		}
	}
	return cotangents, nil
}

// push gives what the tangent d of v's i-th variable adds to the tangent of v.
// In a Concat, that variable starts at offset.
func (g *algebra) push(v *graph.Value, i, offset int, d Derivative) Derivative {
	arg := graph.Variables(v)[i]
	switch {
	case v.Op == graph.Slice:
		return g.slice(d, v.Axis, v.Start, v.Shape[v.Axis])
	case v.Op == graph.Concat:
		return shift(d, graph.Unit, offset)
	case v.Op == graph.Permute:
		return g.transpose(d)
	case v.Op.Class() == graph.Reduction:
		return g.sum(g.scale(d, g.Slope(v, i)), arg.Shape, v.Shape)
	default:
		return g.scale(g.repeat(d, arg.Shape, v.Shape), g.Slope(v, i))
	}
}

// pull is the transpose of push.
func (g *algebra) pull(v *graph.Value, i, offset int, d Derivative) Derivative {
	arg := graph.Variables(v)[i]
	switch {
	case v.Op == graph.Slice:
		return shift(d, v.Axis, v.Start)
	case v.Op == graph.Concat:
		return g.slice(d, graph.Unit, offset, arg.Shape[graph.Unit])
	case v.Op == graph.Permute:
		return g.transpose(d)
	case v.Op.Class() == graph.Reduction:
		return g.scale(g.repeat(g.settledAll(d), v.Shape, arg.Shape), g.Slope(v, i))
	default:
		return g.sum(g.scale(d, g.Slope(v, i)), v.Shape, arg.Shape)
	}
}

func (g *algebra) settledAll(d Derivative) (settled Derivative) {
	for _, t := range d {
		settled = append(settled, g.settled(t))
	}
	return settled
}
