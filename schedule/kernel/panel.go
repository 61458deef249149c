package kernel

import "slices"

// Panel is how the lanes of a packed matrix lie: in runs of Width, which fill the widest register, and Stride apart.
type Panel struct{ Width, Stride int }

// Offset is the distance from the start of a run to the element so many lanes on.
func (p Panel) Offset(lanes int) int { return lanes/p.Width*p.Stride + lanes%p.Width }

// PanelWidth is that of k's packed operands, or 0 if it has none.
func (k *Kernel) PanelWidth() (width int) {
	for _, o := range k.Operands {
		width = max(width, o.Panel.Width)
	}
	return width
}

// Strided does what k does with strides alone: it has the lanes of one panel, and one more axis of planes.
func (k *Kernel) Strided() *Kernel {
	width := k.PanelWidth()
	if width == 0 {
		return k
	}
	strided := *k
	strided.Extent, strided.Operands = append(slices.Clone(k.Extent), k.Extent[Lanes]/width), nil
	strided.Extent[Lanes] = width
	for _, o := range k.Operands {
		strides := append(slices.Clone(o.Strides), o.Offset(Lanes, width))
		strided.Operands = append(strided.Operands, Operand{Type: o.Type, Strides: strides, Entries: o.Entries})
	}
	return &strided
}
