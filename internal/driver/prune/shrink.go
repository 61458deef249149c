package prune

import (
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// shrink returns the description and weights of what is left, for a file at path.
func (net *network) shrink(path string) (*desc.Description, map[string][]float64, error) {
	small := *net.d
	small.Nodes = nil
	weights, shrunk := map[string][]float64{}, map[*desc.Node]*desc.Node{}
	for _, n := range slices.Concat(net.d.Inputs, net.d.States) {
		shrunk[n] = n
		for _, t := range n.Tensors {
			weights[t.Name()] = net.weights[t.Name()]
		}
	}
	for _, n := range net.d.Nodes {
		s := *n
		s.Size, s.Sparse, s.From = net.width(n.Whole()), net.sparse[n], nil
		if s.Size != n.Size {
			s.Units, s.Shape = s.Size, shapes.Fixed(s.Size)
		}
		for _, from := range n.From {
			if from.Value != nil {
				s.From = append(s.From, from)
				continue
			}
			start := net.width(desc.Slice{Node: from.Node, End: from.Start})
			s.From = append(s.From, desc.Slice{Node: shrunk[from.Node], Start: start, End: start + net.width(from)})
		}
		shrunk[n], small.Nodes = &s, append(small.Nodes, &s)
		for _, t := range n.Tensors {
			for _, i := range net.kept(n, t) {
				weights[t.Name()] = append(weights[t.Name()], net.weights[t.Name()][i])
			}
		}
	}
	d, err := session.Rewrite(&small, path)
	return d, weights, err
}
