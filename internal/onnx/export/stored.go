package export

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// tensor gives what one of n's tensors stands for. The file holds it under its name, and in the type in which it is stored.
func (e *exporter) tensor(n *desc.Node, param string) value {
	t, _ := n.Tensor(param)
	defer e.enter(e.root, t.Node)() // and so once, outside any loop
	if t.Quantized == nil {
		return e.cast(e.stored(t, t.Shape...), e.float)
	}
	v, ok := e.dequantizeLinear(t)
	if !ok {
		v = e.dequantizeByArithmetic(t)
	}
	v.dynamic = t.Quantized.Dynamic
	return v
}

// stored has t's values in some shape. In another than its own it gets another name, since a formula may read it as it is.
func (e *exporter) stored(t desc.Tensor, dims ...int) value {
	name := t.Name()
	if !slices.Equal(dims, t.Shape) {
		name += "/flat"
	}
	return e.initializer(name, e.typeOf(t.Type), dims, e.weights[t.Name()])
}

// dequantizeLinear serves where there is one scale, or one for each place along an axis, or blocks along one axis.
func (e *exporter) dequantizeLinear(t desc.Tensor) (_ value, ok bool) {
	q, companions := t.Quantized, t.Companions()
	var several, shared []int // the axes along which there are several scales, and along which values share one
	for axis, block := range q.Block {
		if block < t.Shape[axis] {
			several = append(several, axis)
		}
		if block > 1 {
			shared = append(shared, axis)
		}
	}
	var o operator
	var dims []int
	switch {
	case e.float != onnxfile.Float32 || q.ZeroPoint == desc.FloatZeroPoint:
		return value{}, false
	case len(several) == 0:
		o = op("DequantizeLinear")
	case len(several) == 1 && q.Block[several[0]] == 1:
		o, dims = op("DequantizeLinear", "axis", several[0]), t.Shape[several[0]:][:1]
	case len(shared) == 1:
		o, dims = op("DequantizeLinear", "axis", shared[0], "block_size", q.Block[shared[0]]), companions[0].Shape
	default:
		return value{}, false
	}
	whole := e.stored(t, t.Shape...)
	zero := e.zeros(whole.dtype, dims...)
	if len(companions) > 1 {
		zero = e.stored(companions[1], dims...)
	}
	v := e.apply(o, whole.shape, whole, e.cast(e.stored(companions[0], dims...), e.float), zero)
	v.dtype = e.float
	return v, true
}

// zeros are the zero points of a tensor without any. Where they are left out, ONNX Runtime's optimizer takes it for unsigned.
func (g *graph) zeros(dtype onnxfile.Type, dims ...int) value {
	return g.constant(dtype, dims, make([]float64, max(shapes.Fixed(dims...).Size(), 1))...)
}

func (e *exporter) dequantizeByArithmetic(t desc.Tensor) value {
	widened := func(t desc.Tensor) value {
		v := e.stored(t, t.Shape...)
		if t.Type.Bits() == 4 { // which few runtimes cast
			v = e.apply(op("DequantizeLinear"), v.shape, v, e.constant(onnxfile.Float32, nil, 1), e.zeros(v.dtype))
			v.dtype = onnxfile.Float32
		}
		return e.cast(v, e.float)
	}
	parts := each(t.Companions(), func(companion desc.Tensor) value {
		v := widened(companion)
		for axis, block := range t.Quantized.Block {
			if 1 < block && block < t.Shape[axis] {
				v = e.gather(v, axis, e.spell("place / block", e.arange(of(t.Shape[axis])), e.ints(block)))
			}
		}
		return v
	})
	if len(parts) == 1 {
		return e.spell("q * scale", widened(t), parts[0])
	}
	return e.spell("(q - zero) * scale", widened(t), parts[1], parts[0])
}

// operandOf is x as a weight multiplies it: quantised over some axes, if the weight asks for that.
func (e *exporter) operandOf(weight, x value, over ...int) value {
	if !weight.dynamic {
		return x
	}
	return e.dynamicQuantize(x, over...)
}

// dynamicQuantize is spelled out, because DynamicQuantizeLinear would give all rows of a batch one scale.
func (e *exporter) dynamicQuantize(x value, over ...int) value {
	below := e.spell("max(-least, 0)", e.reduce("ReduceMin", x, over...))
	step := e.spell("(max(most, 0) + below) / 255", e.reduce("ReduceMax", x, over...), below)
	scale := e.spell("where(step == 0, 1, step)", step)
	zero := e.spell("round(clip(below / scale, 0, 255))", below, scale)
	return e.spell("(clip(round(x / scale) + zero, 0, 255) - zero) * scale", x, scale, zero)
}
