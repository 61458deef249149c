package export

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// padding is what lies before and after each axis of an image.
type padding [][2]shapes.Extent

// attribute is p as ONNX takes it, if it does not vary.
func (p padding) attribute() (pads []int, fixed bool) {
	ends := make(shapes.Shape, 2*len(p))
	for i, pair := range p {
		ends[i], ends[len(p)+i] = pair[0], pair[1]
	}
	if ends.Varies() {
		return make([]int, len(ends)), false
	}
	return ends.Ints(), true
}

// image gives what n reads, with the items of a batched node as rows of the batch. It also gives its padding, and the shape of the result.
func (e *exporter) image(n *desc.Node) (x value, p padding, shape shapes.Shape) {
	x = e.joined(n, n.ChannelAxis())
	x = e.reshape(x, x.shape[n.ChannelAxis():])
	for i, length := range x.shape[1:] {
		w := n.Sliding.Window(i, length)
		p = append(p, [2]shapes.Extent{w.Before, w.After})
	}
	return x, p, n.Shape[n.ChannelAxis():]
}

func sliding(name string, s desc.Sliding, attributes ...any) operator {
	return op(name, append(attributes, "kernel_shape", s.Kernel, "strides", s.Stride, "dilations", s.Dilation)...)
}

func (e *exporter) conv(n *desc.Node) value {
	s, weight, bias := n.Sliding, e.tensor(n, "weight"), e.bias(n, "bias")
	x, p, shape := e.image(n)
	x = e.operandOf(weight, x, axes(0, len(x.shape))...)
	pads, fixed := p.attribute()
	if !fixed {
		x = e.padded(x, p, formula.Constant, 0)
	}
	o := sliding("Conv", s, "group", s.Groups, "pads", pads)
	if s.Transposed {
		// The operator takes an output_padding only below the stride. Zeros behind the source give the rest.
		more, rest := make(padding, len(p)), slices.Clone(s.OutputPadding)
		for i, stride := range s.Stride {
			more[i][1], rest[i] = of(rest[i]/stride), rest[i]%stride
		}
		x, o = e.padded(x, more, formula.Constant, 0), sliding("ConvTranspose", s, "group", s.Groups, "pads", pads, "output_padding", rest)
	}
	return e.reshape(e.activate(n.Activation, e.apply(o, shape, slices.Concat([]value{x, weight}, bias)...), 0), n.Shape)
}

// pool leaves the padding to the operator only where all runtimes agree: it is shorter than the kernel,
// no window goes beyond it, and for a mean that counts it, it is the same all round.
func (e *exporter) pool(n *desc.Node) value {
	s, name, fill := n.Sliding, "AveragePool", 0.0
	x, p, shape := e.image(n)
	pads, plain := p.attribute()
	reach := make(shapes.Shape, len(p)) // of the windows, from the start of the padding
	for i, pair := range p {
		reach[i] = shape[1+i].Shifted(-1).Scaled(s.Stride[i]).Shifted(s.Span(i))
		plain = plain && max(pair[0].Max(), pair[1].Max()) < s.Kernel[i] && reach[i].AtMost(x.shape[1+i].Plus(pair[0]).Plus(pair[1]))
	}
	attributes := []any{"pads", pads}
	if s.By == desc.MaxPool {
		name, fill = "MaxPool", math.Inf(-1)
	} else if !s.SkipPadding {
		attributes = append(attributes, "count_include_pad", 1)
		plain = plain && slices.Min(pads) == slices.Max(pads)
	}
	if plain {
		return e.reshape(e.apply(sliding(name, s, attributes...), shape, x), n.Shape)
	}

	pooled := func(x value, p padding) value {
		p = slices.Clone(p)
		for i, pair := range p {
			p[i][1] = of(max(reach[i].Minus(pair[0]).Minus(x.shape[1+i]).Max(), 0))
		}
		x = e.padded(x, p, formula.Constant, fill)
		for i, length := range reach {
			x = e.slice(x, 1+i, formula.Range{Step: 1, Count: length})
		}
		return e.apply(sliding(name, s), shape.With(0, x.shape[0]), x)
	}
	y := pooled(x, p)
	if s.By == desc.MeanPool {
		counted := e.expand(e.number(1), slices.Concat(ones(2), x.shape[1:]))
		counted.shape, counted.batched = counted.shape[1:], true // one row stands for all
		if !s.SkipPadding {
			counted, p = e.padded(counted, p, formula.Constant, 1), make(padding, len(p))
		}
		y = e.spell("mean / share", y, pooled(counted, p))
	}
	return e.reshape(y, n.Shape)
}
