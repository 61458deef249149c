package desc

import "slices"

// NumInputs is the length of the Input array.
func (d *Description) NumInputs() int { return totalSize(d.Inputs) }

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

// Generates reports whether the description asks for p.
func (d *Description) Generates(p Product) bool { return slices.Contains(d.Generate, p) }

// Len is the number of weights in t.
func (t Tensor) Len() int {
	n := 1
	for _, size := range t.Shape {
		n *= size
	}
	return n
}
