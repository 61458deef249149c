package prune

import (
	"path/filepath"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// shrink returns the description and weights of what is left, for a file at path.
func (net *network) shrink(path string) (*desc.Description, map[string][]float64, error) {
	small := *net.d
	small.Nodes, small.WeightNames, small.Train.Start = nil, nil, ""
	small.Weights = filepath.Base(session.WeightsBeside(path))
	if small.Train.Data != "" && !filepath.IsAbs(small.Train.Data) {
		small.Train.Data = relative(filepath.Dir(path), net.d.Resolve(small.Train.Data))
	}

	weights, shrunk := map[string][]float64{}, map[*desc.Node]*desc.Node{}
	for _, n := range net.d.Inputs {
		shrunk[n] = n
		for _, t := range n.Tensors {
			weights[t.Name()] = net.weights[t.Name()]
		}
	}
	for _, n := range net.d.Nodes {
		s := *n
		s.Size, s.Sparse, s.From = net.width(n.Whole()), net.sparse[n], nil
		for _, from := range n.From {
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
	d, err := desc.Parse(path, desc.Format(&small, desc.Comments{"": "Written by nngen prune."}))
	return d, weights, err
}

// relative spells target as seen from dir, or in full if there is no way from one to the other.
func relative(dir, target string) string {
	dir, _ = filepath.Abs(dir) // it fails only without a working folder, and then so will writing
	target, _ = filepath.Abs(target)
	if rel, err := filepath.Rel(dir, target); err == nil {
		target = rel
	}
	return filepath.ToSlash(target)
}
