package desc

import (
	"path/filepath"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// NumInputs is the length of the Input array.
func (d *Description) NumInputs() int { return totalSize(d.Inputs) }

// Calls reports whether a formula node calls the given function.
func (d *Description) Calls(function string) bool {
	for _, n := range d.Nodes {
		if n.Value == nil {
			continue
		}
		for part := range n.Value.All() {
			if part.Form == formula.Call && part.Name == function {
				return true
			}
		}
	}
	return false
}

// NumOutputs is the length of the Output array.
func (d *Description) NumOutputs() int { return totalSize(d.Outputs) }

func totalSize(nodes []*Node) (size int) {
	for _, n := range nodes {
		size += n.Size
	}
	return size
}

// Tensors lists the tensors of all inputs and nodes.
func (d *Description) Tensors() (tensors []Tensor) {
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		tensors = append(tensors, n.Tensors...)
	}
	return tensors
}

// NumWeights counts all weights, frozen ones too.
func (d *Description) NumWeights() (count int) {
	for _, t := range d.Tensors() {
		count += t.Len()
	}
	return count
}

// Generates reports whether the description asks for p.
func (d *Description) Generates(p Product) bool { return slices.Contains(d.Generate, p) }

// HasBackend reports whether assembly is to be written for b.
func (d *Description) HasBackend(b Backend) bool {
	return d.Backends == nil || slices.Contains(d.Backends, b)
}

// Len is the number of weights in t.
func (t Tensor) Len() int { return shapes.Fixed(t.Shape...).Size() }

// Resolve turns a path in the description into one that can be opened.
func (d *Description) Resolve(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(d.Path), path)
}

// Line is the line of a key such as ("train", "data") or ("input", "0", "size"). For a key that is
// not written, it is the line of the nearest table around it, or 1.
func (d *Description) Line(key ...string) int { return d.places.line(key) }

// Node returns the input, state or node of that name, or nil.
func (d *Description) Node(name string) *Node {
	for _, n := range slices.Concat(d.Inputs, d.States, d.Nodes) {
		if n.Name == name {
			return n
		}
	}
	return nil
}

// Tensor returns the tensor of n for a parameter such as "weight". It may be that of n.Like.
func (n *Node) Tensor(param string) (Tensor, bool) {
	for _, t := range n.Tensors {
		if t.Param == param {
			return t, true
		}
	}
	if n.Like != nil && !n.Like.isStatistic(param) {
		return n.Like.Tensor(param)
	}
	return Tensor{}, false
}

// FanIn is the number of values that n reads.
func (n *Node) FanIn() (size int) {
	for _, from := range n.From {
		size += from.Len()
	}
	return size
}

// NumTrainable is the number of weights in n that learn.
func (n *Node) NumTrainable() (count int) {
	for _, t := range n.Tensors {
		if !t.Frozen {
			count += t.Len()
		}
	}
	return count
}
