package ir

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// A quantised tensor is (q − zero) · scale wherever it is read. Views and gathers go to those three parts,
// so that no value ever holds the whole tensor in floats, and a sum finds the stored numbers next to it.

// quantizedTensor is the parts of a value that is, or is a view of, a quantised tensor.
type quantizedTensor struct {
	q, zero, scale *graph.Value // nil if it has blocks
	dynamic        *graph.Value // unless this is nil or 0, each row that it multiplies is quantised first

	// runs are set where blocks lie along the last axis of a matrix. Each is some of
	// its columns, in the shape [rows, blocks, columns of a block].
	runs []shaped
}

// dequantized is the value that the parts stand for.
func (l *lowering) dequantized(t quantizedTensor) *graph.Value {
	v := l.Mul(l.Sub(t.q, t.zero), t.scale)
	l.quantized[v] = t
	return v
}

// moved is move(v), for a function that only picks among the elements of v.
func (l *lowering) moved(v *graph.Value, move func(*graph.Value) *graph.Value) *graph.Value {
	t := l.quantized[v]
	if t.q == nil {
		v = move(v)
		if t.dynamic != nil && l.quantized[v].dynamic == nil {
			l.quantized[v] = quantizedTensor{dynamic: t.dynamic}
		}
		return v
	}
	t.q, t.zero, t.scale = move(t.q), move(t.zero), move(t.scale)
	return l.dequantized(t)
}

// gather is Gather, for a table that may be quantised.
func (l *lowering) gather(table *graph.Value, along graph.Dim, ids *graph.Value) *graph.Value {
	return l.GatherBy(along, ids, func(safe *graph.Value) *graph.Value {
		return l.moved(table, func(part *graph.Value) *graph.Value { return l.GatherWithin(part, along, safe) })
	})
}

// readTensor gives what a tensor stands for.
func (l *lowering) readTensor(t desc.Tensor) *graph.Value {
	read := func(t desc.Tensor) shaped { return shaped{l.model.Weights[t.Name()], shapes.Fixed(t.Shape...)} }
	if t.DynamicIf != "" {
		l.quantized[read(t).Value] = quantizedTensor{dynamic: l.model.Weights[t.DynamicIf]}
	}
	if t.Quantized == nil {
		return read(t).Value
	}
	defer func(before graph.Label) { l.Label = before }(l.Label)
	l.enter(t.Node)
	companions := t.Companions()
	scale := read(companions[0])
	zero := shaped{l.Const(0), scale.shape}
	if len(companions) > 1 {
		zero = read(companions[1])
	}
	var dynamic *graph.Value
	if t.Quantized.Dynamic {
		dynamic = l.Const(1)
	}
	return l.byBlocks(read(t), zero, scale, t.Quantized.Block, dynamic)
}

// byBlocks dequantises q. It makes two axes of each that has blocks, and a short last block is a run of its own.
func (l *lowering) byBlocks(q, zero, scale shaped, block []int, dynamic *graph.Value) *graph.Value {
	axis := len(block) - 1
	for axis >= 0 && (block[axis] == 1 || q.shape[axis].Is(block[axis])) {
		axis--
	}
	if axis < 0 {
		return l.dequantized(quantizedTensor{q: q.Value, zero: zero.Value, scale: scale.Value, dynamic: dynamic})
	}
	var runs, joined []shaped
	add := func(first, count, length int) {
		split := func(x shaped, start, length int) shaped {
			x = l.slice(x, axis, formula.Range{Start: of(start), Step: 1, Count: of(count * length)})
			return l.reshape(x, slices.Insert(x.shape.With(axis, of(length)), axis, of(count)))
		}
		blocks := split(q, first*block[axis], length)
		within := slices.Replace(slices.Clone(block), axis, axis+1, 1, length)
		blocks.Value = l.byBlocks(blocks, split(zero, first, 1), split(scale, first, 1), within, dynamic)
		runs, joined = append(runs, blocks), append(joined, l.reshape(blocks, q.shape.With(axis, of(count*length))))
	}
	whole, rest := q.shape[axis].Int()/block[axis], q.shape[axis].Int()%block[axis]
	add(0, whole, block[axis])
	if rest > 0 {
		add(whole, 1, rest)
	}
	v := l.concat(axis, joined...).Value
	if len(block) != 2 || axis != 1 {
		runs = nil
	}
	l.quantized[v] = quantizedTensor{dynamic: dynamic, runs: runs}
	return v
}

// operandOf is x as a weight multiplies it: quantised over some axes, if the weight asks for that.
func (l *lowering) operandOf(weight, x *graph.Value, over graph.Shape) *graph.Value {
	switch dynamic := l.quantized[weight].dynamic; {
	case dynamic == nil:
		return x
	case dynamic.Is(1):
		return l.dynamicQuantize(x, over)
	default:
		return l.IfEqual(dynamic, l.Const(0), x, l.dynamicQuantize(x, over))
	}
}

// timesBlocks is times for a matrix that is given as runs of blocks.
func (l *lowering) timesBlocks(runs []shaped, x *graph.Value) *graph.Value {
	total, start := l.Const(0), 0
	for _, r := range runs {
		terms := l.inners(r.shape[1:])
		source := l.View(x, graph.Map{Over: graph.NewShape(terms...), To: graph.Coordinates{{Axis: last, Index: within(terms[0], terms[1]).Shifted(start)}}})
		total = l.Add(total, l.Sum(graph.NewShape(terms...), l.Mul(l.onto(r, units(r.shape[0].Int()), terms[0], terms[1]), source)))
		start += r.shape[1:].Size()
	}
	return total
}

// rowsOf picks rows of a matrix, and lays each along the last axis.
func (l *lowering) rowsOf(matrix shaped, rows graph.Dim, ids *graph.Value) *graph.Value {
	runs := l.quantized[matrix.Value].runs
	if runs == nil {
		return l.gather(l.onto(matrix, rows, units(matrix.shape[1].Int())), rows, ids)
	}
	parts := make([]shaped, len(runs))
	for i, r := range runs {
		columns, width := l.inners(r.shape[1:]), r.shape[1:].Size()
		picked := l.gather(l.onto(r, rows, columns[0], columns[1]), rows, ids)
		parts[i] = shaped{l.Reshape(picked, columns, []graph.Dim{units(width)}), formula.Shape{of(width)}}
	}
	return l.concat(0, parts...).Value
}
