package schedule

import "github.com/nngen-go/nngen/internal/desc"

// Layout places every tensor in the Weights array.
type Layout struct {
	Tensors   []Placement // in the order of Description.Tensors
	Trainable int         // the length of the part that learns; frozen tensors follow it
	Length    int         // with padding
}

// Placement is where a tensor lies: element (i, k) is at Offset + i*Strides[0] + k*Strides[1].
type Placement struct {
	desc.Tensor
	Offset  int
	Strides []int
}

func layOut(d *desc.Description) Layout {
	var l Layout
	for _, t := range d.Tensors() {
		l.Tensors = append(l.Tensors, Placement{Tensor: t})
	}
	for _, frozen := range []bool{false, true} {
		l.Trainable = l.Length
		for i := range l.Tensors {
			if p := &l.Tensors[i]; p.Frozen == frozen {
				p.Offset, p.Strides = l.Length, []int{1, p.Shape[0]}[:len(p.Shape)]
				l.Length += p.Len()
			}
		}
	}
	return l
}
